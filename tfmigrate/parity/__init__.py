"""Match variables, compare two runs and explain a divergence. Needs NumPy only."""
