"""What the methods are made of: a sample, ridge fits left out by group, and their averages."""
