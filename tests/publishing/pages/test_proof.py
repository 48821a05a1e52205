import pytest

from app.actions.downloads import write_proof
from gridpress.errors import RequestError
from tests.newsroom import SIX_DAYS, march
from tests.pictures import pdf_text


def proof(newsroom, month):
    path = newsroom.folder / "proof.pdf"
    return write_proof(newsroom.call, "gazette", month, path), pdf_text(path)


def test_the_proof_shows_the_puzzles_that_daily_then_writes(newsroom):
    newsroom.add(start=march(3), level_names={"hard": "Tough"})
    records, (front, *grids) = proof(newsroom, "2027-03")
    assert [r["id"] for r in records] == [r["id"] for r in newsroom.daily(march(3), march(31))]
    assert len(grids) == 2
    for each in records:
        figures = "{number} classic {level_name} {rating:.1f} {minutes:.0f} {clues}".format(**each)
        assert f"{int(each['date'][-2:])} {figures}" in front
        assert each["puzzle"].replace(".", "") in "".join(grids).replace(" ", "")


def test_a_long_table_goes_on_to_another_sheet(newsroom):
    newsroom.add(week={day: ["easy", "beginner"] for day in SIX_DAYS})
    _, pages = proof(newsroom, "2027-03")
    assert ["Hardest step" in page for page in pages] == [True] * 2 + [False] * 4
    assert "Wed 31 27 (2) classic Beginner" in pages[1]


@pytest.mark.parametrize(
    ("month", "message"),
    [
        ("March", "not a month"),
        ("2027-02", "before the start"),
        ("2027-04", "no issues in 2027-04"),
    ],
)
def test_a_month_without_issues_is_refused(newsroom, month, message):
    newsroom.add(end=march(2))
    with pytest.raises(RequestError, match=message):
        proof(newsroom, month)
    assert not (newsroom.folder / "proof.pdf").exists()
