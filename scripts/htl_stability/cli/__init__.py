"""The `htl-stability` command."""
