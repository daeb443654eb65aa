"""Running the real command on suites that a test writes."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "harness"]
CATALOG = """sku,name,unit,pack,aliases,width
TAPE-48,Clear tape,box,50 rolls,,48mm
TAPE-60,Clear tape,box,40 rolls,,60mm
KNIFE,Utility knife,piece,,box cutter,
WRAP,Bubble wrap,roll,,,
"""


def environment(**extra):
    """The test's own environment: no key, proxy or model of the person who runs the tests."""
    outside = (
        "AZURE_",
        "HARNESS_",
        "OPENAI_",
        "ANTHROPIC_",
        "GOOGLE_",
        "GEMINI_",
        "OLLAMA_",
        "NO_COLOR",
        "COLUMNS",
        "PYTHONDONTWRITEBYTECODE",
    )
    kept = {k: v for k, v in os.environ.items() if not k.startswith(outside) and "proxy" not in k.lower()}
    return {**kept, "PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8", **extra}


def harness(*arguments, cwd=None, env=None, stdin=""):
    """Run the command. It must never end in a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=environment(**(env or {})),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=120,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def at_terminal(arguments, dialogue):
    """Run the command on a real terminal, typing each answer once its cue has been shown."""
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, *map(str, arguments)], env=environment(NO_COLOR="1"), **streams) as process:
        shown, heard = b"", 0
        try:
            for cue, typed in dialogue:
                while cue.encode() not in shown[heard:]:
                    assert select.select([ours], [], [], 30)[0], f"no {cue!r} in {shown.decode()}"
                    shown += os.read(ours, 65536)
                heard = shown.index(cue.encode(), heard) + len(cue.encode())
                os.write(ours, typed.encode())
            return process.wait(30), shown.decode(errors="replace")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def unwrapped(output):
    return " ".join(output.split())


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_suite(folder, cases, key=None, catalog=None, settings=None, prompt=None):
    """Write the suite `exam` and return its cases file."""
    path = write_jsonl(folder / "cases/exam.jsonl", cases)
    if key is not None:
        write_jsonl(folder / "answer_keys/exam.jsonl", key)
    for name, text in {
        "catalogs/exam.csv": catalog,
        "cases/exam.toml": settings,
        "cases/exam.prompt.md": prompt,
    }.items():
        if text is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return path


def replay(folder, replies, name="replies.jsonl"):
    """A model spec for made-up replies, given as {id: text or JSON value}."""
    rows = [{"id": id, "reply": r if isinstance(r, str) else json.dumps(r)} for id, r in replies.items()]
    return f"replay:{write_jsonl(folder / name, rows)}"


class Run:
    """`harness run` into a new folder beside the suite, and what it left there."""

    def __init__(self, cases, *arguments, out=None, env=None):
        root = cases.parent.parent
        self.folder = out or root / f"run{len(list(root.glob('run*')))}"
        done = harness("run", "--cases", cases, "--out", self.folder, *arguments, env=env)
        self.code, self.output = done.returncode, done.stdout + done.stderr

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_bytes())

    @property
    def results(self):
        return read_jsonl(self.folder / "results.jsonl")

    def result(self, id):
        return next(result for result in self.results if result["id"] == id)

    def kinds(self, id):
        return sorted((finding["owner"], finding["kind"]) for finding in self.result(id)["findings"])
