"""Ruling on the queue at a terminal. Each ruling is saved as it is approved, so stopping loses nothing."""

from harness.cli import console
from harness.cli.keyboard import ask, choose, confirm
from harness.grading.exam import Exam
from harness.records import InputError
from harness.reports import review as report
from harness.reports.document import Heading
from harness.reports.wording import say
from harness.review import rulings
from harness.review.approval import Approval, Change, ChangePreview
from harness.review.evidence import RunEvidence
from harness.review.queue import Dispute, PendingDisputes


def review_interactively(evidence: RunEvidence, disputes: list[Dispute], given: Approval) -> bool:
    """Whether any ruling was made. The person is asked for what `given` lacks."""
    pending, has_ruled = PendingDisputes(evidence, disputes), False
    while pending:
        dispute = pending.first()
        heading = say("to_go_settled" if dispute.settled else "to_go_open", count=len(pending))
        console.say("")
        console.show([Heading(heading), report.card(evidence.exam, dispute)])
        if (key := _choose(evidence, dispute)) == "q":
            break
        try:
            if key == "s":
                pending.skip()
            elif changed := _rule(evidence, dispute, key, given):
                has_ruled = True
                pending.after_ruling(changed, dispute.id)
        except InputError as error:
            console.warn("\n".join(say("was_refused", problem=problem) for problem in error.args))
    return has_ruled


def _choose(evidence: RunEvidence, dispute: Dispute) -> str:
    is_disputed = dispute.finding.certainty is not None
    choices = {}
    if dispute.fix:
        choices["k"] = say("choice_fix" if is_disputed else "choice_keep")
    choices["t"] = say("choice_type")
    if is_disputed and dispute.id in evidence.exam.entries:
        choices["m"] = say("choice_model")
    if evidence.current_attempts(dispute.id):
        choices["g"] = say("choice_grader")
    choices |= {"s": say("choice_skip"), "q": say("choice_quit")}
    return choose("  ".join(f"[{key}] {text}" for key, text in choices.items()), "".join(choices))


def _rule(evidence: RunEvidence, dispute: Dispute, key: str, given: Approval) -> Exam | None:
    """The exam as it then is, if the person went through with it."""
    change = _change(evidence, dispute, key)
    # Where the person only agrees with a proof, that is the reason. Its own wording would quote the customer.
    agrees = dispute.settled and key == ("k" if dispute.fix else "g")
    approval = Approval(
        given.by or ask(say("ask_name")),
        given.reason or (f"proven: {dispute.finding.kind}" if agrees else ask(say("ask_reason"))),
        given.source or ("the evidence shown in review" if agrees else ask(say("ask_source"))),
        overrule=True,  # asked below, in so many words
    )
    preview = ChangePreview(evidence.exam, [change], approval)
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
