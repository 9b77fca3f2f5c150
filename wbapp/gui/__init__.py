"""The window. Its thread only draws: all else goes to workers, which answer through signals."""
