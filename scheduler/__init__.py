"""Turns batches and stock targets into jobs, and repairs what was lost."""
