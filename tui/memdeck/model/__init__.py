"""Asking a language model, which happens only when a person asks for it."""
