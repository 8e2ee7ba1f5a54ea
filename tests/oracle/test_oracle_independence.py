"""The oracle is worth something only while it shares neither code nor the C library's maths with softsim."""

import ast
import sys

from oracle_fixtures import ROOT

MODULES = {path.stem: ast.parse(path.read_text()) for path in (ROOT / "oracle/softsim_oracle").glob("*.py")}
NODES = [(name, node) for name, tree in MODULES.items() for node in ast.walk(tree)]


def imports() -> list[tuple[str, str]]:
    """Each module with each package that it imports."""
    found = [
        (name, alias.name) for name, node in NODES if isinstance(node, ast.Import) for alias in node.names
    ]
    found += [
        (name, str(node.module))
        for name, node in NODES
        if isinstance(node, ast.ImportFrom) and not node.level
    ]
    return [(name, package.partition(".")[0]) for name, package in found]


def test_the_oracle_imports_only_its_three_dependencies() -> None:
    assert {package for _, package in imports()} - sys.stdlib_module_names == {"h5py", "numpy", "tqdm"}


def test_numpy_only_reads_compares_and_searches_integer_states() -> None:
    users = {name for name, package in imports() if package == "numpy"}
    assert users == {"compare", "runfile", "axis", "orbits", "rest"}


def test_no_function_whose_result_depends_on_the_platform_is_used() -> None:
    used = {
        alias.name
        for _, node in NODES
        if isinstance(node, ast.ImportFrom) and node.module == "math"
        for alias in node.names
    }
    used |= {
        node.attr
        for _, node in NODES
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "math"
    }
    exact = {
        "sqrt",
        "floor",
        "ceil",
        "frexp",
        "ldexp",
        "copysign",
        "isqrt",
        "prod",
        "isfinite",
        "isnan",
        "inf",
        "nan",
    }
    assert "sqrt" in used
    assert used <= exact
    assert [name for name, node in NODES if isinstance(node, ast.Pow)] == []
    assert [
        name for name, node in NODES if isinstance(node, ast.Name) and node.id in ("sum", "pow", "round")
    ] == []
