"""A decoded photo, and the small forms of it that the app keeps."""
