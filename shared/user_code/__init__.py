"""Runs the Python files that a user names: plugins, and agents."""
