"""The stock, and the batches that fill it."""
