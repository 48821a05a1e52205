"""The example syndicate, by the commands of its page."""

import re
import shutil
from datetime import UTC, datetime

from app.actions import call
from publishing.settings.file import read_publication
from tests.newsroom import MONDAY, assert_continuous, manifest, march
from tests.test_docs import ROOT, assert_shown, commands_of, page


class DayBefore(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime(2027, 2, 28, 12, tzinfo=UTC)


def test_the_syndicate_goes_as_shown(newsroom, cli, monkeypatch):
    folder = shutil.copytree(ROOT / "examples/syndicate", newsroom.folder / "syndicate")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(call, "datetime", DayBefore)
    # Workers would only make the same puzzles more slowly.
    monkeypatch.setattr("scheduler.ordering.restock", lambda _, __, m: newsroom.restock(m))
    for arguments, shown in commands_of(page("syndicate.md")):
        printed = cli(*arguments).stdout.replace(str(folder), "/srv/syndicate")
        assert_shown(squeezed(re.sub(r"gp_\w+", "gp_...", printed)), squeezed(shown))

    dates = {}
    for file in folder.glob("*.toml"):
        slug = read_publication(file).publication.slug
        assert_continuous(newsroom.daily(MONDAY, march(13), slug))
        sent = manifest(folder / "outgoing" / slug).values()
        dates[slug] = sorted({each["date"][5:] for each in sent if not each["withdrawn"]})
    assert dates == {
        "herald": [f"03-0{day}" for day in range(1, 7)],
        "courier": ["03-04", "03-18"],
        "review": ["03-01", "04-01"],
        "weekend": ["03-06"],
    }


def squeezed(table):
    """The width of a column depends on the folder's path."""
    return re.sub(" +", " ", table)
