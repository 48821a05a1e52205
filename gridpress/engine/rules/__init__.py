"""What holds beside houses and peers: relations between two cells, sums, and runs of cells."""
