"""What the keys of the main page do, and the table that names each handler."""
