"""A whole issue on one page of fixed size: what fits, where it goes, and the page itself."""
