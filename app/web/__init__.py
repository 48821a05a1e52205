"""The web service: an API for systems, a desk for the editor, and a player for readers."""
