"""Copilot CLI, whose harness VS Code also uses."""
