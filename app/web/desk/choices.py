"""What the desk's lists of levels, kinds and the like offer."""

from gridpress.generating.options import OPTIONS

CHOICES = {name: option.choices for name, option in OPTIONS.items()}
