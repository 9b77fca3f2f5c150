"""Plumbing that knows nothing of photos: files, processes, threads, tables and plain words."""
