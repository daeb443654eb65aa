"""Ruling on the queue at a terminal. Each ruling is saved as it is approved, so stopping loses nothing."""

from harness.cli import console
from harness.cli.keyboard import ask, choose, confirm
from harness.records import InputError
from harness.reports import review as report
from harness.reports.document import Heading
from harness.reports.wording import in_english, say
from harness.review import rulings
from harness.review.evidence import RunEvidence
from harness.review.gate import Approval, Change, ChangePreview
from harness.review.queue import Dispute, queue, unaccepted_replies
from harness.tasks.form import form_of


def review_interactively(evidence: RunEvidence, waiting: list[Dispute], signed: Approval) -> bool:
    """Whether any ruling was made."""
    heard, made = set(), False
    while waiting:
        dispute, *rest = waiting
        heard.add((dispute.id, dispute.finding.owner))
        who = "to_go_settled" if dispute.settled else "to_go_open"
        console.say("")
        console.show([Heading(say(who, count=len(waiting))), report.card(evidence.exam, dispute)])
        if (key := _choose(evidence, dispute)) == "q":
            break
        try:
            if key == "s":
                waiting = rest
            elif _rule(evidence, dispute, key, signed):
                made = True  # One ruling can settle another dispute, such as its twin's.
                waiting = [
                    one
                    for one in queue(evidence) + unaccepted_replies(evidence)
                    if (one.id, one.finding.owner) not in heard
                ]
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


def _rule(evidence: RunEvidence, dispute: Dispute, key: str, signed: Approval) -> bool:
    """Whether the person went through with it."""
    change = _change(evidence, dispute, key)
    # Where the person only agrees with a proof, the proof is the reason.
    agrees = dispute.settled and key == ("k" if dispute.fix else "g")
    signed = Approval(
        signed.by or ask(say("ask_name")),
        signed.reason or (in_english(dispute.finding.facts) if agrees else ask(say("ask_reason"))),
        signed.source or ("the evidence shown in review" if agrees else ask(say("ask_source"))),
        overrule=True,  # asked below, in so many words
    )
    preview = ChangePreview(evidence.exam, [change], signed)
    console.say("")
    console.show(report.dry_run(preview, evidence))
    if not confirm(say("ask_overrule" if preview.needs_overruling else "ask_apply")):
        return False
    evidence.move_on(preview.apply())
    console.tell("recorded")
    return True


def _change(evidence: RunEvidence, dispute: Dispute, key: str) -> Change:
    if key == "m":
        return rulings.model_wrong(evidence, dispute.id)
    if key == "g":
        return rulings.grader_wrong(evidence, dispute.id)
    answer = ask(say("ask_answer", example=form_of(evidence.exam.task).example)) if key == "t" else None
    return rulings.key_wrong(evidence, dispute.id, dispute.fix, answer)
