"""From a Photo and an Edit to pixels, and to a file."""
