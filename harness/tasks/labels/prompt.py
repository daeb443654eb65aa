"""The default prompt. It names fields and declared labels, and never a value from the key."""

from harness.tasks.labels.scheme import Scheme
from harness.tasks.labels.target import Path, name_of

OPENING = "Answer the message below. A wrong answer is worse than none."
PLAIN = 'Reply with the answer alone, with no explanation. If you cannot tell, reply {"answer": null}.'
FIELDS = "Reply with one JSON object that has these fields. Give null for a field that you cannot tell."


def default_prompt(scheme: Scheme) -> str:
    if not scheme.fields:
        return f"{OPENING}\n{PLAIN}\n{_choices(scheme, ())}"
    sections = (
        f"\n### {name_of(path)}{' (list)' * (path in scheme.lists)}\n{_choices(scheme, path)}" for path in scheme.fields
    )
    return f"{OPENING}\n{FIELDS}\n{''.join(sections)}"


def _choices(scheme: Scheme, path: Path) -> str:
    labels = scheme.closed_set(path)
    lines = (f"- {label}: {text}\n" if text else f"- {label}\n" for label, text in labels.items())
    return f"Choose from:\n{''.join(lines)}" if labels else ""
