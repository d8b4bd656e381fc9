"""EXTRACT: from chat messages and session notes to proposals."""
