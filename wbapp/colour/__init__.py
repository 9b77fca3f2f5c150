"""Colour maths: small pure functions that know nothing of files or networks."""
