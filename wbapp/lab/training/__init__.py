"""Recipes, their data, and the loop that trains them."""
