"""What the executables have in common."""
