"""Proposals: changes that checks, stages and agents suggest, and that a person decides on."""
