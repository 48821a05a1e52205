import pytest

from gridpress.errors import RequestError
from publishing.settings.values import name_of_issue, parse_file_name
from tests.newsroom import march


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{slug}_{date:%d%m%y}", "gazette_060327"),
        ("{date}", "2027-03-06"),
        ("Rätsel {date:%a %-d %b %Y}", "Rätsel Sat 6 Mar 2027"),
        ("SU{number:04}", "SU0012"),
    ],
)
def test_a_pattern_gives_its_name(pattern, name):
    assert name_of_issue(parse_file_name(pattern), "gazette", march(6), 12) == name


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{date:%d%M%y}", "cannot be written that way"),
        ("{number:999999999}", "cannot be written that way"),
        ("{date.__class__}", "unknown field"),
        ("{date", "brace without its partner"),
        ("../{date}", "not every server takes"),
        ("{date:%d/%m/%y}", "not every server takes"),
        ("{date}.PDF", "ends in .PDF"),
        ("x" * 200 + "{date}", "shorten it"),
    ],
)
def test_a_wrong_pattern_is_refused(pattern, message):
    with pytest.raises(RequestError, match=message):
        parse_file_name(pattern)
