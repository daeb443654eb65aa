"""Ruling on the queue at a terminal. Each ruling is saved as it is approved, so stopping loses nothing."""

from itertools import product

from harness.cli import console
from harness.cli.keyboard import ask, choose, confirm
from harness.grading.exam import Exam
from harness.records import OWNERS, InputError
from harness.reports import review as report
from harness.reports.document import Heading
from harness.review import rulings
from harness.review.evidence import RunEvidence
from harness.review.gate import Approval, Change, ChangePreview
from harness.review.queue import Dispute, queue, unaccepted_replies


def review_interactively(evidence: RunEvidence, waiting: list[Dispute], signed: Approval) -> bool:
    """Whether any ruling was made."""
    # Last comes first, so that a dispute is taken off, dropped or replaced without going over the others.
    left = {(one.id, one.finding.owner): one for one in reversed(waiting)}
    heard, made = set(), False
    while left:
        name = next(reversed(left))
        dispute = left[name]
        heard.add(name)
        who = "the evidence settles this one" if dispute.settled else "only you can settle this one"
        console.say("")
        console.show([Heading(f"{len(left):,} to go; {who}"), report.card(evidence.exam, dispute)])
        if (key := _choose(evidence, dispute)) == "q":
            break
        try:
            if key == "s":
                del left[name]
            elif changed := _rule(evidence, dispute, key, signed):
                made, ids = True, evidence.move_on(changed, dispute.id)
                # One ruling can settle or raise another dispute, such as its twin's.
                now = {
                    (one.id, one.finding.owner): one for one in queue(evidence, ids) + unaccepted_replies(evidence, ids)
                }
                for other in product(ids, OWNERS):
                    if other in now and other not in heard:
                        left[other] = now[other]
                    else:
                        left.pop(other, None)
        except InputError as error:
            console.warn("\n".join(f"refused: {problem}" for problem in error.args))
    return made


def _choose(evidence: RunEvidence, dispute: Dispute) -> str:
    disputed = dispute.finding.certainty is not None
    choices = {
        "k": dispute.fix and ("key is wrong: take the fix" if disputed else "keep it as accepted"),
        "t": "type the right answer",
        "m": disputed and dispute.id in evidence.exam.entries and "model is wrong (key and grade stand)",
        "g": evidence.current(dispute.id) and "grader is wrong",
        "s": "skip",
        "q": "quit",
    }
    open_to = {key: text for key, text in choices.items() if text}
    return choose("  ".join(f"[{key}] {text}" for key, text in open_to.items()), "".join(open_to))


def _rule(evidence: RunEvidence, dispute: Dispute, key: str, signed: Approval) -> Exam | None:
    """The exam as it then is, if the person went through with it."""
    change = _change(evidence, dispute, key)
    # Where the person only agrees with a proof, that is the reason. Its own wording would quote the customer.
    agrees = dispute.settled and key == ("k" if dispute.fix else "g")
    signed = Approval(
        signed.by or ask("Your name"),
        signed.reason or (f"proven: {dispute.finding.kind}" if agrees else ask("Reason")),
        signed.source or ("the evidence shown in review" if agrees else ask("Source (how you know)")),
        overrule=True,  # asked below, in so many words
    )
    preview = ChangePreview(evidence.exam, [change], signed)
    console.say("")
    console.show(report.dry_run(preview, evidence))
    if not confirm("The audit proves this entry wrong. Overrule it?" if preview.needs_overruling else "Apply?"):
        return None
    changed = preview.apply()
    console.say("Recorded.")
    return changed


def _change(evidence: RunEvidence, dispute: Dispute, key: str) -> Change:
    if key == "m":
        return rulings.model_wrong(evidence, dispute.id)
    if key == "g":
        return rulings.grader_wrong(evidence, dispute.id)
    case = evidence.exam.suite.cases[dispute.id]
    answer = ask(f"The right answer, {rulings.example(evidence.exam, case)}") if key == "t" else None
    return rulings.key_wrong(evidence, dispute.id, dispute.fix, answer)
