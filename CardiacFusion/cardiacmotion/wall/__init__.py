"""Measures of the moving wall."""
