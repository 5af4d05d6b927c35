"""Populations from settings and files: synthetic, bundled and the user's own."""
