"""The formats that have a definition, one to a module. Each says what it can carry."""
