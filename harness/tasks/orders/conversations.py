"""How the rule-based reader takes a conversation: as one message, of all that the customer said.

It cannot tell how much of an earlier message or of an open order is to go, so it confirms only plain additions.
"""

from harness.catalog.items import Catalog
from harness.reader.index import index_of
from harness.reader.mentions import Message
from harness.records import Case

REVISING = frozenset(("correction", "negation", "cancel", "change", "total", "hedge"))
UNSETTLING = REVISING | {"reference", "pointer", "unknown", "remark"}


def as_one_message(case: Case) -> Case:
    return case._replace(input=case.said) if case.turns else case


def is_revised(catalog: Catalog, case: Case) -> bool:
    """Whether a later message may take back part of an earlier one. The reader cannot tell which part."""
    if not case.turns:
        return False
    said = [turn["text"] for turn in case.turns if turn["role"] == "customer"]
    later = "\n".join([*said, case.input][1:])
    return bool(later) and not REVISING.isdisjoint(index_of(catalog).read(later, case.aliases).cues)


def leaves_the_open_order(case: Case, message: Message) -> bool:
    """Whether the message only asks something, or plainly names goods that the open order lacks."""
    if "inquiry" in message.cues and "order" not in message.cues:
        return REVISING.isdisjoint(message.cues)
    if not UNSETTLING.isdisjoint(message.cues) or any(token.text in ("instead", "off") for token in message.tokens):
        return False
    open_skus = {line["sku"] for line in case.open_order or ()}
    return all(open_skus.isdisjoint(mention.match.fit) for mention in message.mentions)
