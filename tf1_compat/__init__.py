"""The reference models as placeholder and Session code."""
