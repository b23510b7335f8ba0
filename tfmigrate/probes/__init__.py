"""Code that runs inside the interpreter of a watched program: Python 3.6+ and NumPy only."""
