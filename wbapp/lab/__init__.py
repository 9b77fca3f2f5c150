"""Training and evaluation. Only their commands import this; the app runs without it."""
