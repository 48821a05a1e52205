import re
from datetime import date
from importlib.resources import files
from pathlib import Path

import pytest

from gridpress.errors import RequestError
from publishing.settings.file import read_publication
from publishing.settings.publication import Publication
from tests.newsroom import OLD_PUZZLE, write_publication

EXAMPLE = Path(__file__).parents[3] / "examples" / "gazette.toml"
POSTSCRIPT_FONT = str(files("font_source_sans_pro") / "files/SourceSansPro-Bold.otf")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"widht": "3in"}, r"widht: unknown key \(did you mean width\?\); allowed are name, slug"),
        ({"player": {"hint": False}}, r"player.hint: unknown key \(did you mean hints\?\)"),
        ({"player": {"check": "no"}}, "player.check: must be true or false"),
        ({"show": {"star": False}}, "show.star: unknown key.*allowed are name, title"),
        ({"previous": {"puzzle": OLD_PUZZLE, "x": 1}}, "previous.x: unknown key.*are puzzle"),
        ({"week": {"mon": "hrad"}}, "week.mon.level: unknown level 'hrad'; choose from beginner"),
        ({"week": {"mon": ["easy", "x"]}}, r"week.mon.level \(entry 2\): unknown level"),
        ({"week": {"monday": "easy"}}, "week.monday: unknown key.*allowed are mon, tue"),
        ({"week": {"mon": "easy", "credit": "x"}}, "week.credit: .*move it above the first"),
        ({"week": {"mon": {"level": "easy", "x": 1}}}, "week.mon.x: .*allowed are level, kind"),
        ({"week": {"mon": {"kind": "classic"}}}, "week.mon.level: is missing"),
        ({"week": {"mon": {"level": "easy", "kind": "7x7"}}}, "week.mon.kind: .*a shape .classic"),
        ({"week": {"mon": {"level": "easy", "symmetry": "x"}}}, "week.mon.symmetry: .*rot180"),
        ({"week": {"mon": {"level": "easy", "minutes": "9-2"}}}, "week.mon.minutes: .*backwards"),
        (
            {"week": {"mon": {"level": "easy", "symbols": "AABCDEFGH"}}},
            "week.mon.symbols: .*letters, hex, shapes, 1-9 or 9 different",
        ),
        ({"week": {"mon": {"level": "easy", "symbols": 5}}}, "week.mon.symbols: 5 is not text"),
        ({"week": {"mon": {"level": "easy", "symbols": "1-16"}}}, "week.mon.symbols: .*1-9"),
        (
            {"week": {"sat": {"level": "easy", "kind": "4x4"}}},
            "week.sat.level: 4x4 .*from beginner",
        ),
        (
            {"week": {"sat": {"level": "easy", "kind": "x", "minutes": 9}}},
            "week.sat.minutes: .*classic puzzles only",
        ),
        ({"rules": {"kakuro": "Add up."}}, "rules.kakuro: unknown kind"),
        ({"previous": {"puzzle": OLD_PUZZLE, "kind": "jigsaw"}}, r"previous .*needs its regions"),
        ({"previous": {"puzzle": OLD_PUZZLE, "regions": "1"}}, r"previous .*regions cover 1"),
        ({"previous": {"puzzle": OLD_PUZZLE, "kind": "x"}}, r"previous .*clash.*diagonal"),
        ({"previous": {"puzzle": OLD_PUZZLE, "symbols": "letters"}}, r"previous .*ABCDEFGHI"),
        ({"week": {}}, "week: has no day with an issue"),
        ({"week": "easy"}, "week: must be a table"),
        ({"week": None}, "week: is missing.*or follows"),
        ({"follows": "herald", "week": {"mon": "easy"}}, "follows: stands in place of"),
        ({"follows": "gazette"}, "follows: names the publication itself"),
        ({"width": "wide"}, 'width: .*"3.25in", "83mm"'),
        ({"width": 3.25}, "width: 3.25 is not a width"),
        ({"width": "83in"}, "width: .*from 1.25in to 12in"),
        ({"width": "9" * 400 + "p"}, "width: .*from 1.25in to 12in"),
        ({"start": "01/03/2027"}, "start: '01/03/2027' is not a date.*2027-03-01"),
        ({"start": 20270301}, "start: .*is not a date"),
        ({"start": None}, "start: is missing"),
        ({"skip": ["2027-02-30"]}, "skip: '2027-02-30' is not a date"),
        ({"end": date(2027, 2, 1)}, "end: must not be before `start`"),
        ({"timezone": "London"}, "timezone: unknown time zone 'London'.*Europe/London"),
        ({"timezone": "../../etc/passwd"}, "timezone: unknown time zone"),
        ({"public": True}, "timezone: is required for a public publication"),
        ({"public": "yes"}, "public: must be true or false"),
        ({"language": "ja"}, "language: unknown language 'ja'; choose from de, en"),
        ({"language": "../en"}, "language: unknown language"),
        ({"first_number": 0}, "first_number: .*whole number from 1"),
        ({"first_number": 5}, r"previous: is required.*previous = \[\]"),
        ({"previous": [OLD_PUZZLE[1:]]}, r"previous \(entry 1\): .*80"),
        ({"previous": ["." * 81]}, r"previous \(entry 1\): .*solution"),
        ({"slug": "../up"}, "slug: .*lower-case letters"),
        ({"slug": "gazette\n"}, "slug: .*lower-case letters"),
        ({"name": " "}, "name: is empty"),
        ({"name": "a\x1b[2J"}, r"name: holds the invisible character U\+001B"),
        ({"level_names": {"tough": "x"}}, "level_names.tough: unknown level"),
        ({"show": {"border": False}}, "show.border: unknown key; allowed are name, title"),
        ({"formats": ["jpg"]}, "formats: unknown format 'jpg'; choose from pdf, eps"),
        ({"days_ahead": 0}, "days_ahead: must be at least 1"),
        ({"deliver_to": "a\0b"}, "deliver_to: .*not a usable path"),
        ({"font": "absent.ttf"}, "font: .*absent.ttf cannot be read"),
        ({"font": "publication.toml"}, "font: .*not a TrueType font"),
        ({"font": POSTSCRIPT_FONT}, r"font: .*use its TrueType \(.ttf\) file"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(tmp_path, keys, message):
    with pytest.raises(RequestError, match=f"publication.toml: .*{message}"):
        read_publication(write_publication(tmp_path, **keys))


def test_a_syntax_error_quotes_its_line(tmp_path):
    path = tmp_path / "paper.toml"
    path.write_text('slug = "gazette"\nstart = 2027-02-30\n')
    with pytest.raises(RequestError, match=r"'start = 2027-02-30' is not valid TOML.*line 2"):
        read_publication(path)


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 2000 + "]" * 2000], ids=["long", "deep"])
def test_what_overwhelms_the_toml_reader_is_refused(tmp_path, value):
    path = tmp_path / "paper.toml"
    path.write_text(f"skip = {value}\n")
    with pytest.raises(RequestError, match=r"paper\.toml: holds a number"):
        read_publication(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    path = tmp_path / "paper.toml"
    path.write_bytes(EXAMPLE.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert read_publication(path) == read_publication(EXAMPLE)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-32"])
@pytest.mark.parametrize("name", ["Écho", "Süddeutsche", "Gazette d\u2019été", "Ærø", "£5 Times"])
def test_a_name_keeps_its_accents(tmp_path, name, encoding):
    path = write_publication(tmp_path, name=name)
    text = re.sub(r"(?m)^name = .*", f'name = "{name}"', path.read_text("utf-8"))
    path.write_bytes(text.encode(encoding))
    assert read_publication(path).publication.name == name


def test_a_no_break_space_is_a_space_except_in_quotes(tmp_path):
    reported = Path(__file__).parents[2] / "gridpress/formats/reported/no-break-space.toml"
    assert read_publication(reported).publication.slug == "courier"
    path = tmp_path / "paper.toml"
    path.write_bytes(reported.read_bytes().replace(b"Valley ", "Valley\xa0".encode()))
    assert read_publication(path).publication.name == "Valley\xa0Courier"


@pytest.mark.parametrize("part", ["a", '"a b"', " 'a' "])
@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_has_a_limit_of_parts(tmp_path, part, line):
    path = tmp_path / "paper.toml"
    path.write_text(f"# {'1.' * 40}\nname = '{'1.' * 40}'\n" + line.format(".".join([part] * 33)))
    with pytest.raises(RequestError, match="line 3 has a key of more than 32 parts"):
        read_publication(path)


def test_a_huge_file_is_not_read(tmp_path):
    with (path := tmp_path / "paper.toml").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(RequestError, match="more than 1,000,000 bytes"):
        read_publication(path)


def test_what_is_no_text_is_refused(tmp_path):
    path = tmp_path / "paper.toml"
    path.write_bytes(bytes(range(256)))
    with pytest.raises(RequestError, match="save it as UTF-8"):
        read_publication(path)


def test_other_spellings_are_stored_in_one_form_that_reads_back(tmp_path):
    path = write_publication(
        tmp_path,
        name="E\u0301cho",
        start="2027-03-01",
        timezone="europe/paris",
        skip=date(2027, 5, 1),
        week={"mon": {"level": "Advanced", "minutes": 9, "symbols": "A B C D E F G H I"}},
        previous=OLD_PUZZLE.replace(".", "0"),
        formats="PDF, tif",
        deliver_to="out",
    )
    paper = read_publication(path).publication
    assert (paper.name, paper.timezone, paper.formats) == ("Écho", "Europe/Paris", ("pdf", "tiff"))
    assert (paper.skip, paper.deliver_to) == ((date(2027, 5, 1),), str(tmp_path.resolve() / "out"))
    assert (paper.week.mon[0].level, paper.previous[0].puzzle) == ("hard", OLD_PUZZLE)
    assert Publication.model_validate(paper.as_dict()).as_dict() == paper.as_dict()


def test_the_example_mentions_every_key():
    mentioned = re.findall(r"^(?:# )?\[?(\w+)(?:\]| =)", EXAMPLE.read_text("utf-8"), re.MULTILINE)
    assert Publication.model_fields.keys() <= set(mentioned)
