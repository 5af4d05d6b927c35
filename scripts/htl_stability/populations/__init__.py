"""The distribution μ, its exact risk and its summary. Nothing here reads a file."""
