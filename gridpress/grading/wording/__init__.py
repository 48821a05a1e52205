"""Steps in plain words. Each language has a catalogue here, and `en.toml` describes the form."""
