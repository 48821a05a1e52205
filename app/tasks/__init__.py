"""The desk's long work, as a worker does it. Each action is a module with a `run(task)`."""
