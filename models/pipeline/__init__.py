"""The queries that turn batches into jobs, and what jobs find into stored puzzles."""
