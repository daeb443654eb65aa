"""Ruling on the queue at a terminal. Each ruling is saved as it is approved, so stopping loses nothing."""

from itertools import product

from harness.cli import console
from harness.cli.keyboard import ask, choose, confirm
from harness.grading.exam import Exam
from harness.records import OWNERS, InputError
from harness.reports import review as report
from harness.reports.document import Heading
from harness.reports.wording import say
from harness.review import rulings
from harness.review.approval import Approval, Change, ChangePreview
from harness.review.evidence import RunEvidence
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
        who = "to_go_settled" if dispute.settled else "to_go_open"
        console.say("")
        console.show([Heading(say(who, count=len(left))), report.card(evidence.exam, dispute)])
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
            console.warn("\n".join(say("was_refused", problem=problem) for problem in error.args))
    return made


def _choose(evidence: RunEvidence, dispute: Dispute) -> str:
    disputed = dispute.finding.certainty is not None
    choices = {
        "k": dispute.fix and ("choice_fix" if disputed else "choice_keep"),
        "t": "choice_type",
        "m": disputed and dispute.id in evidence.exam.entries and "choice_model",
        "g": evidence.current(dispute.id) and "choice_grader",
        "s": "choice_skip",
        "q": "choice_quit",
    }
    open_to = {key: say(str(topic)) for key, topic in choices.items() if topic}
    return choose("  ".join(f"[{key}] {text}" for key, text in open_to.items()), "".join(open_to))


def _rule(evidence: RunEvidence, dispute: Dispute, key: str, signed: Approval) -> Exam | None:
    """The exam as it then is, if the person went through with it."""
    change = _change(evidence, dispute, key)
    # Where the person only agrees with a proof, that is the reason. Its own wording would quote the customer.
    agrees = dispute.settled and key == ("k" if dispute.fix else "g")
    signed = Approval(
        signed.by or ask(say("ask_name")),
        signed.reason or (f"proven: {dispute.finding.kind}" if agrees else ask(say("ask_reason"))),
        signed.source or ("the evidence shown in review" if agrees else ask(say("ask_source"))),
        overrule=True,  # asked below, in so many words
    )
    preview = ChangePreview(evidence.exam, [change], signed)
    console.say("")
    console.show(report.dry_run(preview, evidence))
    if not confirm(say("ask_overrule" if preview.needs_overruling else "ask_apply")):
        return None
    changed = preview.apply()
    console.tell("recorded")
    return changed


def _change(evidence: RunEvidence, dispute: Dispute, key: str) -> Change:
    if key == "m":
        return rulings.model_wrong(evidence, dispute.id)
    if key == "g":
        return rulings.grader_wrong(evidence, dispute.id)
    case = evidence.exam.suite.cases[dispute.id]
    answer = ask(say("ask_answer", example=rulings.example(evidence.exam, case))) if key == "t" else None
    return rulings.key_wrong(evidence, dispute.id, dispute.fix, answer)
