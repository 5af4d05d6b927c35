"""Learning from one sample: factorising it, fitting, intervals and the methods to compare."""
