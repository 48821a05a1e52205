"""The puzzles of a search as a file, and reserved if they are claimed."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from app.actions.downloads import zipped
from app.actions.exporting import Pack, export_puzzles
from app.actions.packing import Destination
from app.tasks.task import Task
from models.stock.selection import Selection
from models.stock.uses import Claim

_ENDINGS = {"opensudoku": "xml", "solo": "txt"}


def pack_of(options: Mapping[str, Any]) -> Pack:
    selection = Selection.parse(**options["selection"])
    amount = options["limit"], options["mix"]
    return Pack.parse(selection, *amount, options["claim"], hints=options["hints"])


def destination_of(options: Mapping[str, Any], folder: Path) -> Destination:
    """A format that holds one puzzle to a file goes to the folder, and any other to memory."""

    def going_to(out: Path | IO[bytes]) -> Destination:
        return Destination.parse(options["format"], out, options["symbols"], **options["look"])

    in_memory = going_to(io.BytesIO())
    return going_to(folder) if in_memory.codec.holds_one else in_memory


def run(task: Task) -> dict[str, Any]:
    pack, destination = pack_of(task.options), destination_of(task.options, task.folder)
    claims: list[Claim] = []
    count = export_puzzles(
        task.engine,
        pack,
        destination,
        task.restock,
        workers=1,
        on_claim=claims.append,
        on_progress=lambda done: task.report(done, task.options["expected"]),
    )
    stem, name = f"sudoku-{task.stored.id}", destination.codec.name
    if isinstance(destination.out, io.BytesIO):
        task.keep(f"{stem}.{_ENDINGS.get(name, name)}", destination.out.getvalue())
    else:
        files = {file.name: file.read_bytes() for file in sorted(task.folder.iterdir())}
        task.keep(f"{stem}-{name}.zip", zipped(files))
    return {"count": count, "is_new_claim": any(claim.new for claim in claims)}
