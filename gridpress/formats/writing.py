"""The formats in which puzzles are written as data. `reading` reads every one of them again."""

from gridpress.formats.codecs.bare import SDK, SDM, TXT
from gridpress.formats.codecs.ipuz import IPUZ
from gridpress.formats.codecs.jsonl import JSON, JSONL
from gridpress.formats.codecs.opensudoku import opensudoku
from gridpress.formats.codecs.solo import SOLO
from gridpress.formats.codecs.table import CSV, XLSX

CODECS = {
    codec.name: codec for codec in (JSONL, JSON, CSV, XLSX, TXT, SDM, SOLO, opensudoku(), SDK, IPUZ)
}
