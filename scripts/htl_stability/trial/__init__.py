"""Claims, held against evidence."""
