"""Tables, migrations and every query, as named functions."""
