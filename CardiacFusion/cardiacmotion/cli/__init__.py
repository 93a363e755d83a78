"""The `cardiacmotion` command."""
