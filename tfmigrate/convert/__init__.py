"""Rewrite a TF1 Session program as native TF2. docs/convert.md describes the stages."""
