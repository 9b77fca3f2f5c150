"""White balance for RAW and JPEG photos."""
