"""From a file to a Photo."""
