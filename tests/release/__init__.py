"""What a release promises to keep. `python -m tests.release` records it.

A release's folder has:

    names.txt       the names that the code declares (`names.py`)
    answers.txt     the names that show only when it runs (`answers.py`)
    backup.zip, gazette.toml, delivered/
                    the example paper, after a swap and a skip
    saved-games.json
                    a browser's storage (`games.py`)
    service/        a service that was stopped with work in hand (`service.py`)

Only `names.py` imports the product's insides, so that they are free to change.
"""

from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASES = ROOT / "tests/data/releases"
ISSUES = ("gazette", "--from", "2027-03-05", "--to", "2027-03-09", "--format", "json")
