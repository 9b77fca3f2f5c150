"""What the window shows while it leads the user through a shoot."""
