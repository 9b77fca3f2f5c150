"""The user's decisions on disk: a journal beside the photos, mirrored in their data folder."""
