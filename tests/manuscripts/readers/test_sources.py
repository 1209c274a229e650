from pathlib import Path

import pytest
from support.documents import docx, paragraph, pdf, text_at

from demur.manuscripts.readers import read_plain_text, text_of

TEXT = "Café visits rose by 5% in all."
PAGE = "<![x]><script>no()</script><p>Caf&eacute; visits <b>rose</b> by 5% in all.</p>"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", TEXT.encode()),
        ("a.html", PAGE.encode()),
        ("a.xml", f"<article><p>{TEXT}</p></article>".encode()),
        ("a.tex", rb"Caf\'e visits rose by 5\% in all.\bibliography{absent}"),
        ("a.docx", docx(paragraph(TEXT))),
        ("a.pdf", pdf(text_at(72, 700, TEXT))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_source_on_disk(name, data):
    Path(name).write_bytes(data)
    assert read_plain_text(Path(name)) == TEXT


def test_a_fetched_source():
    assert text_of(PAGE.encode(), "text/html") == TEXT
    assert text_of(TEXT.encode("latin-1"), "text/plain; charset=ISO-8859-1") == TEXT
    assert text_of(pdf(text_at(72, 700, TEXT)), "application/octet-stream") == TEXT
    assert text_of(b"\x89PNG", "image/png") == ""
