"""Widgets on the line API: each draws only the rows that are in sight."""
