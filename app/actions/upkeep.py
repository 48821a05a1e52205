"""The backups that the service makes by itself, and its alerts, for whoever looks after it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from app.actions.call import Call, Permission, action
from app.actions.publications import await_trial
from models.backup import write_backup
from models.database import snapshot
from models.log import record
from models.pipeline.presence import live_processes
from models.upkeep import Backup, Recipient, all_backups, all_recipients
from publishing.delivery.destinations import Trial
from scheduler.alerts import send_test


@dataclass(frozen=True, slots=True)
class Upkeep:
    backups: list[Backup]
    """Those that are kept, and any later try. The newest comes first."""
    recipients: list[Recipient]


@action(Permission.ADMINISTER)
def show_upkeep(call: Call) -> Upkeep:
    with snapshot(call.engine) as connection:
        made = all_backups(connection)
        here = [each for each in made if each.place == made[0].place]
        return Upkeep(here, all_recipients(connection, call.now()))


@action(Permission.ADMINISTER)
def download_backup(call: Call) -> tuple[str, BinaryIO]:
    """The name and the open file of the last one or, if that is not on this machine, a new one."""
    with call.engine.begin() as connection:
        record(connection, "backup download", "the database")
        last = next((Path(each.file) for each in all_backups(connection) if each.size), None)
    if last and last.is_file():
        return last.name, last.open("rb")
    with TemporaryDirectory(prefix="gridpress-") as folder:
        write_backup(
            call.engine, new := Path(folder, f"gridpress-{call.now():%Y-%m-%d-%H%M%S}.zip")
        )
        return new.name, new.open("rb")


@action(Permission.ADMINISTER)
def send_test_alert(call: Call) -> Trial:
    """From the scheduler if one is running, as its settings are the ones that count."""
    with call.engine.connect() as connection:
        others = [each for each in live_processes(connection) if not each.temporary]
    if any(each.role != "worker" for each in others):
        return await_trial(call, "alerts", {})
    return send_test(call.settings)
