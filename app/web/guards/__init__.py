"""What stands between a request and its route: tokens, forgery, headers and limits."""
