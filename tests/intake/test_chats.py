"""Chat exports and logs. Every name and message here is made up."""

import csv
import json
import random
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from harness.intake.chats import archive, exchanges
from harness.intake.chats.read import read_chat
from harness.records import InputError

from support import CATALOG, harness, write_suite

SAMPLES = Path(__file__).parents[1] / "data" / "chats"
KAKAO = {"pc.txt": "Windows", "android.txt": "Android", "ios.txt": "iOS", "mac.csv": "Mac"}


@pytest.fixture
def read(tmp_path):
    def read(*lines, name="chat.txt", shop=("Shop",)):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return read_chat(tmp_path / name, shop, None)

    return read


@pytest.fixture
def log(read):
    return lambda *records: read(*map(json.dumps, records), name="log.jsonl", shop=())


def said(chat):
    return [(message.text, message.turns) for message in chat.messages]


def post(time, sender, text, day=13):
    return f"{day}/03/2025, {time} - {sender}: {text}"


def entry(role, content, **fields):
    return {"role": role, "content": content, **fields}


def zipped(tmp_path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(tmp_path / "chat.zip", "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return tmp_path / "chat.zip"


@pytest.mark.parametrize("name", KAKAO)
def test_the_kakaotalk_samples_give_the_same_messages(name):
    chat = read_chat(SAMPLES / f"kakao-{name}", ["가나포장"], None)
    order = "안녕하세요 투명테이프 48mm 2박스 부탁드려요\n아 그리고 뽁뽁이도 3롤 같이요"
    question = "네, 에어캡은 30cm, 50cm, 100cm 중 어떤 규격으로 드릴까요?"
    answer = (
        "50cm로 주세요\n받는 사람 : 홍길동\n서울시 예시구 샘플로 12, 3층\n010-0000-0000\n"
        "세금계산서는 gildong@example.com 으로 보내주세요"
    )
    assert (chat.layout, chat.senders) == (f"KakaoTalk for {KAKAO[name]}", ["홍길동"])
    assert said(chat) == [
        (order, ()),
        (answer, (("customer", order), ("shop", question))),
        ('새로 주문합니다\n\n택배봉투 320x400 "분홍" 5묶음\n송장라벨 1박스', ()),
    ]


@pytest.mark.parametrize("system", ["Android", "iOS"])
def test_the_whatsapp_samples_give_the_same_messages(system):
    chat = read_chat(SAMPLES / f"whatsapp-{system.lower()}.txt", ["example supplies"], None)
    order = "Morning, can I get 2 cases of unsalted butter\noh and 4 bags of strong flour"
    question = "Of course. Which size for the bread flour: 10kg or 25kg?"
    answer = (
        "25kg please\nDeliver to: Jane Placeholder\n12 Example Street, Sampletown ZZ1 1ZZ\n"
        "Ring 07700 900123 at the back door\nInvoice to jane@example.com"
    )
    assert (chat.layout, chat.senders) == (f"WhatsApp for {system}", ["Jane Placeholder"])
    assert chat.messages == [
        (2, order, ()),
        (5, answer, (("customer", order), ("shop", question))),
        (12, "New order for Monday:\n\n6 trays large eggs\n1 bag dark chocolate 70%\nplus 2 boxes of parchment", ()),
    ]


@pytest.mark.parametrize(
    ("layout", "above", "form"),
    [
        ("KakaoTalk for Windows", "------ Tuesday, March 4, 2025 ------", "[{}] [2:30 PM] {}"),
        ("KakaoTalk for Windows", "Ann님이 들어왔습니다.", "[{}] [14:30] {}"),
        ("KakaoTalk for Android", "March 4, 2025, 2:30 PM", "March 4, 2025, 2:30 PM, {} : {}"),
        ("KakaoTalk for Android", "May 4, 2025 at 2:30 PM", "May 4, 2025 at 2:30 PM, {} : {}"),
        ("KakaoTalk for Android", "2025년 3월 4일 14:30, Bo님이 나갔습니다.", "2025년 3월 4일 14:30, {} : {}"),
        ("KakaoTalk for iOS", "Tuesday, March 4, 2025", "Mar 4, 2025 at 14:30, {} : {}"),
        ("KakaoTalk for iOS", "Sunday, May 4, 2025", "May 4, 2025 at 14:30, {} : {}"),
        ("KakaoTalk for iOS", "2025. 3. 4. 14:30: Bo님이 나갔습니다.", "2025. 3. 4. 14:30, {} : {}"),
        ("KakaoTalk for Mac", 'Date,User,Message\n,,"Bo left"', '2025-03-04 14:30:05,"{}","{}"'),
        ("KakaoTalk for Mac", "Date;User;Message", "04.03.2025 14:30;{};{}"),
        ("WhatsApp for Android", "", "3/13/25, 2:30\u202fPM - ~\u202f{}: {}"),
        ("WhatsApp for Android", "", "13/3/2025 2:30 p.\u00a0m. - {}: {}"),
        ("WhatsApp for Android", "", "13.3.2025 klo 14.30 - {}: {}"),
        ("WhatsApp for Android", "", "2025. 3. 13. 오후 2:30 - {}: {}"),
        ("WhatsApp for Android", '13/03/25, 14:30 - Bo created group "Orders: March"', "13/03/25, 14:30 - {}: {}"),
        ("WhatsApp for iOS", "[13-03-25 14:30:05] Orders: \u200eBo added you", "[13-03-25 14:30:05] {}: {}"),
        ("WhatsApp for iOS", "", "[2025/03/13 14:30:05] \u202a{}\u202c: {}"),
    ],
)
def test_stamps_of_each_locale(read, layout, above, form):
    chat = read(above, form.format("Ann", "note : 2 eggs"), form.format("Shop", "OK"), form.format("Ann", "1 more"))
    assert (chat.layout, chat.senders) == (layout, ["Ann"])
    assert said(chat) == [("note : 2 eggs", ()), ("1 more", (("customer", "note : 2 eggs"), ("shop", "OK")))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("04/03/2025, 23:58", "05/03/2025, 00:01"),
        ("3/4/25, 11:58 PM", "3/5/25, 12:01 AM"),
        ("25/03/04 23:58", "25/03/05 00:01"),
        ("2025. 3. 4. 오전 11:58", "2025. 3. 4. 오후 12:01"),
    ],
)
def test_a_burst_spans_midnight_and_noon_in_any_order_of_dates(read, first, second):
    assert said(read(f"{first} - Ann: a", f"{second} - Ann: b", f"{second} - Shop: c")) == [("a\nb", ())]


@pytest.mark.parametrize(
    ("form", "text", "left"),
    [
        ("[{}] [14:30] {}", "사진 3장", ""),
        ("[{}] [14:30] {}", "파일: 발주서.pdf", ""),
        ("[{}] [14:30] {}", "사진 3장 인화해 주세요", "\n사진 3장 인화해 주세요"),
        ("13/03/2025, 14:30 - {}: {}", "<Medien ausgeschlossen>", ""),
        ("13/03/2025, 14:30 - {}: {}", "IMG-20250313-WA0001.jpg (file attached)\n2 of these", "\n2 of these"),
        ("\u200e[13/03/2025, 14:30:05] {}: {}", "2 of these \u200eBild weggelassen", "\n2 of these"),
        ("\u200e[13/03/2025, 14:30:05] {}: {}", "a.pdf • \u200e2 pages \u200edocument omitted", ""),
        ("\u200e[13/03/2025, 14:30:05] {}: {}", "\u200e<attached: 00000012-PHOTO.jpg>", ""),
    ],
)
def test_placeholders_go_and_captions_stay(read, form, text, left):
    chat = read(form.format("Ann", "hi"), form.format("Ann", text), form.format("Shop", "OK"))
    assert said(chat) == [(f"hi{left}", ())]


@pytest.mark.parametrize(
    "notice",
    [
        "Nachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.",
        "Bo Sample added ~ Cy, Di and +44 7700 900123",
        "+44 7700 900123 left",
        "You changed the group name to “Orders 2”",
        "Ann is a contact.",
        "Missed voice call, \u200eTap to call back",
        "POLL:\nFriday?\n\u200eOPTION: Yes (2 votes)",
        "Location: https://maps.example.com/?q=1,2",
        "위치: https://maps.google.com/?q=1,2",
        "길동님이 영희님을 추가했습니다.",
    ],
)
def test_a_known_notice_goes(read, notice):
    chat = read(*(f"[13/03/2025, 14:30:05] {post}" for post in ("Ann: hi", f"Ann: \u200e{notice}", "Shop: OK")))
    assert (said(chat), chat.marked) == ([("hi", ())], [])


def test_a_customers_words_stay_wherever_they_have_the_apps_mark(tmp_path):
    texts = [
        ("", "\u200e2 utility knives"),
        ("\u200e", "\u200e3 utility knives"),
        ("\u200e", "4 utility knives"),
        ("", "\u200esame again"),
        ("", "\u200eI added Bubble Wrap"),
        ("", "5 boxes of \u200eclear tape"),
        ("", "6 utility knives\n\u200eand bubble wrap"),
        ("\u200e", "\u200ethis tape \u200eimage omitted"),
        ("", "\u200eThis business needs 7 utility knives"),
        ("", "\u200eVideo call, then send 8 utility knives"),
        ("", "\u200eAnna added Clear Tape, and 9 utility knives"),
    ]
    lines = [f"{mark}[{13 + n}/03/2025, 14:30:05] Ann: {text}\n" for n, (mark, text) in enumerate(texts)]
    (tmp_path / "chat.txt").write_text("".join([*lines, "[28/03/2025, 14:30:05] Shop: OK"]), encoding="utf-8")
    cases = write_suite(tmp_path, [{"id": "a", "input": "Hi"}], [{"id": "a", "intent": "other"}], CATALOG)
    done = harness("add", tmp_path / "chat.txt", "--shop", "Shop", "--cases", cases)
    with (tmp_path / "chat.proposed.csv").open(encoding="utf-8-sig", newline="") as sheet:
        messages = {row["message"] for row in csv.DictReader(sheet)}
    assert messages == {text.replace("\u200e", "").removesuffix(" image omitted") for _, text in texts}
    assert "may be notices of the app's own: 1, 2, 4, 5, 9, 10, 11, 12\n" in done.stdout


def test_a_date_that_a_customer_writes_is_no_separator(read):
    chat = read("2025. 3. 4. 14:30, Ann : 배송일", "2025년 3월 7일 금요일", "2025. 3. 4. 14:31, Shop : 네")
    assert said(chat) == [("배송일\n2025년 3월 7일 금요일", ())]


def test_joined_exports_lose_their_titles(tmp_path):
    (tmp_path / "both.txt").write_bytes((SAMPLES / "kakao-pc.txt").read_bytes() * 2)
    once = said(read_chat(SAMPLES / "kakao-pc.txt", ["가나포장"], None))
    assert said(read_chat(tmp_path / "both.txt", ["가나포장"], None)) == once * 2


def test_a_pause_ends_a_burst_and_a_silence_ends_an_exchange(read):
    lines = [post("08:00", "Ann", "a"), post("08:30", "Ann", "b"), post("08:31", "Shop", "OK")]
    assert said(read(*lines, post("18:00", "Ann", "c"))) == [("a", ()), ("b", (("customer", "a"),)), ("c", ())]


def test_an_answer_that_is_due_may_come_days_later(read):
    chat = read(post("18:00", "Ann", "flour"), post("09:00", "Shop", "Size?", 16), post("08:00", "Ann", "25kg", 17))
    assert chat.messages[1].turns == (("customer", "flour"), ("shop", "Size?"))


def test_turns_are_bounded(read):
    chat = read(*(post("09:00", sender, number) for number in range(30) for sender in ("Ann", "Shop")))
    assert len(chat.messages[-1].turns) == exchanges.MAX_TURNS
    assert chat.messages[-1].turns[-1] == ("shop", "28")


@pytest.mark.parametrize(
    ("reply", "answered"),
    [("@홍길동 몇 개요?", 0), ("길동님, butter?", 0), ("테이프는 몇 mm요?", 0), ("Bob, 테이프?", 1), ("How many?", 1)],
)
def test_a_reply_goes_to_the_customer_that_it_answers(read, reply, answered):
    orders = [("홍길동", "테이프 주세요"), ("Bob Sample", "butter")]
    posts = [*orders, ("Shop", reply), ("홍길동", "2"), ("Bob Sample", "2")]
    expected = [(f"{text}\n2", ()) for _, text in orders]
    order = orders[answered][1]
    expected[answered] = (order, ())
    chat = read(*(post("09:00", *each) for each in posts))
    assert said(chat) == [*expected, ("2", (("customer", order), ("shop", reply)))]


@pytest.mark.parametrize("seed", range(20))
def test_customers_are_kept_apart_and_no_word_is_lost(read, seed):
    rng, moment, lines, words = random.Random(seed), datetime(2025, 3, 1), [], []
    for number, sender in enumerate(["Shop", "Ann", *rng.choices(["Ann", "Bob", "Cy", "Shop"], k=80)]):
        moment += timedelta(minutes=rng.choice([0, 1, 5, 30, 900]))
        lines.append(f"{moment:%m/%d/%y, %H:%M} - {sender}: {sender.lower()}_{number}")
        words += [] if sender == "Shop" else [f"{sender.lower()}_{number}"]
    messages = read(*lines).messages
    assert sorted(word for message in messages for word in message.text.split()) == sorted(words)
    for message in messages:
        own = " ".join([message.text, *(text for role, text in message.turns if role == "customer")])
        assert len({word.partition("_")[0] for word in own.split()}) == 1


@pytest.mark.parametrize("shop", [[], ["가나"], ["가나포장", "다라포장"]])
def test_without_the_shop_the_senders_are_listed(shop):
    with pytest.raises(InputError, match=r'--shop.*"홍길동" \(8\), "가나포장" \(3\)'):
        read_chat(SAMPLES / "kakao-pc.txt", shop, None)


def test_a_chat_with_no_customer_is_refused(read):
    with pytest.raises(InputError, match="no customer"):
        read(post("09:00", "Shop", "hello"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", ""),
        ("a.txt", "2 eggs\nnote: by 10:30\n10:30 is fine\n13/03/2025 is the day\n[urgent] 3 rye\n14:00 2 boxes"),
        ("a.txt", "2 eggs\n3 rye\n13/03/2025, 14:30 - Ann: quoted\n4 rye"),
        ("a.csv", "date,message\n2025-03-04 09:12,2 eggs\n2025-03-04 09:13,3 rye"),
        ("a.csv", "Date,Customer,Message,sku\n2025-03-04 09:12,Ann,2 eggs,EGG"),
        ("a.xls", "not read"),
        ("a.jsonl", '{"input": "2 eggs", "messages": []}\n{"text": "3 rye", "role": "buyer"}\nbroken'),
    ],
)
def test_what_is_plainly_no_export(read, name, text):
    assert read(text, name=name) is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("2025-03-04T09:12:05 <Ann> eggs\n2025-03-04T09:13:05 <Shop> OK", 1),
        ("[09:12, 04/03/2025] Ann: eggs\n[09:13, 04/03/2025] Shop: OK", 1),
        ("Ann, [04.03.2025 09:12]\neggs\n\nShop, [04.03.2025 09:13]\nOK", 1),
        ("09:12\tAnn\teggs\n09:13\tShop\tOK", 1),
        ("Ann  9:12 AM\neggs\nShop  9:13 AM\nOK", 1),
        ("Ann 님과 카카오톡 대화\nAnn : 계란", 2),
        ("the end of an order\n[Ann] [9:12] eggs\n[Shop] [9:13] OK", 1),
        ("[Ann] [9:12] eggs\n[Shop] [9:13] OK\n13/03/2025, 14:30 - Ann: rye", 3),
        ("[Ann] [9:12] eggs\n[Shop] [9:13] OK\n13 März 2025 14:30 | Ann: rye", 3),
        ("13/03/2025, 14:30 - Ann: rye\n03/14/2025, 14:30 - Shop: OK", 2),
        ('Date,User,Message\n2025-03-04 09:12,Ann,"eggs', 2),
        ("Date,User,Message\n2025-03-04 09:12,Ann,eggs, rye", 2),
        ("2025년 3월 4일 14:30\neggs\n2025년 3월 4일 14:30, Ann : a\n2025년 3월 4일 14:30, Shop : b", 2),
        ("Date,User,Message\n45720.38,Ann,eggs", 2),
    ],
)
def test_what_only_looks_like_an_export_is_refused(read, text, line):
    with pytest.raises(InputError, match=f"chat.txt:{line}: "):
        read(text)


