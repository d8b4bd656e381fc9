"""What the chats show about memory: what is used, what it costs, and what keeps failing."""
