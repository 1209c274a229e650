"""The XML parts of a .docx, unpacked within limits."""

import io
import zipfile
import zlib
from xml.etree.ElementTree import Element

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.manuscripts.readers.markup import parse_xml

_NAMES = ("document", "styles", "numbering", "footnotes", "endnotes", "comments")
_PARTS = {part: f"word/{part}.xml" for part in _NAMES}
_PARTS["links"] = "word/_rels/document.xml.rels"
_OLE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


def read_parts(data: bytes, file: str) -> dict[str, Element]:
    """By name; a part that the file lacks is an empty element."""
    if data.startswith(_OLE):
        raise InputError("is encrypted or in the old .doc format; save it as a plain .docx", Location(file))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {info.filename: info for info in archive.infolist()}
            members.setdefault("word/document.xml", members.get("word/document2.xml") or zipfile.ZipInfo())
            found = {part: members[name] for part, name in _PARTS.items() if name in members}
            if not found["document"].file_size:
                raise InputError("not a Word document: it has no word/document.xml", Location(file))
            _refuse_bomb(list(found.values()), file)
            unpacked = {part: archive.open(info).read(info.file_size) for part, info in found.items()}
    except _DAMAGE as error:
        raise InputError("not a Word document, or a damaged one", Location(file)) from error
    return {part: parse_xml(unpacked[part], file) if part in unpacked else Element(part) for part in _PARTS}


def _refuse_bomb(members: list[zipfile.ZipInfo], file: str) -> None:
    size, packed = sum(info.file_size for info in members), sum(info.compress_size for info in members)
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in members):
        raise InputError("not a Word document: Word does not use this kind of compression", Location(file))
    if size > min(limits.UNPACKED_BYTES, max(limits.DOCX_TEXT_BYTES, limits.DOCX_RATIO * packed)):
        problem = f"would unpack to {size // limits.MB} MB, over the limit for an archive of its size"
        raise InputError(problem, Location(file))
