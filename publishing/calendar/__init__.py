"""Which puzzle runs on which date in which paper, how that changes, and what readers may see."""
