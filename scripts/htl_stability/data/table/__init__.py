"""Read a user's table, and refuse what could be misread."""
