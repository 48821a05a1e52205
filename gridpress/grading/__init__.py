"""What the engine says of one puzzle: its solution, grade, fingerprint, steps and hints."""
