"""Lossless documents, plans over them, and the one commit that writes memory files."""
