"""Grade a run's saved replies again, into a new folder. Only --judge and --second-reader make calls.

The run's own copy of the suite is used, but for the files named here.

example:
  harness regrade reports/my-run --key answer_keys/orders.jsonl
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harness.analysis.attempts import open_exam
from harness.analysis.disputes import check_second_reader
from harness.analysis.grader import open_grader
from harness.cli import options
from harness.cli.sitting import sit
from harness.running.calls import Sitting
from harness.running.cast import cast, grader_name, require_grader
from harness.store.folder import Run, claim, create_run, hold, open_run
from harness.suite.load import Overrides
from harness.suite.settings import read_settings
from harness.tasks.exam import Exam
from harness.tasks.steps import can_judge, prompt_for


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the run")
    parser.add_argument("--key", type=Path, metavar="FILE", help="another answer key")
    parser.add_argument("--catalog", type=Path, metavar="FILE", help="another catalog")
    parser.add_argument("--encoding", help="of that catalog, such as cp949")
    parser.add_argument("--settings", type=Path, metavar="FILE", help="other settings, such as a mended [reply]")
    options.add_grader(parser)
    options.add_gate(parser)
    options.add_calls(parser)


def main(args: Namespace) -> int:
    old = open_run(args.folder)
    require_grader(old.manifest.plan.grader, args.grader)
    exam = open_exam(old, _overrides(args, old))
    grader = open_grader(exam, args.grader, args.timeout)
    models = cast(None, None, args.judge, args.second_reader, options.call_options(args, exam))
    plan = old.manifest.plan._replace(grader=grader_name(args.grader))
    if judge := models.get("judge"):
        plan = plan._replace(judge=judge.name, judge_vendor=judge.vendor, base_url=plan.base_url or judge.elsewhere)
    if second := models.get("second_reader"):
        check_second_reader(exam, second.name, [plan.model])
        plan = plan._replace(second_reader=second.name, base_url=plan.base_url or second.elsewhere)
    if (
        plan.second_reader != old.manifest.plan.second_reader
        or exam.hashes["catalog"] != old.manifest.hashes["catalog"]
    ):
        for saved in old.replies.values():
            saved.pop("second_reader", None)
    if old.manifest.plan.judge:
        _drop_stale_opinions(old, exam, everything=plan.judge != old.manifest.plan.judge)
    manifest = old.manifest._replace(plan=plan, gate=options.gate(args, old.manifest.gate), hashes=exam.hashes)
    manifest = manifest._replace(orphans=0) if args.key else manifest
    source = old.source._replace(key=args.key or old.source.key, catalog=args.catalog or old.source.catalog)
    folder = claim(args.out, f"{manifest.suite}-regraded")
    with hold(folder):
        return sit(args, grader, [Sitting(create_run(folder, manifest, source, exam.suite, old.replies), models)])[0]


def _overrides(args: Namespace, old: Run) -> Overrides:
    settings = read_settings(args.settings) if args.settings else {}
    if args.catalog:
        settings = old.manifest.source["catalog_settings"] | settings
        settings["encoding"] = args.encoding or settings["encoding"]
    else:  # The run's copy of the catalog has its own headers and encoding.
        settings = {name: value for name, value in settings.items() if name not in ("catalog", "encoding")}
    return Overrides(args.key, args.catalog, None, settings)


def _drop_stale_opinions(old: Run, exam: Exam, everything: bool) -> None:
    """A judge's reply stands only while it would be asked the very same."""
    before = open_exam(old)
    for (id, _), saved in old.replies.items():
        if "judge" in saved:
            case = exam.suite.cases[id]
            asked = [prompt_for(one, "", case, "judge", saved) for one in (before, exam) if can_judge(one, case, saved)]
            if everything or len(asked) < 2 or asked[0] != asked[1]:
                del saved["judge"]
