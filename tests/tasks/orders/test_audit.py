"""The audit of an orders key: what it leaves alone, what it proves, and what it only suspects."""

import json
import random

import pytest
from benchmarks.audit_accuracy import measure, rates

from harness.catalog.language import vocabulary
from harness.records import Case
from harness.reports.wording import word
from harness.tasks.orders.audit import audit
from harness.tasks.orders.baseline import read_order
from harness.tasks.orders.entry import parse_entry

from support import ROOT, harness, write_suite
from trade import ALIASES, CATALOG, ROWS, brief, lines

RIGHT = [
    ("2 boxes of 48mm clear tape", "T48 2"),
    ("clear tape, 60, two boxes please", "T60 2"),
    ("2 boxes of clear tape. The 60mm please.", "T60 2"),
    ("100 rolls of claer tape 4.8 cm", "T48 2"),
    ("100 rolls of clear tape 48mm", "T48 100 rolls"),
    ("clear tape 2 boxes", "?T48,T60"),
    ("2 boxes of house tape", "T48 2"),
    ("2 boxes of house tape, 60mm", "T60 2"),
    ("a latte", "LAT 1"),
    ("an iced chai latte and two lattes", "CHAI 1; LAT 2"),
    ("two lattes, one with oat milk and one with soy", "LAT 1; LAT 1"),
    ("a latte with soy and another with oat", "LAT 2"),
    ("half a dozen box cutters", "CUT 6"),
    ("one hundred and twenty five utility knife", "CUT 125"),
    ("2 boxes of black L gloves", "GL-K 2"),
    ("3 boxes of x-large gloves", "GX-K 3"),
    ("300 medium nitrile gloves", "GM-B 3"),
    ("2 boxes of medium and 3 boxes of large blue gloves", "GM-B 2; GL-B 3"),
    ("2 boxes each of the 48mm and 60mm clear tape", "T48 2; T60 2"),
    ("1500 g rock salt", "SALT 1.5"),
    ('4 x 1-1/2" copper pipe', "PIPE-2 4"),
    ("2 cases of cola", "COLA-24 2"),
    ("GL-K x 4 boxes", "GL-K 4"),
    ("5 lattes. No, make it 3", "LAT 3"),
    ("the one I ordered last time", "?"),
    ("택배박스 250 5박스", "B250 5"),
    ("택배박스250을 이백오십 장 보내주세요", "B250 5"),
    ("택배박스 250 5개", "?B250"),
    ("250박스 100장", "B250 2"),
    ("250 5", "?B250,M250"),
    ("텍배박스 300 세박스랑 노끈 열두 롤", "B300 3; ROPE 12"),
    ("택배박스 300 2박스, 250 5박스", "B300 2; B250 5"),
    ("택배박스 300 말고 250으로 5박스", "B250 5"),
    ("핑크색 봉투 2묶음", "M320 2"),
    ("아이스팩 15x20cm 2박스", "ICE-L 2"),
    ("뽁뽁이 3롤", "AIR50 3"),
    ("뽁뽁이 30cm 3롤", "AIR30 3"),
    ("늘 쓰는 끈으로 4롤", "ROPE 4"),
    ("저번에 샀던 노끈 4롤", "ROPE 4"),
    ("물만두 350g 2개", "D1 2"),
    ("[한빛]물만두350g*3 2개", "D3 2"),
    ("70012345 1대", "70012345 1"),
    ("3 x large black gloves", "GL-K 3"),
    ("one and a half kilos of rock salt", "SALT 1.5"),
    ("rock salt 2키로 반", "SALT 2.5"),
    ("2 lattes, ring 07700 900123 when outside", "LAT 2"),
    ("hair dye 7A x 2", "DYE-7A 2"),
    ("2 x 500 g rock salt", "SALT 1"),
    ("택배박스 250 백장", "B250 2"),
    ("2 lates", "LAT 2"),
    ("택배박스 250 50매x3", "B250 3"),
    ("rock salt 삼키로", "SALT 3"),
    ("택배박스 250 50매짜리 3개", "B250 3"),
    ("택배봉투 320 이천오백 장", "M320 25"),
    ("택배봉투 320 만이천 장", "M320 120"),
    ("2 lattes, 555-0123", "LAT 2"),
    ("2 boxes of house tape and 3 boxes of the 60mm", "T48 2; T60 3"),
    ("one 2 gang dimmer", "DIM-2 1"),
    ("a single socket and 2 switches", "SOCK-1 1; SWITCH 2"),
    ("rock salt 500g 세 봉지", "SALT 1.5"),
    ("택배봉투 320 1만 장", "M320 100"),
    ("에어캡 30cm, 50cm 두 롤씩", "AIR30 2; AIR50 2"),
    ("에어캡 30, 50 두 롤씩", "AIR30 2; AIR50 2"),
    ("2 lattes for me and 3 for the team", "LAT 5"),
    ("2 boxes of house tape but the 60mm", "T60 2"),
    ("대파김치 국내산 9개하고 포기김치 3개", "K1 9; ?K2,K3"),
    ("노끈 백스무 롤", "ROPE 120"),
    ("노끈 백열다섯롤", "ROPE 115"),
    ("노끈 예순다섯 롤", "ROPE 65"),
    ("Please send 2 lattes to replace the cold ones", "LAT 2"),
    ("2 off-white tea pots", "POT 2"),
    ("9 duvets, 13 tog", "DUV-13 9"),
]
PROVEN = [  # message, key, kind, the fix that the proof settles
    ("clear tape 2 boxes", "T48 2", "ambiguous_item", "?T48,T60"),
    ("Hi, could we get 2 boxes of tape? Thanks", "T60 2", "ambiguous_item", None),
    ("250 5", "B250 5", "ambiguous_item", "?B250,M250"),
    ("노끈 2롤하고 에어캡을 3롤 주세요", "ROPE 2; AIR30 3", "ambiguous_item", "ROPE 2; ?AIR30,AIR50"),
    ("3 boxes of the one I ordered last time", "T48 3", "bare_reference", "?"),
    ("지난번 거 2박스요", "B250 2", "bare_reference", "?"),
    ("2 boxes of 60mm clear tape", "T48 2", "contradicted_item", "T60 2"),
    ("200 rolls of 60mm clear tape", "T48 4", "contradicted_item", "T60 5"),
    ("a latte", "CHAI 1", "contradicted_item", "LAT 1"),
    ("a chai latte", "LAT 1", "contradicted_item", "CHAI 1"),
    ("택배박스 250 5박스", "B300 5", "contradicted_item", "B250 5"),
    ("one latte", "LAT 1; CUT 1", "contradicted_item", "LAT 1"),
    ("three lattes", "LAT 4", "contradicted_quantity", "LAT 3"),
    ("부직포 3마", "WEB 1.5", "contradicted_quantity", "WEB 3"),
    ("택배박스 250 100장", "B250 100", "contradicted_quantity", "B250 2"),
    ("노끈 다섯 롤 부탁드립니다", "ROPE 6", "contradicted_quantity", "ROPE 5"),
    ("노끈 5롤", "ROPE 5 kg", "contradicted_unit", "ROPE 5"),
    ("two lattes", "LATTE-OLD 2", "unknown_sku", "LAT 2"),
    ("clear tape, 2 boxes", "?T48,T60,T72", "unknown_sku", "?T48,T60"),
    ("two muffins", "MUFFIN 2", "unknown_sku", None),
    ("two lattes for Rob", "LATTE-OLD 2", "unknown_sku", None),
    ("two lattes?", "LAT 3", "contradicted_quantity", None),
    ("300 medium gloves", "GM-B 7", "contradicted_quantity", None),
]
SUSPECTED = [  # message, key, kind, the proposed fix
    ("2 boxes of fat clear tape", "T60 2", "ambiguous_item", "?T48,T60"),
    ("2 boxes of the clear tape from last time", "T48 2", "ambiguous_item", "?T48,T60"),
    ("에어캡 3롤 주세요. 광폭이요", "AIR50 3", "ambiguous_item", "?AIR30,AIR50"),
    ("The ones we got in March, 2 boxes", "T48 2", "bare_reference", "?"),
    ("a latte with oat milk", "CUT 1", "contradicted_item", "LAT 1"),
    ("2 large red teapots", "POT 2", "ambiguous_item", "?POT,POT-W"),
    ("2 boxes of 72mm house tape", "T48 2", "contradicted_item", "?T48"),
    ("a stanley blade", "CUT 1", "unsupported_item", "?"),
    ("300 medium gloves", "GM-B 300", "contradicted_quantity", "GM-B 3"),
    ("택배박스 250 120장", "B250 2", "contradicted_quantity", "?B250"),
    ("노끈 5롤 / 아니 3롤이요", "ROPE 8", "contradicted_quantity", "ROPE 3"),
    ("노끈 3롤 주세요\n아 7롤이요", "ROPE 3", "contradicted_quantity", "ROPE 7"),
    ("4 cases cola\n*5 cases", "COLA-24 4", "contradicted_quantity", "COLA-24 5"),
    ("커터칼 utility knife 강남점 10개 홍대점 5개 총 15개요", "CUT 10", "contradicted_quantity", "CUT 15"),
    ("노끈 2롤 010-2345-6789로 연락주세요", "ROPE 3", "contradicted_quantity", "ROPE 2"),
    ("latte please", "LAT 3", "contradicted_quantity", "?LAT"),
    ("노끈 2.5롤", "ROPE 2.5", "fraction_of_pack", "?ROPE"),
    ("2 boxes of large gloves", "?GL-B", "missing_candidate", "?GL-B,GL-K"),
    ("택배박스 250 5박스 주세요", "?B250", "needless_ask", "B250 5"),
    ("노끈 5롤 취소요", "ROPE 5", "doubtful_intent", ""),
    ("latte 두 잔 주문하면 얼마죠?", "LAT 2", "doubtful_intent", ""),
    ("Please cancel the 2 lattes", "LAT 2", "doubtful_intent", ""),
    ("a latte and 2 box cutters", "LAT 1", "omitted_line", "LAT 1; CUT 2"),
]


