"""The config as a typed model. The Snakefile imports this, so it avoids NumPy."""
