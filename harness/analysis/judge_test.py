"""The judge's own exam: the planted faults and controls that the grader gets."""

from collections.abc import Callable, Sequence

from harness.analysis.selftest import SelfTest, probes, sample
from harness.models.base import Request
from harness.records import Reply
from harness.tasks.exam import Exam

SAMPLE_SIZE = 4  # cases of each sort; every probe is a call


def examine_judge(exam: Exam, ask: Callable[[Sequence[Request]], list[Reply]]) -> tuple[SelfTest, int]:
    """Its marks, and how many probes it left unchecked."""
    task, planted = exam.task, list(probes(exam, sample(exam, SAMPLE_SIZE)))
    replies = ask(
        [Request(case, 1, "judge", task.judge_prompt(case, key, probe.reply)) for case, key, probe in planted]
    )
    test, unchecked = SelfTest(), 0
    for (case, _, probe), reply in zip(planted, replies, strict=True):
        opinion = task.judge_opinion(case, probe.reply, reply.text, ()) if reply.finish == "stop" else None
        if opinion is None:
            unchecked += 1
            if probe.severity:  # Silence is no catch; nor does it pass a control.
                test.record(case, probe, "the judge gave no readable answer")
        else:
            right = bool(opinion.severity) == bool(probe.severity)
            test.record(case, probe, None if right else f"the judge said {opinion.severity or 'clean'}")
    return test, unchecked
