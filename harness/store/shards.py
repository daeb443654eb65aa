"""Joining the shards of one run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.records import InputError
from harness.store.folder import Run
from harness.store.journal import Replies
from harness.store.manifest import Plan


def join(shards: Sequence[Run]) -> Replies:
    """All their replies. Raises InputError for a missing, repeated or foreign shard."""
    if problems := list(_problems(shards)):
        raise InputError(*problems)
    return {attempt: saved for shard in shards for attempt, saved in shard.replies.items()}


def _problems(shards: Sequence[Run]) -> Iterator[str]:
    first, total = shards[0], 0
    seen: dict[int, Path] = {}
    for run in shards:
        if not (shard := run.manifest.plan.shard):
            yield f"{run.folder}: not a shard; only runs made with --shard can be merged"
        elif differences := list(_differences(first, run)):
            yield f"{run.folder}: a shard of another run than {first.folder} (other {', '.join(differences)})"
        elif shard[0] in seen:
            yield f"{run.folder}: shard {shard[0]}/{shard[1]} is repeated; {seen[shard[0]]} has it too"
        else:
            seen[shard[0]], total = run.folder, shard[1]
    for number in range(1, total + 1):
        if number not in seen:
            yield f"shard {number}/{total} is missing; name its folder too"


def _differences(one: Run, other: Run) -> Iterator[str]:
    ours, theirs = one.manifest, other.manifest
    if ours.plan.shard and theirs.plan.shard and ours.plan.shard[1] != theirs.plan.shard[1]:
        yield "number of shards"
    for name, a, b in zip(Plan._fields, ours.plan, theirs.plan, strict=True):
        if name != "shard" and a != b:
            yield name.replace("_", " ")
    for part in ours.hashes:
        if (ours.hashes[part], ours.asked[part]) != (theirs.hashes[part], theirs.asked[part]):
            yield part
