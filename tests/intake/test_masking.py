"""Masking. Every name, number and address here is made up."""

import csv
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from harness.intake.chats.read import read_chat
from harness.intake.masking.masker import Masker

from support import CATALOG, harness, write_jsonl, write_suite

ROOT = Path(__file__).parents[2]
NAMES = ["홍길동", "Jane Placeholder", "Rose", "대파", "김하나", "May Sample", "Name", "+44 7700 900123", "José Núñez"]
KEEP = ["Rose", "Rose water", "깐대파", "Rocky Road slice", "010-1111-2222", "12", "3", "Example", "Dr Rose tonic"]

PERSONAL = {
    "name": ["홍길동", "길동", "Jane Placeholder", "jane placeholder", "Jane", "Placeholder", "May Sample", "José"],
    "email": ["gildong@example.com", "jane.p+shop@mail.example.co.uk"],
    "phone": [
        *["010-0000-0000", "01000000000", "010 0000 0000", "010.0000.0000", "０１０－００００－００００"],
        *["02-000-0000", "031)000-0000", "+82 10-0000-0000", "+821000000000", "0505-000-0000"],
        *["07700 900123", "07700900123", "020 7946 0000", "(0113) 496 0000", "+44 (0)7700 900 123"],
        *["(202) 555-0123", "202-555-0123", "202.555.0123", "+1 (202) 555-0123", "+33 1 99 00 12 34"],
    ],
    "card": ["4111 1111 1111 1111", "4111111111111111", "1234-5678-9012-3456", "3782 822463 10005"],
    "account": ["GB00 TEST 0000 0000 0000 00"],
    "resident": ["900101-1000000", "900101-1******"],
    "address": [
        *["서울시 예시구 샘플로 12, 3층", "경기도 예시시 샘플구 견본로12번길 3-4 견본아파트 101동 1203호"],
        *["서울 예시구 샘플동 123-45", "충남 예시군 견본면 샘플리 산 12", "샘플동 12-3번지", "샘플로 12, 301호"],
        *["강남구 샘플대로 12 (견본동)", "견본빌라 가동 201호"],
        *["12 Example Street, Sampletown ZZ1 1ZZ", "Flat 2, 14b Old Sample Close, Sampletown, zz1 1zz", "ZZ1 1ZZ"],
        "100 N 5th Ave, Suite 200, Sample City, ZZ 00000",
    ],
}
LABELLED = {
    "My name is Will Smith": "My name is [name]",
    "My name is Mark Brown and 2 knives": "My name is [name] and 2 knives",
    "받는분 박영희 010-0000-0000": "받는분 [name] [phone]",
    "받는분 전화는 010-0000-0000": "받는분 전화는 [phone]",
    "ask @447700900777": "ask @[phone]",
    "wa.me/447700900124": "wa.me/[phone]",
    "IBAN gb00 test 0000 0000 0000 00": "IBAN [account]",
}
ORDERS = [
    *[
        "2 boxes",
        "20 bags",
        "100 rolls",
        "48mm 2박스",
        "300x250x200",
        "2*01000000000",
        "250 200 1500",
        "250-200-1500",
        "1,250,000원",
    ],
    *[
        "4000 5000 6000 7000",
        "£12.50",
        "5@3.50",
        "2025-03-04",
        "02.03.2025",
        "3 May",
        "Hi, may I have one",
        "Hi, rose please",
        "Hi, rose, 2 please",
        "10:30",
    ],
    *["PO 202-555-0123", "PO-010-0000-0000", "주문번호: 2025-0304-1234-5678", "order no. 4111111111111111"],
    *["8801234567890", "001-0001", "010-1111-2222", "2025-0304-001", "A4 5EA", "M8 2LB", "T8 5FT", "+2 more"],
    *["2 Rose", "rose water", "Dr Rose tonic", "대파 2단", "깐대파 1kg", "대파 씨 2봉", "하나 주세요", "하나만"],
    *["2 Rocky Road", "2 Hard Drive", "10 Soft Close hinges", "4 Quality Street tins", "3 bags on the way"],
    *["혹시 택배로 2 박스", "백열전구 세트로 2", "제주 감귤로 5", "라면 우동 3", "서울시 강남구 택배로 3박스"],
    *[
        "봉투로 10 3호",
        "국민 2025-03-04 100",
        "계좌 15000000원",
        "account 2025-03-04",
        "call 100-2000 pcs",
        "on account 12 24 36 48 72",
    ],
]