def audited(message, key, aliases=ALIASES):
    entry = {"intent": "order", "lines": lines(key)} if isinstance(key, str) else key
    return audit(CATALOG, Case("x", message, aliases=aliases), parse_entry(entry))


def quoting(message, key, text):
    return audited(message, {"intent": "order", "lines": [{**lines(key)[0], "text": text}]})


def verdicts(result):
    return [(finding.certainty, finding.kind) for finding in result.findings]


@pytest.mark.parametrize(("message", "key"), RIGHT)
def test_a_right_entry_raises_nothing(message, key):
    assert audited(message, key).findings == ()


@pytest.mark.parametrize(("message", "key", "kind", "fix"), PROVEN)
def test_one_mistake_is_one_proof_and_settles_a_fix_only_if_no_other_is_possible(message, key, kind, fix):
    result = audited(message, key, None)
    assert verdicts(result) == [("proven", kind)]
    assert (brief(result.fix) if result.settled else None) == fix
    assert fix is None or audited(message, result.fix, None).findings == ()


@pytest.mark.parametrize(("message", "key", "kind", "fix"), SUSPECTED)
def test_the_lenient_reader_only_suspects(message, key, kind, fix):
    result = audited(message, key)
    assert (verdicts(result), brief(result.fix), result.settled) == ([("suspected", kind)], fix, False)


