"""The torch networks and their weights files. Importing any module here loads torch."""
