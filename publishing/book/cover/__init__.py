"""A book's cover: back, spine and front on one page."""
