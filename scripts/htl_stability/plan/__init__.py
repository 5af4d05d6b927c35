"""From a config to content-addressed jobs. The Snakefile imports this, so it avoids NumPy."""
