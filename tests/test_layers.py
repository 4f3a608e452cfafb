import ast
import re

from support import ROOT

SOURCE = ROOT / "src/eargrep"


def imports():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("eargrep."):
                yield path.relative_to(SOURCE).parts[0].removesuffix(".py"), node.module.split(".")[1]


def test_imports_run_down_the_table_of_packages():
    table = (
        (ROOT / "docs/how-it-works.md").read_text(encoding="utf-8").partition("## Packages")[2].partition("\n## ")[0]
    )
    order = ["__main__", "__init__"]
    for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE):
        order += re.findall(r"`(\w+)", cell)
    assert {(user, used) for user, used in imports() if order.index(used) < order.index(user)} == set()
