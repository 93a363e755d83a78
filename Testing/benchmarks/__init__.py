"""Benchmarks. They print the tables of docs/benchmarks.md, and are not tests."""
