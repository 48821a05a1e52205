"""The most that the readers take. Each is far above what a real puzzle file needs."""

LINE_LENGTH = 1_000_000
"""Characters in one line of text."""

DOCUMENT_LENGTH = 32_000_000
"""Characters in one JSON document, which is read whole. JSON Lines has no such limit."""

NESTING = 32
"""Levels of JSON arrays and objects, or of XML elements."""

UNPACKED_SIZE = 256_000_000
"""Bytes in a workbook, packed or unpacked."""

SHEET_ROWS = 1_048_576
"""Rows in a sheet, as in Excel."""