def mask(text):
    return Masker(NAMES, KEEP).mask(text)


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in PERSONAL.items() for text in texts])
def test_personal_data_is_masked_and_counted(kind, text):
    masker = Masker(NAMES, KEEP)
    assert masker.mask(f"3 eggs; {text} 20 boxes") == f"3 eggs; [{kind}] 20 boxes"
    assert masker.counts == {kind: 1}


@pytest.mark.parametrize("style", ["*", "**", "_", "~"])
def test_bold_and_italic_hide_nothing(style):
    pairs = [(kind, text) for kind, texts in PERSONAL.items() for text in texts]
    assert [text for kind, text in pairs if f"[{kind}]" not in mask(f"2 eggs {style}{text}{style}")] == []
    assert [text for _, text in pairs if re.search(r"\d|길동|Jane|@", mask(f"{style}{text}{style}"))] == []


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("저는홍길동인데요 길동이한테 길동님께", "저는[name]인데요 [name]이한테 [name]님께"),
        ("대파님 대파 2단이요", "[name]님 대파 2단이요"),
        ("하나 씨, 하나 더요?", "[name] 씨, 하나 더요?"),
        ("Hi Rose, 2 Rose water?", "Hi [name], 2 Rose water?"),
        ("Hi Rose water please", "Hi Rose water please"),
        ("thanks jane, Jane's order for Janet", "thanks [name], [name]'s order for Janet"),
        ("홍길동010-0000-0000으로", "[name][phone]으로"),
        ("010-0000-0000/010-0000-0001,010-0000-0002", "[phone]/[phone],[phone]"),
        ("Tel.2025550123 or call me on 555-0123", "Tel.[phone] or call me on [phone]"),
        ("신한 110-000-000000 30000원", "신한 [account] 30000원"),
        ("계좌번호는 1000000000001 2박스", "계좌번호는 [account] 2박스"),
        ("110-000-000000 (예시은행)", "[account] (예시은행)"),
        ("sort code 00-00-00, account no. 00000001", "sort code [account], account no. [account]"),
        ("주민번호 9001011000000", "주민번호 [resident]"),
        ("card: 1234 5678 9012 3456", "card: [card]"),
        ("주소: 샘플로 12로 3개", "주소: [address]로 3개"),
        ("서울시 예시구 샘플로 12 3호 박스 2개", "[address] 3호 박스 2개"),
        ("deliver to 12 example way, 3 rye", "deliver to [address], 3 rye"),
        ("2 rye for 12 Example Road please", "2 rye for [address] please"),
    ],
)
def test_the_setting_tells_what_a_value_is(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("받는 분: 김철수\n철수님께 2박스", "받는 분: [name]\n[name]님께 2박스"),
        ("My name is Dan Sample. 2 for Dan", "My name is [name]. 2 for [name]"),
        ("my name is Dan Two Rose water", "my name is [name] Two Rose water"),
        ("Name: Rose water\n상품 이름: 고구마", "Name: Rose water\n상품 이름: 고구마"),
    ],
)
def test_a_name_that_a_message_introduces_needs_no_sender(text, masked):
    assert Masker([], KEEP, [text]).mask(text) == masked


@pytest.mark.parametrize("text", ORDERS)
def test_orders_are_not_touched(text):
    assert mask(text) == text


@pytest.mark.parametrize("path", sorted((ROOT / "tests/data/chats").glob("*-*")), ids=lambda path: path.name)
def test_nothing_personal_survives_in_the_samples(path):
    chat = read_chat(path, ["가나포장" if "kakao" in path.name else "Example Supplies"], None)
    masker = Masker(chat.senders, [])
    text = "\n".join(masker.mask(message.text) for message in chat.messages)
    assert not re.search("길동|샘플|0000|Jane|Placeholder|900123|@|Street|ZZ", text)
    assert masker.counts == {"name": 1, "address": 1, "phone": 1, "email": 1}


