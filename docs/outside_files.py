"""An MkDocs hook. It brings files from outside `docs/` into the site, so that a link works there too."""

import re
from pathlib import Path

from mkdocs.structure.files import File

PROJECT = Path(__file__).parent.parent
OUTSIDE = ("CONTRIBUTING.md", "CHANGELOG.md", "examples/airline/demur.toml", "examples/github/workflow.yml")


def on_files(files, config):
    for name in OUTSIDE:
        files.append(File.generated(config, name, abs_src_path=str(PROJECT / name)))
    return files


def on_page_markdown(markdown, **context):
    """In the site, all pages lie in one folder. And only GitHub wants a bar in a table's code escaped."""
    return re.sub(r"\]\((\.\./|docs/)", "](", markdown).replace(r"\|", "|")
