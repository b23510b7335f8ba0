"""Definitions that are copied into a converted program. The converter only reads these files."""