def test_the_sample_suites_lose_only_personal_data_even_without_their_catalogs():
    paths = [
        *(ROOT / "tests/data/trades/cases").glob("*.jsonl"),
        ROOT / "cases/orders.jsonl",
        ROOT / "cases/bakery.jsonl",
    ]
    texts = [json.loads(line)["input"] for path in paths for line in path.read_text("utf-8").splitlines()]
    masker = Masker([], [], texts)
    assert len(texts) > 700
    changed = [(text, masked) for text in texts if (masked := masker.mask(text)) != text]
    assert len(changed) == 5
    for text, masked in changed:
        text = re.sub("Steve|Priya|Rob$", "[name]", text.replace("07700 900123", "[phone]"))
        assert re.sub("14 Mill Lane|14 Church St", "[address]", text) == masked


@pytest.mark.parametrize("path", sorted((ROOT / "tests/data/trades/catalogs").glob("*")), ids=lambda path: path.stem)
def test_senders_named_after_goods_do_no_damage(path):
    goods = [cell for row in csv.reader(path.read_text("utf-8").splitlines()) for cell in row if cell]
    masker = Masker([word for text in goods for word in text.split()], goods)
    assert [text for text in goods if masker.mask(f"2 {text} please") != f"2 {text} please"] == []


def test_a_large_catalog():
    skus = [f"010-{number // 1000:04}-{number % 1000:04}" for number in range(100_000)]
    assert Masker([], skus).mask("010-0099-0999, 010-0100-0000") == "010-0099-0999, [phone]"


@pytest.mark.parametrize("seed", range(20))
def test_among_orders_exactly_the_personal_data_goes(seed):
    rng = random.Random(seed)
    pairs = [(text, f"[{kind}]") for kind, texts in PERSONAL.items() for text in texts]
    pairs += [(text, text) for text in ORDERS]
    for _ in range(20):
        texts, expected = zip(*rng.choices(pairs, k=6), strict=True)
        gap = rng.choice(["\n", "; ", " / ", " and "])
        assert mask(gap.join(texts)) == gap.join(expected)


@pytest.mark.parametrize("seed", range(20))
def test_masking_is_idempotent_and_counts_what_it_did(seed):
    rng = random.Random(seed)
    pieces = [*ORDERS, *(text for texts in PERSONAL.values() for text in texts), "Name", "hi", "계좌", "님", "call"]
    for _ in range(40):
        text = "".join(piece + rng.choice(["", " ", "-", ".", ", "]) for piece in rng.choices(pieces, k=6))
        masker = Masker(NAMES, KEEP)
        masked = masker.mask(text)
        assert masker.mask(masked) == masked
        assert masker.counts == Counter(re.findall(r"\[([a-z]+)\]", masked))


@pytest.mark.parametrize(("text", "masked"), LABELLED.items())
def test_what_its_words_give_away_is_masked(text, masked):
    assert Masker([], KEEP, [text]).mask(text) == masked


def test_nested_and_numeric_fields_are_masked(tmp_path):
    case = {"input": "2 utility knives", "customer": {"name": "Jane Placeholder", "phone": 2025550123}, "table": 12}
    cases = write_suite(tmp_path, [{"id": "a", "input": "Hi"}], [{"id": "a", "intent": "other"}], CATALOG)
    harness("add", write_jsonl(tmp_path / "log.jsonl", [case]), "--cases", cases)
    (row,) = csv.DictReader((tmp_path / "log.proposed.csv").read_text("utf-8-sig").splitlines())
    assert json.loads(row["context"]) == {"customer": {"name": "[name]", "phone": "[phone]"}, "table": 12}


def test_a_reply_that_names_two_customers_goes_to_both(tmp_path):
    posts = ["Ann: 2 boxes of tape", "Bob: 3 knives", "Shop: Ann, 48 or 60? Bob, noted", "Ann: 48"]
    (tmp_path / "chat.txt").write_text("".join(f"13/03/2025, 09:0{n} - {post}\n" for n, post in enumerate(posts)))
    last = next(one for one in read_chat(tmp_path / "chat.txt", ["Shop"], None).messages if one.text == "48")
    assert [role for role, _ in last.turns] == ["customer", "shop"]


