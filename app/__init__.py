"""The ways in: the command line, the web service and the embedded servers."""
