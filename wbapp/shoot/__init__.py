"""Many photos at once, for the window and the command line alike."""
