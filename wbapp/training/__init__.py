"""Training and scoring. Only the commands import this; the app runs without it."""
