"""How the rule-based reader takes a conversation: as one message, of all that the customer said."""

from harness.catalog.items import Catalog
from harness.reader.index import index_of
from harness.records import Case

REVISING = frozenset(("correction", "negation", "cancel", "change", "total", "hedge"))


def as_one_message(case: Case) -> Case:
    return case._replace(input=case.said) if case.turns else case


def is_revised(catalog: Catalog, case: Case) -> bool:
    """Whether a later message may take back part of an earlier one. The reader cannot tell which part."""
    said = [turn["text"] for turn in case.turns or () if turn["role"] == "customer"]
    later = "\n".join([*said, case.input][1:])
    return bool(later) and not REVISING.isdisjoint(index_of(catalog).read(later, case.aliases).cues)
