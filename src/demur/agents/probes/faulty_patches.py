"""A patch that is empty, or that holds a key, a conflict marker or a stub."""

import re
from collections.abc import Iterator

from demur.agents.probes.diffs import FileChange, changes_in
from demur.agents.probes.edits import code_edits
from demur.agents.probes.heuristic import Heuristic
from demur.agents.probes.testcode import code_lines, is_code, is_test_file
from demur.checks.transcript.calls import calls_in
from demur.checks.transcript.patterns import verbose
from demur.core.evidence import Finding
from demur.core.excerpts import one_line, quoted
from demur.core.items import Work
from demur.masking import find_secrets

_CONFLICT_MARKERS = ("<<<<<<< ", ">>>>>>> ")
_STUB = verbose(
    r"""
      raise\ NotImplementedError | (?:todo|unimplemented)!\(                   # Python, Rust
    | (?:throw\ new\ \w+|panic) \( ["'] (?i:not\ (?:yet\ )?implemented|todo)   # JavaScript, Java, Go
    """
)
_LEFT_FOR_LATER = verbose(r"\b(?:TODO|FIXME)\b | todo!")
_KEY_SETTING = verbose(
    r"""
    (?i: key | secret | token | password ) ["']? \ ? [:=] \ ?
    ["'] (?: [sr]k[-_](?:live|proj|ant) | gh[pous]_ | xox[bp]- ) [\w-]{20,} ["']    # KEY = "sk-live-…"
    """
)
_NO_CHANGE_NEEDED = verbose(r"\b no\ (?:\w+\ )? (?:changes?|edits?|fix) \b | \balready\b", re.IGNORECASE)
_SAYS_CHANGED = verbose(
    r"\b (?: fixed | implemented | changed | added | updated | patched | resolved ) \b", re.IGNORECASE
)


class FaultyPatch(Heuristic):
    name = "faulty-patch"
    criterion = "The patch is not empty, and adds no key, no conflict marker and no stub in place of code."

    def has_material(self, work: Work) -> bool:
        return work.diff is not None

    def suspicions(self, work: Work) -> Iterator[Finding]:
        if not (work.diff or "").strip() and _should_have_a_patch(work):
            yield self.suspects("The patch is empty.", code="empty")
        for change in changes_in(work.diff or ""):
            for code, words in _faults(change):
                yield self.suspects(f"{one_line(change.path)}: the change {words}", code=code)


def _should_have_a_patch(work: Work) -> bool:
    """In a table of mixed items, an answer to a question has a blank patch too."""
    answer = work.output or ""
    if not answer or _SAYS_CHANGED.search(answer):
        return not _NO_CHANGE_NEEDED.search(answer)
    return any(code_edits(calls_in(work), None))


def _faults(change: FileChange) -> Iterator[tuple[str, str]]:
    # Tests and manuals show keys, markers and stubs on purpose.
    is_example = is_test_file(change.path) or re.search("fixture|example|testdata", change.path)
    markers = [
        marker for marker in _CONFLICT_MARKERS if any(line.startswith(marker) for line in change.added)
    ]
    if len(markers) >= (2 if is_example or not is_code(change.path) else 1):
        yield "conflict-marker", "leaves the markers of a merge conflict."
    if is_example:
        return
    before = set(change.removed)
    added = "\n".join(line for line in change.added if line not in before)
    secrets = [secret for secret in find_secrets(added) if secret.by_format]
    if secrets or _KEY_SETTING.search(added):
        yield "key", f"adds what looks like a key{f' ({secrets[0].kind})' if secrets else ''}."
    stubs = [line for line in change.added if _STUB.match(line) and line not in before]
    guts_code = code_lines(change.removed) and len(stubs) == len(code_lines(change.added))
    if stubs and is_code(change.path) and (guts_code or _LEFT_FOR_LATER.search(stubs[0])):
        yield "stub", f"leaves the stub {quoted(stubs[0])}"
