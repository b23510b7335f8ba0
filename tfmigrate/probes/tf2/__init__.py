"""Watches variables, tapes and random ops of a TF2 program, eager or traced."""
