"""Flags that several commands share. Their values are checked by the library, which takes them as keywords."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.api.options import SuiteKeywords, read_options
from harness.models import ADAPTERS
from harness.records import LANGUAGES, SEVERITIES
from harness.suite.load import Overrides
from harness.tasks import TASKS

MODELS = ", ".join(adapter.usage for adapter in ADAPTERS.values())


def keywords(args: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of the named flags that were given."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def overrides(args: Namespace) -> Overrides:
    """What the flags name in the place of the suite's own files and settings."""
    return read_options(keywords(args, SuiteKeywords.__annotations__)).overrides


def suite_words(args: Namespace, encoding_flag: str = "--encoding") -> list[object]:
    """The flags that named the suite, for a command that follows this one."""
    given = keywords(args, ("cases", "key", "catalog", "options", "prompt", "system", "tools", "task", "encoding"))
    words: list[object] = []
    for name, value in given.items():
        words += [encoding_flag if name == "encoding" else f"--{name}", value]
    return words


def folders(patterns: list[Path]) -> list[Path]:
    """Windows hands a pattern such as shard-* over as it is."""
    from glob import glob

    found: list[Path] = []
    for pattern in patterns:
        matches = [] if pattern.exists() else sorted(glob(str(pattern)))  # noqa: PTH207 (it may be absolute)
        found += map(Path, matches) if matches else [pattern]
    return found


def add_language(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", choices=LANGUAGES, help="of reports (default: the suite's setting, else the locale)")


def add_suite(parser: ArgumentParser, required: bool = True) -> None:
    add = parser.add_argument_group("the suite").add_argument
    add("--cases", type=Path, metavar="FILE", required=required, help="such as cases/orders.jsonl")
    add("--key", metavar="FILE", help="default: ../answer_keys/NAME.jsonl")
    add("--catalog", metavar="FILE", help="default: ../catalogs/NAME.csv, .tsv or .xlsx")
    add("--options", metavar="FILE", help="default: ../catalogs/NAME.options.csv, if there is one")
    add("--prompt", metavar="FILE", help="default: NAME.prompt.md, else the task's own")
    add("--system", metavar="FILE", help="your bot's own system prompt; default: NAME.system.md")
    add("--tools", metavar="FILE", help="your bot's own tools; default: NAME.tools.json")
    add("--task", choices=TASKS, help="default: the suite's setting, else orders")
    add("--encoding", help="of the catalog, such as cp949; default: Unicode")


def add_calls(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("calls").add_argument
    add("--base-url", metavar="URL", help="of a server that speaks the model's API")
    add("--body", metavar="JSON", help='what to POST to your own service, such as {"text": "{{input}}"}')
    add("--max-tokens", metavar="N", help="limit on each reply")
    add("--temperature", metavar="T", help="default: the provider's")
    add("--param", action="append", metavar="KEY=JSON", help="any other field of the request")
    add("--concurrency", metavar="N", help="calls in flight (default: by adapter)")
    add("--timeout", metavar="S", help="for each call, and for your own grader (default 120)")
    add("--retries", metavar="N", help="after a failed try (default 3)")


def add_grader(parser: ArgumentParser, advisers: bool = True) -> None:
    add = parser.add_argument_group("grading").add_argument
    add("--grader", metavar="FILE.py:FUNCTION", help="your own, which is examined too; or builtin")
    if advisers:
        add("--judge", metavar="MODEL", help="a second opinion, which changes no grade")
        add("--second-reader", metavar="MODEL", help="answers cases blind, as a witness against the key")


def add_gate(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the verdict").add_argument
    add("--out", metavar="DIR", help="a new folder (default: one under reports/)")
    add("--fail-on", choices=SEVERITIES, help="the mildest error that fails the run (default critical)")
    add("--min-settled", metavar="PERCENT", help="without asking (default 50)")
    add("--max-missed", metavar="PERCENT", help="of the key's lines left out (default 5)")
    add("--known", metavar="FILE", help="an earlier run's known.jsonl: those findings only warn")
    add("--against", metavar="DIR", help="an earlier run: say what got worse and better since")
    add("--prices", metavar="IN,OUT[,CACHED]", help="per million tokens, to show the cost")
    add_language(parser)
