"""What a bound is a function of, and the rates."""
