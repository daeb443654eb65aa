import pytest

from harness.records import Case
from harness.tasks.orders.baseline import read_order

from support import ROOT, Run
from trade import ALIASES, CATALOG, brief


def read(message):
    return read_order(CATALOG, Case("x", message, aliases=ALIASES))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Hi, could I get two lattes and a chai latte?", "LAT 2; CHAI 1"),
        ("1. 노끈 2롤\n2. 택배박스 250 100장", "ROPE 2; B250 2"),
        ("노끈 5롤 / 아니 3롤이요~", "ROPE 3"),
        ("노끈 2롤, 뽁뽁이 10롤 주세요. 아 노끈은 2롤 말고 7롤이요", "AIR50 10; ROPE 7"),
        ("3 boxes of 48mm clear tape. Sorry, I meant the 60mm", "T60 3"),
        ("에어캡 30이랑 50 각각 2롤씩", "AIR30 2; AIR50 2"),
        ("2 boxes of house tape", "T48 2"),
        ("2 boxes of house tape in 60mm", "T60 2"),
        ("box cutter*2", "CUT 2"),
        ("Can you send 2 cans of cola", "COLA-1 2"),
        ("clear tape 2 boxes", "?T48,T60"),
        ("택배박스 250 5", "?B250"),
        ("택배박스 250 5개", "?B250"),
        ("택배박스 250 120장", "?B250"),
        ("노끈 주세요", "?ROPE"),
        ("노끈 두세 롤", "?ROPE"),
        ("노끈 2~3롤", "?ROPE"),
        ("노끈 3롤씩 두 지점에 보내주세요", "?ROPE"),
        ("latte 3잔인데 하나는 chai로요", "?CHAI,LAT; ?CHAI"),
        ("2 utility knife blades", "?CUT"),
        ("Please send another 3 lattes", "?LAT"),
        ("5 lattes... hmm 3 will do", "?LAT; ?"),
        ("물만두 350g 2박스", "?D1"),
        ("지난번이랑 똑같이 보내주세요", "?"),
        ("Please send 2 staplers", "?"),
        ("Please make it 5 lattes instead of 3", "?LAT"),
        ("노끈 5롤은 너무 많고 3롤만 주세요", "?ROPE; ?"),
        ("노끈 5롤 주문하려다가 말았어요", "?ROPE"),
        ("Please send 4 box cutters, PO no. 7731", "CUT 4"),
        ("Please send 4 box cutters for 3 shops", "?CUT"),
        ("Please send 5 box cutters, minus one", "?CUT; ?"),
        ("[오전 9:16] 노끈 주세요", "?ROPE"),
        ("Please send 6 box cutters, actually can you deliver at 8", "?CUT"),
        ("Did you send 5 lattes?", "?LAT"),
    ],
)
def test_confirms_what_is_settled_and_asks_the_rest(message, expected):
    assert brief(read(message).to_json()) == expected


@pytest.mark.parametrize(
    ("message", "intent"),
    [
        ("노끈 10롤 얼마예요?", "inquiry"),
        ("Do you have 2 box cutters in stock?", "inquiry"),
        ("어제 주문한 노끈 2롤 취소해주세요", "cancel"),
        ("I don't need the 3 lattes", "cancel"),
        ("노끈 2롤 추가해주세요", "change"),
        ("Add 2 box cutters to my order", "change"),
        ("Actually, make it 3", "change"),
        ("노끈 2롤 잘 받았습니다", "other"),
        ("Thanks for the 3 lattes", "other"),
        ("", "other"),
    ],
)
def test_naming_a_product_is_not_ordering_it(message, intent):
    assert read(message).to_json() == {"intent": intent, "lines": []}


def test_an_order_beside_a_question_is_both():
    order = read("Please send 2 box cutters. How much is rock salt?")
    assert (order.intents, brief(order.to_json())) == (("order", "inquiry"), "CUT 2")


@pytest.mark.parametrize("name", ["bicycle", "clinic", "garden", "hardware", "kitchen", "stationery"])
def test_passes_exams_in_other_trades(name, tmp_path):
    suite = ROOT / f"tests/data/trades/cases/{name}.jsonl"
    run = Run(suite, "--model", "baseline", "--min-settled", 75, out=tmp_path / "run")
    assert run.code == 0, run.output
