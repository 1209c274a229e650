"""An `.eval` file is a zip archive. It is read into the shape of Inspect's JSON log, a sample at a time."""

import sys
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from demur.agents.records.fields import NoItemsError
from demur.agents.records.json_text import parse_json
from demur.core import limits
from demur.core.errors import InputError
from demur.core.importer import Record
from demur.core.location import Location
from demur.files import decode

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")
"""A run that was cut short has only the second."""
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError, ValueError)
_STEP_BYTES = 4096


def records(file: BinaryIO, name: str) -> Iterator[Record]:
    location = Location(name)
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise InputError(f"a damaged archive: {error}", location) from error
    # A sample that was written again is listed twice, and its name leads to the later one.
    members = {member.filename: member for member in archive.infolist()}
    header = next((members[known] for known in _HEADERS if known in members), None)
    if header is None:
        raise NoItemsError("an archive, but not an Inspect log", location)
    samples = [
        member for path, member in members.items() if path.startswith("samples/") and not member.is_dir()
    ]
    if any(member.filename.endswith("/skeleton.json") for member in samples):
        raise InputError("its samples are stored in chunks, which demur cannot read yet", location)
    if sum(member.file_size for member in (header, *samples)) > limits.UNPACKED_BYTES:
        raise InputError(
            f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB", location
        )
    log = _member(archive, header, location)
    if not isinstance(log, dict):
        raise InputError(f"{header.filename} is not a JSON object", location)
    in_order = sorted(samples, key=_epoch_and_id)
    if header.filename != _HEADERS[0]:
        log["status"] = "started"
    yield log | {"samples": (_member(archive, member, location) for member in in_order)}, location


def _epoch_and_id(member: zipfile.ZipInfo) -> tuple[str, str]:
    """Samples are stored as they finish, and listed by Inspect in this order."""
    sample, _, epoch = member.filename.removeprefix("samples/").removesuffix(".json").rpartition("_epoch_")
    return epoch.zfill(20), sample.zfill(20) if sample.isdecimal() else sample


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, location: Location) -> Any:
    try:
        if member.compress_type not in _METHODS:
            raise InputError("packed by a method that Inspect does not use")
        # Small steps bound what a member can unpack beyond the size that it declares.
        with archive.open(member) as packed:
            data = b"".join(iter(partial(packed.read, _STEP_BYTES), b""))
        return parse_json(decode(data, location), location)
    except InputError as error:
        raise InputError(f"{member.filename}: {error.problem}", location) from error
    except _DAMAGE as error:
        raise InputError(f"{member.filename} is damaged: {error}", location) from error
