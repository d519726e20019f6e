import ast

from tests.live import ROOT


def hidden_types(source):
    """The names that a class both gives to a member and uses in the type of a field."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ClassDef):
            fields = [item for item in node.body if isinstance(item, ast.AnnAssign)]
            members = {field.target.id for field in fields}
            members |= {item.name for item in node.body if isinstance(item, ast.FunctionDef)}
            for field in fields:
                used = {name.id for name in ast.walk(field.annotation) if isinstance(name, ast.Name)}
                yield from (f"{node.name}.{name}" for name in used & members)


def test_no_member_hides_the_type_of_a_field():
    """Python 3.14 evaluates annotations late, in the class, where `bytes: bytes` names the field twice."""
    assert list(hidden_types("class Row:\n  bytes: bytes | None")) == ["Row.bytes"]
    files = [path for package in ("stream", "agents", "newsloom") for path in (ROOT / package).rglob("*.py")]
    assert [name for path in files for name in hidden_types(path.read_text())] == []
