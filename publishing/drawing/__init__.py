"""A page as a list of marks, and one small writer for each graphic format."""
