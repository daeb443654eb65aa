from harness.records import Case
from harness.reports.wording import word
from harness.tasks.orders.coverage import untested
from harness.tasks.orders.entry import parse_entry

from support import CATALOG as SMALL_CATALOG
from support import harness, write_suite
from trade import CATALOG, lines


def test_check_names_every_gap(tmp_path):
    key = [{"id": "a", "intent": "order", "lines": lines("KNIFE 2")}]
    done = harness(
        "check", "--cases", write_suite(tmp_path, [{"id": "a", "input": "2 box cutters"}], key, SMALL_CATALOG)
    )
    said = " ".join(done.stdout.split())
    for gap in ("TAPE-48, TAPE-60", "No non-orders", "No self-correction", "right answer is to ask"):
        assert gap in said
    assert done.returncode == 0


def test_a_gap_closes_when_a_case_covers_it():
    rows = {
        "노끈 5롤 아니 3롤": ("order", "ROPE 3"),
        "one of everything": ("order", "?" + ",".join(CATALOG.items)),
        "how much?": ("inquiry", ""),
        "change it": ("change", ""),
    }
    cases = {message: Case(message, message) for message in rows}
    entries = {id: parse_entry({"intent": intent, "lines": lines(key)}) for id, (intent, key) in rows.items()}
    assert list(map(word, untested(CATALOG, cases, entries))) == [
        "No case with the intent cancel: add one that names a product."
    ]
