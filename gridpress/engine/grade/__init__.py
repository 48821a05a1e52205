"""Solving as a person would: the techniques, their order, and the loop that rates a puzzle."""
