"""What papers and books take from the stock, and how long it will last."""
