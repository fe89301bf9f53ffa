"""The `opgd` command."""
