"""Measures the models: scores, and the studies of both papers."""
