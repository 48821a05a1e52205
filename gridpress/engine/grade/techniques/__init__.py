"""The solving techniques, one family to a module.

Each family has an entry `find(board, step, technique)`. It leaves the board alone, and returns
whether it has described a step that makes progress.
"""
