"""Calendars, editions, page layout and the files that go to press."""
