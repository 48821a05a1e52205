"""Readers for what has no definition: loose text, spreadsheets, and JSON of any layout."""
