"""Edits as earlier versions stored them."""
