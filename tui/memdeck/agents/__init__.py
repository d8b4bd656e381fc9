"""One package for each agent: its files, loading rule, transcripts, hooks and settings."""
