"""Algorithm 1 on many samples at once."""
