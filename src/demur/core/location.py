from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Location:
    """Where something stands in the user's files. A PDF has pages; a DOCX has paragraphs for lines."""

    file: str
    line: int | None = None
    page: int | None = None
    section: str | None = None

    def __str__(self) -> str:
        if self.page:
            return f"{self.file}, page {self.page}"
        return f"{self.file}:{self.line}" if self.line else self.file
