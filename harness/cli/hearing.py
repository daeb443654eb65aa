"""Ruling on the queue at a terminal. Each ruling is saved as it is approved, so stopping loses nothing."""

from harness.cli import console
from harness.cli.keyboard import ask, choose, confirm
from harness.records import InputError
from harness.reports import review as report
from harness.reports.document import Heading
from harness.review import rulings
from harness.review.docket import Docket
from harness.review.gate import Change, Trial, Warrant
from harness.review.queue import Dispute, offers, queue


def hear(docket: Docket, waiting: list[Dispute], warrant: Warrant) -> bool:
    """Whether any ruling was made."""
    heard, made = set(), False
    while waiting:
        dispute, *rest = waiting
        heard.add((dispute.id, dispute.finding.owner))
        who = "the evidence settles this one" if dispute.settled else "only you can settle this one"
        console.say("")
        console.show([Heading(f"{len(waiting):,} to go; {who}"), report.card(docket.exam, dispute)])
        if (key := _choose(docket, dispute)) == "q":
            break
        try:
            if key == "s":
                waiting = rest
            elif _rule(docket, dispute, key, warrant):
                made = True  # One ruling can settle another dispute, such as its twin's.
                waiting = [one for one in queue(docket) + offers(docket) if (one.id, one.finding.owner) not in heard]
        except InputError as error:
            console.warn("\n".join(f"refused: {problem}" for problem in error.args))
    return made


def _choose(docket: Docket, dispute: Dispute) -> str:
    disputed = dispute.finding.certainty is not None
    choices = {
        "k": dispute.fix and ("key is wrong: take the fix" if disputed else "keep it as accepted"),
        "t": "type the right answer",
        "m": disputed and dispute.id in docket.exam.entries and "model is wrong (key and grade stand)",
        "g": docket.current(dispute.id) and "grader is wrong",
        "s": "skip",
        "q": "quit",
    }
    open_to = {key: text for key, text in choices.items() if text}
    return choose("  ".join(f"[{key}] {text}" for key, text in open_to.items()), "".join(open_to))


def _rule(docket: Docket, dispute: Dispute, key: str, warrant: Warrant) -> bool:
    """Whether the person went through with it."""
    change = _change(docket, dispute, key)
    # Where the person only agrees with a proof, the proof is the reason.
    agrees = dispute.settled and key == ("k" if dispute.fix else "g")
    warrant = Warrant(
        warrant.by or ask("Your name"),
        warrant.reason or (dispute.finding.detail if agrees else ask("Reason")),
        warrant.source or ("the evidence shown in review" if agrees else ask("Source (how you know)")),
        overrule=True,  # asked below, in so many words
    )
    trial = Trial(docket.exam, [change], warrant)
    console.say("")
    console.show(report.dry_run(trial, docket))
    if not confirm("The audit proves this entry wrong. Overrule it?" if trial.needs_overruling else "Apply?"):
        return False
    docket.exam = trial.apply()
    console.say("Recorded.")
    return True


def _change(docket: Docket, dispute: Dispute, key: str) -> Change:
    if key == "m":
        return rulings.model_wrong(docket, dispute.id)
    if key == "g":
        return rulings.grader_wrong(docket, dispute.id)
    answer = ask(f"The right answer, {docket.exam.task.form().example}") if key == "t" else None
    return rulings.key_wrong(docket, dispute.id, dispute.fix, answer)
