"""What a Python file does, apart from its comments, docstrings and layout."""

import ast


def canonical_form(source: str | bytes) -> str:
    """The same under every version of Python, which `ast.dump` and `ast.unparse` are not."""
    return _describe(ast.parse(source))


def _describe(value: object) -> str:
    if isinstance(value, ast.Constant):
        return ascii(value.value)
    if isinstance(value, ast.JoinedStr):  # some versions leave empty pieces in an f-string
        parts = [_describe(part) for part in value.values]
        return f"f({','.join([part for part in parts if part != ascii('')])})"
    if isinstance(value, ast.AST):
        # Newer versions add fields, which are empty in code that older ones can read.
        fields = [(name, _describe(field)) for name, field in ast.iter_fields(value) if field]
        inside = ",".join([f"{name}={field}" for name, field in fields if field != "[]"])
        return f"{type(value).__name__}({inside})"
    if isinstance(value, list):
        return f"[{','.join([_describe(item) for item in value if not _is_docstring(item)])}]"
    return ascii(value)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
