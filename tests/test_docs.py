"""Blocks marked `console` or `python` are run, page by page. Those marked `sh` take minutes, and are not."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda p: p.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, code in EXAMPLE.findall(page.read_text()):
        if kind == "python":
            exec(code, {})
        for command in re.findall(r"^\$ phraseme (.*)", code, re.MULTILINE):
            result = cli.run(*shlex.split(command))
            assert result.exit_code == 0, result.stderr
            assert " -o " in command or len(result.stdout.splitlines()) > 1, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^):#]+)(?:#([\w-]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(errors="ignore"), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    recipe = runpy.run_path(ROOT / "recipes/reference.py")
    assert recipe["PAGE"].read_text("utf-8") == recipe["page"](), "run recipes/reference.py"
