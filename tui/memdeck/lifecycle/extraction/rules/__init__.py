"""EXTRACT without a model: what a person asked to have remembered, or said again."""