def test_a_mac_export_with_an_added_column_is_never_taken_for_a_sheet(read):
    lines = ["Date,User,Message,Note", "2025-03-04 09:12,Ann,eggs,seen", "2025-03-04 09:13,Shop,OK,"]
    assert said(read(*lines, name="chat.csv")) == [("eggs", ())]
    with pytest.raises(InputError, match=r"--shop.*rename"):
        read(*lines, name="chat.csv", shop=())


def test_another_encoding_is_named(tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text((SAMPLES / "kakao-pc.txt").read_text("utf-8"), "cp949")
    assert read_chat(path, ["가나포장"], "cp949") == read_chat(SAMPLES / "kakao-pc.txt", ["가나포장"], None)
    with pytest.raises(InputError, match="--encoding"):
        read_chat(path, ["가나포장"], None)


def test_a_zip_reads_as_its_text(tmp_path):
    sample, shop = SAMPLES / "whatsapp-ios.txt", ["Example Supplies"]
    members = {"_chat.txt": sample.read_bytes(), "__MACOSX/._chat.txt": "", "list.txt": "eggs", "1.jpg": b"\xff"}
    assert read_chat(zipped(tmp_path, members), shop, None) == read_chat(sample, shop, None)


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"1.jpg": ""}, "0 text files"),
        ({"a.txt": "", "b.txt": ""}, "2 text files"),
        ({"_chat.txt": "2 eggs"}, "no known layout"),
        ({"_chat.txt": b"\xff"}, "not UTF-8"),
        ({"_chat.txt": "x" * 101}, "over the limit"),
    ],
)
def test_a_zip_without_one_readable_chat_is_refused(tmp_path, monkeypatch, members, problem):
    monkeypatch.setattr(archive, "MAX_UNZIPPED_BYTES", 100)
    with pytest.raises(InputError, match=problem):
        read_chat(zipped(tmp_path, members), ["Shop"], None)


