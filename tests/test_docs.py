"""The README and the docs are true: their commands run, their links lead somewhere, their output is real."""

import re
import shlex
import shutil

import pytest

from harness.cli import COMMANDS

from stub_server import StubServer
from support import ROOT, harness

PAGES = {page.name: page.read_text("utf-8") for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines())
    return [shlex.split(line.removeprefix("python3 -m "), comments=True) for line in lines]


@pytest.fixture
def clone(tmp_path):
    for folder in ("cases", "catalogs", "answer_keys"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "catalogs/bakery.csv", tmp_path / "products.csv")
    shutil.copytree(ROOT / "tests/data/chats", tmp_path / "tests/data/chats")
    return tmp_path


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if any("harness" in c for c in commands(page))])
def test_a_pages_commands_run(clone, name):
    """A made-up server stands in for every model, so a command may fail the exam, but never be refused."""
    with StubServer(['{"intent": "other", "lines": [], "answer": null}']) as server:
        env = dict.fromkeys(
            ("OLLAMA_HOST", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), server.url
        )
        for program, *words in commands(PAGES[name]):
            words = [re.sub(r"^https?://[^/]+", server.url, word).replace(".xlsx", ".csv") for word in words]
            if program == "cp":
                shutil.copy(*(clone / word for word in words))
            elif program == "harness":
                done = harness(*words, cwd=clone, env=env)
                assert done.returncode in ((0, 1, 3) if words[0] in ("run", "hunt") else (0,)), (words, done.stderr)


def test_the_readmes_first_output_is_real(clone):
    readme = PAGES["README.md"]
    done = harness(*commands(readme)[0][1:], cwd=clone)
    shown, printed = (text.partition("Report: ")[0] for text in (blocks(readme, "text")[0], done.stdout))
    assert (done.returncode, printed) == (0, shown)


def test_ci_runs_the_readmes_test_command():
    assert blocks(PAGES["README.md"], "sh")[1].strip() in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", PAGES[name]) if not (folder / link).exists()] == []


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_each_help_has_an_example(command):
    done = harness(*command.split(), "--help")
    assert done.returncode == 0
    assert re.search(rf"examples?:\n +harness {command}", done.stdout)
