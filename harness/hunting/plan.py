"""What decides a hunt's search, besides the catalog and the replies. Its folder keeps this, for a resume."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.files import dumps, read_text, write_text
from harness.records import InputError
from harness.store.folder import HUNT_PLAN


class HuntPlan(NamedTuple):
    seed: int
    calls: int
    tested: Sequence[str]  # the SKUs that the suite's own key names
    skipped: Sequence[str]  # the hazards that the model cannot be told, or cannot answer
    pairs: Sequence[tuple[str, str]] = ()  # each SKU with each option that the key gives it

    def save(self, folder: Path) -> None:
        write_text(folder / HUNT_PLAN, [dumps(self._asdict()), "\n"])


def read_plan(folder: Path) -> HuntPlan:
    path = folder / HUNT_PLAN
    if not path.is_file():
        raise InputError(f"{folder}: not the folder of a hunt; finish a run with `harness run --resume`")
    try:
        seed, calls, tested, skipped, pairs = HuntPlan(**json.loads(read_text(path)))
        pairs = [(str(sku), str(option)) for sku, option in pairs]
        return HuntPlan(int(seed), int(calls), list(map(str, tested)), list(map(str, skipped)), pairs)
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: damaged ({error}); restore it, or start a new hunt") from None
