"""The result folder, and the figures and report made from it."""
