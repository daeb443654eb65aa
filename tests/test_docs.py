"""The README and the docs are true: their commands run, their links lead somewhere, their output is real."""

import csv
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


def steps(page):
    """Each fenced block: the prose before it, its language, its text, and the output that is shown right after it."""
    return re.findall(r"(?ms)(.*?)^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", page)


def assert_shown(shown, printed):
    """A line that is only "…" stands for any lines."""
    pattern = "".join(r"(?:.*\n)*?" if line == "…" else re.escape(line) + "\n" for line in shown.splitlines())
    assert re.fullmatch(pattern, printed), f"The page shows:\n{shown}\nThe command printed:\n{printed}"


def tick_every_row(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[-1] == "checked"
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *([*row[:-1], "yes"] for row in rows)])


@pytest.mark.parametrize(
    "name",
    [name for name, page in PAGES.items() if name != "tutorial.md" and any("harness" in c for c in commands(page))],
)
def test_a_pages_commands_run(clone, name):
    """A made-up server stands in for every model, so a command may fail the exam, but never be refused."""
    with StubServer(['{"intent": "other", "lines": [], "answer": null}']) as server:
        env = dict.fromkeys(
            ("OLLAMA_HOST", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), server.url
        )
        for _, language, text, shown in steps(PAGES[name]):
            printed = ""
            for program, *words in commands(f"```{language}\n{text}```"):
                words = [re.sub(r"^https?://[^/]+", server.url, word).replace(".xlsx", ".csv") for word in words]
                if program == "cp":
                    shutil.copy(*(clone / word for word in words))
                elif program == "harness":
                    done = harness(*words, cwd=clone, env=env)
                    allowed = (0, 1, 3) if words[0] in ("run", "hunt") else (0,)
                    assert done.returncode in allowed, (words, done.stderr)
                    printed += done.stdout
            if printed and shown.startswith("…\n"):
                assert_shown(shown, printed)


def test_the_tutorial_works_in_an_empty_folder(tmp_path):
    """Does what the reader is told to do. A command exits 0, unless its comment gives another code."""
    for prose, language, text, shown in steps(PAGES["tutorial.md"]):
        if language != "sh":
            file = re.search(r"(?:Save .* as|Add this line to) `(\S+)`:\s*$", prose)[1]
            with (tmp_path / file).open("a", encoding="utf-8") as saved:
                saved.write(text)
            continue
        if "`yes` under `checked`" in prose:
            tick_every_row(tmp_path / "chat.proposed.csv")
        printed = ""
        for line in text.splitlines():
            command, _, code = line.partition("  # exits ")
            done = harness(*shlex.split(command)[1:], cwd=tmp_path)
            assert done.returncode == int(code or 0), (line, done.stdout, done.stderr)
            printed += done.stdout
        assert_shown(shown, printed)


def test_the_readmes_misfire_is_the_tutorials():
    assert blocks(PAGES["README.md"], "text")[1] in PAGES["tutorial.md"]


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
