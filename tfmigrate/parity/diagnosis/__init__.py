"""Causes of a difference: hypotheses that are tested on the recorded numbers."""
