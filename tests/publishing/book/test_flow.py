import random

from publishing.book.typesetter import lines, paginate
from publishing.drawing.fonts import standard_typeface


def test_no_page_holds_two_stray_lines_and_no_word_is_lost():
    chance, font = random.Random(1), standard_typeface().regular
    for _ in range(40):
        texts = [
            " ".join(f"w{chance.randrange(999)}" for _ in range(chance.randint(3, 90)))
            for _ in range(chance.randint(6, 14))
        ]
        blocks = [block for text in texts for block in lines(text, font, 16, 340)]
        pages = paginate(blocks, 560)
        assert " ".join(mark.text for page in pages for mark in page.marks) == " ".join(texts)
        assert all(page.height <= 560.01 and len(page.marks) > 4 for page in pages)
