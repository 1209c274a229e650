"""Decides which version of each changed file goes with the old tests, and which with the new."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from demur.agents.changes.inline_tests import inline_tests, with_tests_of
from demur.agents.changes.repository import ABSENT_MODE, Blob, ChangedFile, Trees
from demur.agents.changes.results import CaseName, SuiteRun
from demur.agents.changes.roles import SOURCE_SUFFIXES, TEST_FILES, FileRole, is_data, matches

MOST_DATA_FILES = 200
"""Each costs a search of the base."""


@dataclass
class Layouts:
    trees: Trees
    base: str
    roles: dict[ChangedFile, FileRole]
    test_files: Collection[str]

    def having(self, *roles: FileRole) -> list[ChangedFile]:
        return [file for file, role in self.roles.items() if role in roles]

    def learn_tests(self, *runs: SuiteRun) -> None:
        """Finds the tests, and the files that they compare with, whose names do not give them away."""
        holders = {case.file for run in runs for name, case in run.cases.items() if not _is_doctest(name)}
        holders.discard("")

        def holds_tests(path: str) -> bool:
            return any(f"/{path}".endswith(f"/{holder}") for holder in holders)

        for file in self.having(FileRole.SOURCE, FileRole.OTHER):
            if holds_tests(file.path):
                self.roles[file] = FileRole.TEST
        if not self.having(FileRole.SOURCE):
            return
        for file in [file for file in self.data() if file.before.mode != ABSENT_MODE][:MOST_DATA_FILES]:
            readers = self._code_that_names(file.path)
            if readers and all(
                holds_tests(one) or matches(one, self.test_files or TEST_FILES) for one in readers
            ):
                self.roles[file] = FileRole.TEST

    def data(self) -> list[ChangedFile]:
        return [file for file in self.having(FileRole.OTHER) if is_data(file.path)]

    def old_tests(self) -> dict[str, Blob]:
        """Gives what to replace in the new tree, so that it has the base's tests."""
        whole = {file.path: file.before for file in self.having(FileRole.TEST, FileRole.HARNESS)}
        return whole | dict(self._grafts(onto_new=True))

    def new_tests(self) -> dict[str, Blob]:
        """Gives what to replace in the base, so that it has the change's tests, if they differ."""
        grafts = dict(self._grafts(onto_new=False))
        if not grafts and not self.having(FileRole.TEST):
            return {}
        return {file.path: file.after for file in self.having(FileRole.TEST, FileRole.HARNESS)} | grafts

    def may_be_edited(self, name: CaseName, holder: str) -> bool:
        """Says whether a test lives in edited source, in a form that cannot be put back as it was."""
        own_name = name.name.rpartition("::")[2].partition("[")[0].encode()
        for file in self.having(FileRole.SOURCE, *([FileRole.OTHER] if holder else [])):
            content = self.trees.content(file.before)
            restored = inline_tests(file.path, content)
            if holder:
                if f"/{file.path}".endswith(f"/{holder}") and not restored:
                    return True
            elif own_name in content and not any(own_name in test for test in restored):
                return True
        return False

    def _grafts(self, *, onto_new: bool) -> Iterator[tuple[str, Blob]]:
        for file in self.having(FileRole.SOURCE, FileRole.OTHER):
            if file.path.endswith(SOURCE_SUFFIXES) and ABSENT_MODE not in (file.before.mode, file.after.mode):
                blob, other = (file.after, file.before) if onto_new else (file.before, file.after)
                code = self.trees.content(blob)
                if (grafted := with_tests_of(file.path, code, self.trees.content(other))) != code:
                    yield file.path, replace(blob, id=self.trees.store(grafted))

    def _code_that_names(self, path: str) -> list[str]:
        """Code that reads a whole folder names only the folder."""
        file = PurePosixPath(path)
        folder = file.parent.name
        as_folder = [f"{quote}{folder}{end}" for quote in "\"'/" for end in "\"'/"] if folder else []
        named = self.trees.files_with([file.name], self.base, whole_words=True)
        named += self.trees.files_with(as_folder, self.base, whole_words=False) if as_folder else []
        return [one for one in named if one.endswith((*SOURCE_SUFFIXES, ".t"))]


def _is_doctest(name: CaseName) -> bool:
    """pytest names a doctest after the object that holds it, as in `shop.prices.total`."""
    return name.group.rpartition(".")[2] in name.name.partition("[")[0].split(".")
