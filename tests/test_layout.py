import ast
import re
from collections import Counter
from importlib.util import find_spec

from support.outside import PROJECT


def test_no_two_public_classes_share_a_name():
    modules = (ast.parse(path.read_text()) for path in (PROJECT / "src").rglob("*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_benchmarks_name_only_modules_that_exist():
    """CI runs no benchmark, and some name a module in a script that they pass to another process."""
    scripts = "".join(path.read_text() for path in (PROJECT / "benchmarks").glob("*.py"))
    imports = "".join(re.findall(r"(?m)^\s*(?:from|import) .*\n", scripts))
    modules = set(re.findall(r"\bdemur(?:\.\w+)+", imports))
    assert len(modules) > 10
    assert [name for name in modules if not find_spec(name)] == []
