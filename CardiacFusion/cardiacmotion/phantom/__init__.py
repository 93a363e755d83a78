"""A synthetic heart with exact motion, for sample data, tests and benchmarks."""
