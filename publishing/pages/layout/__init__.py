"""Where things go on a page. Nothing here knows a file format or the database."""
