import inspect
import re
import runpy
import shlex
import shutil

import pytest
from support import ROOT, SAMPLES, names

import eargrep
from eargrep.cli import COMMANDS

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def text(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_command_reference_is_current():
    assert text("cli.md") == runpy.run_path(str(DOCS / "make_reference.py"))["render"](), "run `make docs`"
    assert all(f"## eargrep {command}" in text("cli.md") for command in COMMANDS)


def test_the_api_reference_has_every_member_with_its_parameters():
    rows = dict(re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \|", text("api.md"), re.MULTILINE))
    for name, member in vars(eargrep.Library).items():
        if not name.startswith("_"):
            parameters = list(inspect.signature(member).parameters)[1:] if callable(member) else []
            assert re.findall(r"\w+", rows[name]) == parameters
    assert all(f"`{name}" in text("api.md") for name in eargrep.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_options_exist(page):
    content = page.read_text(encoding="utf-8")
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", content):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall("^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    code = "".join(re.findall("```.*?```", content, re.DOTALL))
    for line in re.findall(r"^(?:\$ )?eargrep (\w+ .*)", code, re.MULTILINE):
        command, *arguments = shlex.split(line.rstrip("\\"), comments=True)
        reference = "".join(re.findall(rf"## eargrep {command}\b.*?```\n.*?```", text("cli.md"), re.DOTALL))
        assert reference and all(word in reference for word in arguments if word.startswith("--")), line


def test_the_examples_work(indexed_samples, folder, monkeypatch):
    shutil.copytree(SAMPLES, folder / "samples")
    with eargrep.Library(shutil.copytree(indexed_samples, folder / "sounds.eargrep")) as library:
        monkeypatch.chdir(folder)
        exec(re.search(r"```python\n(.*?)```", text("api.md"), re.DOTALL)[1], {})
        assert list((folder / "clips").iterdir())
        examples = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", text("queries.md"), re.MULTILINE)
        assert len(examples) > 10
        assert {query: names(library.search(query, "samples"))[:1] for query, _ in examples} == {
            query: [file] for query, file in examples
        }
