"""RAW files."""