def test_a_proof_names_the_rivals_and_what_would_decide():
    (finding,) = audited("clear tape 2 boxes", "T48 2", None).findings
    assert (finding.owner, finding.subject) == ("key", "T48")
    assert "T60" in word(finding.facts) and "the size would decide (48mm x 50m or 60mm x 50m)" in word(finding.facts)


def test_a_settled_fix_changes_only_what_is_proven():
    assert brief(audited("two chai lattes, 3 box cutters and 노끈 2롤", "?CHAI; CUT 4", None).fix) == "?CHAI; CUT 3"


def test_two_equal_lines_are_mended_as_one():
    assert brief(audited("5 box cutters for the back room", "CUT 2; CUT 2").fix) == "CUT 5"


def test_a_quotation_that_is_not_in_the_message_is_suspected():
    message = "Hello! Clear  tape 48mm, 2 boxes"
    assert quoting(message, "T48 2", "clear tape 48 mm 2 boxes").findings == ()
    invented = quoting(message, "T48 2", "tape 48mm, 12 boxes")
    assert verdicts(invented) == [("suspected", "misquoted_text")]
    assert invented.fix["lines"] == lines("T48 2")


def test_a_quotation_cannot_hide_the_rest_of_the_message():
    assert quoting("clear tape 2 boxes, the 60mm", "T60 2", "clear tape 2 boxes").findings == ()
    assert verdicts(quoting("노끈 5롤, 아니 3롤", "ROPE 5", "노끈 5롤")) == [("suspected", "contradicted_quantity")]


def test_check_reports_findings_and_exits_3_only_on_a_proof(tmp_path):
    for name, rows, aliases, code in (("proven", PROVEN, {}, 3), ("suspected", SUSPECTED, ALIASES, 0)):
        cases = [{"id": n, "input": row[0], "aliases": aliases} for n, row in enumerate(rows)]
        key = [{"id": n, "intent": "order", "lines": lines(row[1])} for n, row in enumerate(rows)]
        done = harness("check", "--json", "--cases", write_suite(tmp_path / name, cases, key, ROWS))
        found = {(int(f["id"]), f["kind"], f["certainty"]) for f in json.loads(done.stdout)["findings"]}
        assert found == {(n, row[2], name) for n, row in enumerate(rows)}
        assert done.returncode == code


@pytest.mark.parametrize("name", ["bicycle", "clinic", "garden", "hardware", "kitchen", "stationery"])
def test_planted_errors_are_found_and_few_right_lines_are_doubted(name):
    counts = measure(ROOT / f"tests/data/trades/cases/{name}.jsonl")
    _, flagged, _ = rates(counts, {kind for kind, _ in counts} - {"right"})
    _, doubted, disproved = rates(counts, ["right"])
    assert flagged >= 0.95 and doubted <= 0.08 and disproved == 0


def test_on_mangled_messages_neither_a_settled_fix_nor_the_baseline_is_proven_wrong():
    rng = random.Random(7)
    odd = ["0", "1/0", "½", "9" * 30, "２", "²", "İ", "(", '"', "\n", "\ud800", "×", "~3", "hundred " * 200]
    pools = [list(vocabulary()), [word for message, _ in RIGHT for word in message.split()], odd]
    for _ in range(2000):
        message, key = rng.choice(RIGHT + PROVEN)[:2]
        words = message.split()
        for _ in range(rng.randrange(4)):
            words.insert(rng.randint(0, len(words)), rng.choice(rng.choice(pools)))
        message = "".join(word + rng.choice(["", " ", " ", " ", " "]) for word in words)
        answer = read_order(CATALOG, Case("x", message)).to_json()
        result = audited(message, key, None)
        for entry in [answer, result.fix] if result.settled else [answer]:
            assert "proven" not in [finding.certainty for finding in audited(message, entry, None).findings], message
