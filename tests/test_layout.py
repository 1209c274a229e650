import ast
from collections import Counter

from support.outside import PROJECT


def test_no_two_public_classes_share_a_name():
    modules = (ast.parse(path.read_text()) for path in (PROJECT / "src").rglob("*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
