"""A proof is never false. The oracle here is the meaning that a message was written from, never a reader."""

import random
import re
from pathlib import Path

import pytest

from harness.catalog.load import load_catalog
from harness.grading.exam import Exam
from harness.grading.key_audit import KeyAudit
from harness.records import Case
from harness.tasks.orders.audit import audit
from harness.tasks.orders.entry import parse_entry

from support import ROOT, harness, write_suite
from trade import lines

SHOP = """sku,name,unit,pack,size,origin
RYE,Rye flour,bag,,10kg,
BREAD,Bread flour,bag,,25kg,
BREAD-10,Bread flour 10kg,bag,,,
CHOC-54,Dark chocolate,bag,,54%,
CHOC-70,Dark chocolate,bag,,70%,
LATTE-S,Latte,cup,,small,
LATTE-L,Latte,cup,,large,
SUGAR,Sugar,piece,,,
TRV,TRV,each,,,
SOCKET,Double socket,each,,,chrome
PIZZA-S,Pizza,,,small,
PIZZA-L,Pizza,,,large,
WRAP,Wrap,,,,
JUICE,Apple juice,,,,
SALSA,Salsa,,,,
EGGS,Eggs,tray,30 eggs,,
BAND,밴딩끈,롤,,,
KNIFE,커터칼,개,,,
KIMCHI-K,김치,박스,,,국내산
KIMCHI-C,김치,박스,,,중국산
BAG-S,종이쇼핑백,박스,,소,
BAG-M,종이쇼핑백,박스,,중,
CARTON,택배박스,박스,50매,250x200,
LATTE-I,Iced latte,cup,,large,
GLOVES,Gloves,box,,,
COKE-C,Coke Can,,,,
COKE-B,Coke Bottle,,,,
BURGER,Hamburger,,,,
VEGGIE,Veggie burger,,,,
WINGS-6,Wings 6 pc,,,,
WINGS-12,Wings 12 pc,,,,
CHEESE-3,Three cheese bake,,,,
CHEESE,Cheese bake,,,,
CARD,Gift card,,,,
SET,김밥세트,,,,
ROLL,김밥,,,,
MATCHA,녹차라떼,잔,,,
"""
RIGHT = [
    ("4 bags of rye flour, PO no. 7731", "RYE 4"),
    ("large latte, two sugars", "LATTE-L 1"),
    ("5 bags of rye flour, minus one", "RYE 4"),
    ("3 bags of rye flour for Monday and the same for Thursday", "RYE 6"),
    ("본점이랑 분점에 밴딩끈 2롤씩 보내주세요", "BAND 4"),
    ("4 bags of rye flour. Actually we have 2 left", "RYE 4"),
    ("6 TRVs please, actually can you deliver at 8", "TRV 6"),
    ("[오전 9:16] 커터칼 주세요", "?KNIFE"),
    ("10no. chrome double sockets at £8.40 each", "SOCKET 10"),
    ("김치 국산으로 두박스", "KIMCHI-K 2"),
    ("one bag of each dark chocolate", "CHOC-54 1; CHOC-70 1"),
    ("종이쇼핑백 2박스 주세요. 중으로요", "BAG-M 2"),
    ("one small pizza one large pizza and one large pizza with tuna", "PIZZA-S 1; PIZZA-L 2"),
    ("a wrap with an apple juice and salsa", "WRAP 1; JUICE 1"),
    ("5 bags of bread flour", "?BREAD,BREAD-10"),
    ("5 bags of bread flour", "BREAD 5"),
    ("2 small lattes and 3 large", "LATTE-S 2; LATTE-L 3"),
    ("2 large pizzas and a latte", "PIZZA-L 2; LATTE-L 1"),
    ("2 bags of rye flour\n3 bags of rye flour", "RYE 3"),
    ("1.000 sugars", "SUGAR 1000"),
    ("60 eggs", "EGGS 2"),
    ("twenty five sugars", "SUGAR 25"),
    ("2-3 sugars", "SUGAR 2"),
    ("커터칼 2만 개", "KNIFE 20000"),
    ("2 large lattes, one iced", "LATTE-L 1; LATTE-I 1"),
    ("200 gloves", "GLOVES 2"),
    ("coke 2 cans", "COKE-C 2"),
    ("김밥 2세트", "SET 2"),
    ("2 burgers and a veggie burger please", "BURGER 2; VEGGIE 1"),
    ("네 김밥이요", "ROLL 1"),
    ("3 cheese bake", "CHEESE-3 1"),
    ("gift card 50", "CARD 1"),
    ("18 wings", "WINGS-6 1; WINGS-12 1"),
    ("1 wrap\n2 salsa\n3 sugar", "WRAP 1; SALSA 1; SUGAR 1"),
    ("밴딩끈 열두 롤", "BAND 12"),
]
GOODS = {  # how a customer names each, with its unit
    "en": {"RYE": "{} bags of rye flour", "CHOC-70": "{} bags of 70% dark chocolate", "LATTE-L": "{} large lattes"},
    "ko": {"BAND": "밴딩끈 {}롤", "KIMCHI-C": "중국산 김치 {}박스", "CARTON": "택배박스 250 {}박스"},
}
FRAMES = {"en": ["{}", "Hi, please send {}. Thanks", "Can I get {}?"], "ko": ["{}", "안녕하세요 {} 보내주세요"]}
JOINERS = {"en": [" and ", ", ", "\n"], "ko": ["하고 ", ", ", " ", "\n"]}
# Each says more about the last line: the words, and what becomes of its quantity n, given another number m.
TWISTS = {
    "en": [
        (", minus {m}", lambda n, m: n - m),
        (" plus {m}", lambda n, m: n + m),
        (" and {m} more", lambda n, m: n + m),
        (", and {m}", lambda n, m: n + m),
        (" x {m}", lambda n, m: n * m),
        (" {m} times", lambda n, m: n * m),
        (" each for {m} shops", lambda n, m: n * m),
        (" for Monday and the same for Thursday", lambda n, m: 2 * n),
        (" and the same again", lambda n, m: 2 * n),
        (", twice", lambda n, m: 2 * n),
        (", double please", lambda n, m: 2 * n),
        (", no, {m}", lambda n, m: m),
        ("\n{m}", lambda n, m: m),
        ("\n*{m}", lambda n, m: m),
        ("\n{line}", lambda n, m: m),
        (" and {line}", lambda n, m: n + m),
        (", PO {m}", lambda n, m: n),
        (" at {m}", lambda n, m: n),
    ],
    "ko": [
        ("씩 {m}곳", lambda n, m: n * m),
        ("씩 본점이랑 분점에", lambda n, m: 2 * n),
        (" {m}세트", lambda n, m: n * m),
        (" x{m}", lambda n, m: n * m),
        (" 두 번", lambda n, m: 2 * n),
        (" 말고 {m}", lambda n, m: m),
        ("\n아 {m}이요", lambda n, m: m),
        ("\n{line}", lambda n, m: m),
        ("하고 {line}", lambda n, m: n + m),
        ("에서 {m} 빼고", lambda n, m: n - m),
        (" 반", lambda n, m: n + 0.5),
        (" {m}시까지", lambda n, m: n),
    ],
}


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.csv"
    path.write_text(SHOP, encoding="utf-8")
    return load_catalog(path, {}, None)


