"""The words that readers see, in a TOML file for each language."""
