"""The desk's long work: starting it, and watching it."""
