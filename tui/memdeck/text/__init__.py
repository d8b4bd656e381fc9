"""Pure functions on text: tokens, similarity, secrets, safe display."""
