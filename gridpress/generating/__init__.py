"""What can be asked of the generator, and the search that meets a request."""
