"""A list of references in CSL-JSON: an array, one record, or one record a line."""

from io import BytesIO
from pathlib import Path

from demur import files
from demur.core.errors import InputError
from demur.manuscripts.readers.draft import Draft
from demur.references.csl import MALFORMED, NOT_CSL, csl_objects, reference_from_csl


def read(path: Path) -> Draft:
    draft = Draft(str(path))
    records = csl_objects(BytesIO(files.read_text(path).encode()), str(path))
    for number, (location, fields) in enumerate(records, 1):
        try:
            draft.references.append(reference_from_csl(fields, str(number), location))
        except MALFORMED as error:
            raise InputError(NOT_CSL, location) from error
    return draft
