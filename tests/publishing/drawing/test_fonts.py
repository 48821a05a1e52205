import string
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from publishing.drawing.fonts import Font, standard_typeface


@pytest.fixture
def restless_threads():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(before)


def test_threads_that_share_a_new_font_get_whole_glyphs(restless_threads):
    def shapes(font):
        return [(font.extent(each), font.outline(each)) for each in string.printable[:94] + "©äéñ"]

    known = standard_typeface().regular
    with ThreadPoolExecutor(8) as pool:
        for _ in range(3):
            assert list(pool.map(shapes, [Font(known.data)] * 8)) == [shapes(known)] * 8
