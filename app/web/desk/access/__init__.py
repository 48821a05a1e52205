"""Who may use the desk and the API."""