def test_a_broken_or_unusual_zip_is_refused(tmp_path, read):
    with pytest.raises(InputError, match="unzip it"):
        read_chat(zipped(tmp_path, {"_chat.txt": "x"}, zipfile.ZIP_BZIP2), [], None)
    with pytest.raises(InputError, match="cannot be read as a zip"):
        read("PK", name="a.zip")


def test_a_log_reads_alike_in_each_form(log):
    entries = [
        entry("system", "Take orders."),
        entry("user", [{"type": "text", "text": "flour"}, {"type": "image_url", "image_url": {}}], name="Ann"),
        entry("user", "2 bags"),
        entry("assistant", None, tool_calls=[]),
        entry("tool", "{}"),
        entry("assistant", "Size?"),
        entry("user", "25kg"),
    ]
    expected = [("flour\n2 bags", ()), ("25kg", (("customer", "flour\n2 bags"), ("shop", "Size?")))]
    for chat in (log(*entries), log({"messages": entries}), log({"messages": entries[:3]}, {"messages": entries})):
        assert (said(chat), chat.senders) == (expected, ["Ann"])


def test_lone_messages_part_by_their_id_or_at_a_system_prompt(log):
    apart = [("a", ()), ("b", ())]
    assert said(log(entry("user", "a", conversation_id=1), entry("user", "b", conversation_id=2))) == apart
    assert said(log(entry("user", "a"), entry("system", "Take orders."), entry("user", "b"))) == apart


@pytest.mark.parametrize(
    "record",
    [{"input": "a"}, {"messages": "a"}, {"messages": [1]}, entry("buyer", "a"), entry([], "a"), entry("user", 5)],
)
def test_a_bad_line_of_a_log_is_named(log, record):
    with pytest.raises(InputError, match=r"log\.jsonl:2: "):
        log(entry("user", "a"), record)
