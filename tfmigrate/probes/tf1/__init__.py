"""Watches Session.run, and records how a TF1 program trains."""
