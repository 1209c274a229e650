"""Small manuscripts in each format, made on the spot."""

import io
import zipfile
import zlib
from pathlib import Path

from demur.manuscripts.readers import read_manuscript

WORD = 'xmlns:w="urn:w" xmlns:m="urn:m" xmlns:r="urn:r"'


def read(name, content):
    path = Path(name)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_manuscript(path)


def cited(manuscript):
    return [(sentence.text, sentence.cites) for sentence in manuscript.sentences]


def cells(table):
    return [row.cells for row in table.rows]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def docx(*body, **parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"document": f"<w:body>{''.join(body)}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {WORD}>{content}</w:{name}>")
    return data.getvalue()


def text_at(x, y, text, size=10):
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def column(x, lines, top=700):
    """A line that starts with spaces is indented."""
    return "".join(
        text_at(x + 5 * (len(line) - len(line.lstrip())), top - 12 * row, line.strip())
        for row, line in enumerate(lines)
    )


def pdf(*pages, trailer=""):
    """Each page is its drawing commands. The cross-reference table is left for the reader to rebuild."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        stream = zlib.compress(page.encode("cp1252"), 1)
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>".encode(),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(stream), stream),
        ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()
