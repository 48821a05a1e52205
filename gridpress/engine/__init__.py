"""The compiled engine. Arrays stay in here; text and numbers go in and out."""
