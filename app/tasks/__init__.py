"""The desk's long work, as a worker does it."""
