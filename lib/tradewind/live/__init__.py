"""Live voice authentication: bundles, profiles, decisions on a stream, and the lock."""