def is_proven(catalog, message, key):
    entry = parse_entry({"intent": "order", "lines": lines(key)})
    return any(finding.certainty == "proven" for finding in audit(catalog, Case("x", message), entry).findings)


def as_key(meaning):
    return "; ".join(f"{sku} {quantity}" for sku, quantity in meaning.items())


def written(rng, size):
    """A language, a meaning, and the words for it."""
    language = rng.choice(sorted(GOODS))
    meaning = {sku: rng.randint(6, 40) for sku in rng.sample(sorted(GOODS[language]), size)}
    words = rng.choice(JOINERS[language]).join(GOODS[language][sku].format(n) for sku, n in meaning.items())
    return language, meaning, words


@pytest.mark.parametrize(("message", "key"), RIGHT)
def test_a_right_entry_is_not_proven_wrong(catalog, message, key):
    assert not is_proven(catalog, message, key)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/data/trades/cases").iterdir()), ids=lambda path: path.stem)
def test_no_right_entry_in_any_trade_is_proven_wrong(path):
    exam = Exam.load(path)
    audited = KeyAudit(exam)
    assert [case.input for case in exam.cases if audited.proof(case.id)] == []


def test_no_proof_survives_against_the_true_meaning(catalog):
    rng = random.Random(12)
    for _ in range(4000):
        language, meaning, words = written(rng, rng.randint(1, 3))
        last, other = list(meaning)[-1], rng.randint(2, 5)
        twist, effect = rng.choice([*TWISTS[language], ("", lambda n, m: n)])
        words += twist.format(m=other, line=GOODS[language][last].format(other))
        meaning[last] = effect(meaning[last], other)
        message = rng.choice(FRAMES[language]).format(words)
        assert not is_proven(catalog, message, as_key(meaning)), message


def test_a_wrong_amount_or_item_on_a_plain_order_is_proven(catalog):
    rng, proven = random.Random(13), []
    for _ in range(500):
        language, meaning, words = written(rng, 1)
        ((sku, quantity),) = meaning.items()
        wrong = rng.choice([{sku: quantity + 1}, {rng.choice(sorted(catalog.items.keys() - {sku})): quantity}])
        proven.append(is_proven(catalog, rng.choice(FRAMES[language]).format(words), as_key(wrong)))
    assert sum(proven) > 0.9 * len(proven)


def test_only_one_module_of_the_orders_task_can_prove_a_key_wrong():
    proving = re.compile(r'Finding\(\s*"key",[^\n]*"proven"')
    sources = Path(audit.__code__.co_filename).parent.glob("*.py")
    assert [path.name for path in sources if proving.search(path.read_text("utf-8"))] == ["proofs.py"]


def test_accept_proven_leaves_a_question_alone(tmp_path):
    key = [{"id": "q", "intent": "order", "lines": lines("LATTE-L 1")}]
    cases = write_suite(tmp_path, [{"id": "q", "input": "녹차라떼 사이즈 뭐가 있나요?"}], key, SHOP)
    before = (tmp_path / "answer_keys/exam.jsonl").read_bytes()
    done = harness("review", "--cases", cases, "--accept-proven", "--reason", "r", "--source", "s", "--yes")
    assert (done.returncode, (tmp_path / "answer_keys/exam.jsonl").read_bytes()) == (0, before)
