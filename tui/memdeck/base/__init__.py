"""Errors, limits, translation, and every call that differs between systems."""
