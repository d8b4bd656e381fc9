"""memdeck's own lifecycle tree, which is treated as one more agent."""
