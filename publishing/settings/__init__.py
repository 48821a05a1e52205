"""A publication's settings: their schema, their TOML file, and the checks on them."""