def test_an_option_that_is_free_text_stays_out_of_the_timeline(tmp_path):
    line = {"verdict": "confirm", "sku": "KNIFE", "quantity": 1, "options": ["engrave: Priya"]}
    key = [{"id": "a", "intent": "order", "lines": [line]}]
    cases = write_suite(tmp_path, [{"id": "a", "input": "A utility knife, engraved for Priya"}], key, CATALOG)
    done = harness("redact", "a", "--cases", cases, "--words", "Priya", "--reason", "a name", "--source", "s", "--yes")
    assert done.returncode == 0 and not any(b"Priya" in file.read_bytes() for file in tmp_path.glob("*/*"))


SIGNED = {
    "2 utility knives. Thanks, Steve": "2 utility knives. Thanks, [name]",
    "2 utility knives! Many thanks - Priya Quill": "2 utility knives! Many thanks - [name]",
    "Bubble wrap x2\n\nKind regards,\nZoë\n07700 900123": "Bubble wrap x2\n\nKind regards,\n[name]\n[phone]",
    "2 packs Graham crackers\nCheers Graham x": "2 packs Graham crackers\nCheers [name] x",
    "3 knives, will do. Thanks, Will": "3 knives, will do. Thanks, [name]",
    "테이프 2박스 부탁드립니다. 박영희 드림": "테이프 2박스 부탁드립니다. [name] 드림",
    "2 Stanley, Stanley x3, a box of Stanley. Thx Stanley": "2 Stanley, Stanley x3, a box of Stanley. Thx [name]",
}
NO_SIGNATURES = ["Bubble Wrap", "Tapes", "Two", "Dozen", "Large", "Friday", "Olga Knives", "Staples 3", "Staples?"]
UNSIGNED = [
    *(f"A knife. Thanks, {words}" for words in NO_SIGNATURES),
    *(f"A knife. Thanks{rest}" for rest in (" Again", " Guys!", "\nStaples\n3 please", ". Staples", "\nGluten Free")),
    *["No thanks, Earl Grey", "A tea. No, thanks, Venti", "a latte thanks, Takeaway", "Thanks, Cappucino"],
]


def proposed_messages(path, *arguments):
    cases = write_suite(path.parent, [{"id": "a", "input": "Hi"}], [{"id": "a", "intent": "other"}], CATALOG)
    harness("add", path, "--cases", cases, *arguments)
    with path.with_suffix(".proposed.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    return {row["message"] for row in rows}, rows


def test_a_sign_off_is_masked_but_never_an_item_or_an_amount(tmp_path):
    log = write_jsonl(tmp_path / "log.jsonl", [{"input": text} for text in [*SIGNED, *UNSIGNED]])
    assert proposed_messages(log)[0] == {*SIGNED.values(), *UNSIGNED}


@pytest.mark.parametrize(
    ("shop", "text", "masked"),
    [
        ("Sam Sample", "Hi Sam, Sam Sample said 2 knives", "Hi [name], Sam Sample said 2 knives"),
        ("Blue Moon", "1000 Blue Moon, Blue Moon 1000, 2 cold Blue Moon", None),
        ("한솔", "한솔 두 박스 주세요", None),
        ("Corner Coffee", "2 Corner Coffee beans, Corner Coffee x3", None),
        ("Tape World", "Hi, Tape. Hello Tape World!", "Hi, Tape. Hello [name]!"),
        ("Bubble Wrap", "Hi, Bubble Wrap. 2 rolls of Bubble Wrap", None),
        ("Two Sisters", "Hi, Two. Two knives", None),
        ("Orders", "2 knives, as in my other orders", None),
        ("가나포장", "가나포장 사장님 포장 테이프 2개요", "[name] 사장님 포장 테이프 2개요"),
    ],
)
def test_the_shops_name_is_masked_but_never_an_item_or_an_amount(tmp_path, shop, text, masked):
    posts = [f"{shop}: Hello, this is {shop}.", f"Ann: {text}"]
    chat = tmp_path / f"{shop}.txt"
    chat.write_text("".join(f"13/03/2025, 09:00 - {post}\n" for post in posts), encoding="utf-8")
    messages, rows = proposed_messages(chat, "--shop", shop)
    assert messages == {masked or text}
    is_plain_words = shop in ("Bubble Wrap", "Orders")
    assert rows[0]["said before"] == f"shop: Hello, this is {shop if is_plain_words else '[name]'}."
