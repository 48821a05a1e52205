"""The most that the readers take. Each is far above what a real puzzle file needs."""

LINE_LENGTH = 1_000_000
"""Characters in one line of text."""

DOCUMENT_LENGTH = 32_000_000
"""Characters in one JSON document, which is read whole. JSON Lines has no such limit."""

DOCUMENT_VALUES = 8_000_000
"""Values in one JSON document: some 80,000 puzzles that are written cell by cell."""

DOCUMENT_CONTAINERS = 1_000_000
"""Arrays and objects among those values, which take ten times the memory of a cell."""

DOCUMENT_WORDS = 3_000_000
"""Names, texts and numbers of more than one character, which take as much."""

VALUES_WITHOUT_PUZZLE = 50_000
"""Values in a row with no puzzle among them. Each has to be searched for one."""

NESTING = 32
"""Levels of JSON arrays and objects, or of XML elements."""

UNPACKED_SIZE = 256_000_000
"""Bytes in a workbook, packed or unpacked."""

SHEET_ROWS = 1_048_576
"""Rows in a sheet, as in Excel."""

ROW_CELLS = 16_384
"""Cells in a row of a sheet, as in Excel."""

WORKBOOK_CELLS = 12_000_000
"""Cells in a workbook, empty ones too. No more filled ones fit in `UNPACKED_SIZE`."""
