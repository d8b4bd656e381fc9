"""AtomCode."""
