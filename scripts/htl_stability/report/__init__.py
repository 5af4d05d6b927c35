"""Figures, captions, HTML and LaTeX."""
