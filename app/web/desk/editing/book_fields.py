"""Where each key of a book's file stands in its form."""

from app.web.desk.editing.fields import Field, Group, Rows, parts_of
from app.web.desk.editing.shared_fields import (
    KIND,
    LANGUAGE_NAMES,
    LEVEL_NAMES,
    SLOT_OPTIONS,
    SYMBOLS,
    font,
    level,
)
from publishing.book.design import ANSWERS_TO_A_PAGE, PUZZLES_TO_A_PAGE, SCHEMES
from publishing.book.kdp import PAPERS, TRIMS
from publishing.drawing.pictures import check_pdf, open_picture
from publishing.settings.keys import FileType, Topic

_PROSE = "An empty line ends a paragraph, and “- ” begins an item of a list."
_PLACES = {
    "opening": "before the contents",
    "front": "after the contents",
    "back": "after the answers",
}
_PER_PAGE = [
    Field("per_page", "Puzzles to a page", "number", list(PUZZLES_TO_A_PAGE), blank="as suits"),
    Field(
        "answers_per_page", "Answers to a page", "number", list(ANSWERS_TO_A_PAGE), blank="as suits"
    ),
]


def _check_picture(data: bytes) -> None:
    open_picture(data)


def _check_pdf(data: bytes) -> None:
    check_pdf(data)


def _picture(key: str, label: str, hint: str) -> Field:
    endings = [".jpg", ".jpeg", ".png", ".tif", ".tiff"]
    return Field(
        key,
        label,
        "file",
        hint=f"JPEG, PNG or TIFF. {hint}",
        file=FileType(endings, _check_picture),
    )


SECTIONS = Rows(
    "section",
    "Sections",
    "section",
    [
        Field("count", "Puzzles", "number"),
        level("by its options"),
        KIND,
        Field("title", "Heading", blank="its level"),
    ],
    [
        *SLOT_OPTIONS,
        *_PER_PAGE,
        Field("lesson", "Open with a lesson", "tick"),
        Field("text", "Words below the heading", "lines", hint=_PROSE),
    ],
    always_one=True,
    added={"count": 20, "level": "medium"},
)
PAGES = Rows(
    "page",
    "Your own pages",
    "page",
    [
        Field("title", "Heading"),
        Field("place", "Place", "choice", _PLACES, usual="front"),
        Field("text", "Text", "lines", hint=_PROSE),
    ],
    [
        Field("align", "Align", "choice", ["centre"], blank="left"),
        Field("lines", "Lines to write on", "number"),
        _picture("picture", "Picture", "It stands above the text, in grey."),
        Field(
            "pdf",
            "PDF",
            "file",
            hint="In place of text and picture.",
            file=FileType([".pdf"], _check_pdf),
        ),
        Field("pages", "Pages of the PDF", "range", blank="all"),
    ],
)

GROUPS = [
    Group(
        Topic("book", "The book"),
        [
            Field(
                "name",
                "Name",
                blank="Volume 1",
                hint="Its puzzles are kept under this name for good.",
            ),
            Field("title", "Title", blank="its name"),
            Field("subtitle", "Subtitle", blank="the number of puzzles"),
            Field("author", "Author"),
            Field("reprint", "Its puzzles", "choice", blank="new ones"),
        ],
    ),
    Group(Topic("sections", "Sections"), [SECTIONS]),
    Group(
        Topic("reprint", "Which issues"),
        [
            Field("from", "From", "date", hint="Empty for the first issue."),
            Field("to", "To", "date", hint="Empty for yesterday."),
        ],
    ),
    Group(
        Topic("look", "The pages"),
        [
            Field("trim", "Trim", "choice", list(TRIMS), usual="6x9"),
            Field("paper", "Paper", "choice", list(PAPERS), usual="white"),
            Field(
                "language", "Language", "choice", LANGUAGE_NAMES, blank="English, or the paper's"
            ),
            *_PER_PAGE,
            SYMBOLS,
            Field("large_print", "Large print", "tick"),
            Field("minutes", "Print each puzzle's estimated time", "tick"),
        ],
    ),
    Group(
        Topic("cover", "The cover"),
        [
            Field("cover.scheme", "Colours", "choice", list(SCHEMES), usual="navy"),
            Field("cover.blurb", "Words for the back", "lines", hint=_PROSE),
            _picture(
                "cover.picture",
                "Your own artwork",
                "An upright one is the front, and a wide one the whole wrap.",
            ),
        ],
    ),
    Group(Topic("own-pages", "Your own pages", folded=True), [PAGES]),
    Group(
        Topic("imprint", "Copyright and ISBN", folded=True),
        [
            Field("copyright", "Copyright line", blank="©, the year and the author"),
            Field("isbn", "ISBN"),
        ],
    ),
    Group(
        Topic("fonts", "Your own font", folded=True),
        [font("font", "Font", "TrueType, in place of Source Sans Pro.")],
    ),
    LEVEL_NAMES,
]
PARTS = parts_of(GROUPS)
