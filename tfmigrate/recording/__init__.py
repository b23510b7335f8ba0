"""The stored form of a training run. Runs on Python 3.6+ with NumPy only."""
