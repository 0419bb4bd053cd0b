"""From samples to normalised cepstra and speech labels, offline or live."""
