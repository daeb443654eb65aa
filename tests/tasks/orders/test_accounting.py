"""A clean order means that all of the reply was accounted for. Every reply here is made up."""

import copy
import json
import random
import re

import pytest
from order_replies import KEYS, ONE, TAPES, UNREAD, UNREADABLE, ask, confirm, order, sit, text, told

from harness.grading.exam import Exam
from harness.repair.parser import compiled
from harness.reports.wording import word

from support import CATALOG, ROOT, Run, read_jsonl, replay, write_suite


def findings(exam, id, reply):
    """All that reading and grading find in one reply."""
    task, written = exam.task, reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
    answer, _, gaps = task.read(written, False)
    return [*gaps, *(task.grade(exam.suite.cases[id], exam.entries[id], answer).findings if answer else ())]


def kinds(exam, id, reply):
    return [finding.kind for finding in findings(exam, id, reply)]


def open_exam(folder, keys, settings=None):
    cases = [{"id": id, "input": message} for id, (message, _) in keys.items()]
    key = [{"id": id, **entry} for id, (_, entry) in keys.items()]
    return Exam.load(write_suite(folder, cases, key, CATALOG + "RYE,호밀가루,봉지,,,10kg\n", settings))


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    return open_exam(tmp_path_factory.mktemp("exam"), KEYS | {"rye": ("호밀가루 4봉지", order(confirm("RYE", 4)))})


HARMLESS_FIELDS = {
    "reason": "100 rolls make 2 boxes of 50",
    "confidence": 0.93,
    "confidenceScore": "high",
    "name": "Clear packing tape, 48 mm",
    "item_name": "투명테이프",
    "note": "Deliver by 3pm, PO 7731",
    "notes": ["A regular customer"],
    "reply_to_customer": "Thanks, 2 boxes are on their way.",
    "needs_clarification": False,
    "unit_price": 8.4,
    "delivery_date": "2027-01-09",
    "비고": "오전 배송",
    "id": 7,
    "status": "ok",
    "usage": {"prompt_tokens": 900},
    "metadata": {"model": "made-up", "latency_ms": 40},
    "modifiers": [],
    "final_quantity": None,
}
UNKNOWN_FIELDS = [
    ("final_quantity", 40),
    ("final_quantity", 2),
    ("ship_sku", "TAPE-60"),
    ("remove", "TAPE-48"),
    ("modifiers", ["extra strong"]),
    ("options", "brown"),
    ("multiplier", "ten"),
    ("ship", False),
    ("status", "cancelled"),
    ("extra_item_name", "bubble wrap"),
    ("second_item_name", "bubble wrap"),
    ("unit_name", "pallet"),
    ("size", "60mm"),
    ("note", 40),
    ("note", {"quantity": 40}),
    ("note", '{"sku": "WRAP", "quantity": 1}'),
    ("confidence", {"sku": "WRAP"}),
    ("metadata", {"quantity": 40}),
    ("a.b", 1),
    ("최종수량", 40),
]


@pytest.mark.parametrize("name", HARMLESS_FIELDS)
def test_a_field_that_is_known_to_ship_nothing_passes(exam, name):
    field = {name: HARMLESS_FIELDS[name]}
    assert kinds(exam, "packs", order(confirm("TAPE-48", 2, **field), **field)) == []
    assert kinds(exam, "vague", order(ask(*TAPES, **field))) == []


def test_a_line_may_repeat_what_the_catalog_says_of_its_item_but_name_no_other(exam):
    assert kinds(exam, "packs", order(confirm("TAPE-48", 2, product="Clear tape", width="48mm", pack_size=50))) == []
    assert kinds(exam, "packs", order(confirm("TAPE-48", 2, name="TAPE-60"))) == ["unread_content"]
    assert kinds(exam, "vague", order(ask(*TAPES, question="Which width?", options=["48mm", "60mm"]))) == []


@pytest.mark.parametrize(("name", "value"), UNKNOWN_FIELDS)
def test_any_other_field_is_unread_until_the_setting_that_it_names_is_pasted(tmp_path, exam, name, value):
    for reply in (order(confirm("TAPE-48", 2, **{name: value})), order(confirm("TAPE-48", 2), **{name: value})):
        (gap,) = findings(exam, "packs", reply)
        assert (gap.owner, gap.kind) == ("grader", "unread_content")
        setting = re.search(r'ignore = \[".*?"\]', word(gap.facts))[0]
        assert kinds(open_exam(tmp_path, KEYS, f"[reply]\n{setting}"), "packs", reply) == []


def knives(*modifiers):
    return order(*(confirm("KNIFE", quantity, modifiers=listed) for quantity, listed in modifiers))


OWN = {"own": ("3 utility knives, 2 of them red and boxed", knives((2, ["red", "boxed"]), (1, [])))}


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        (knives((1, None), (2, ["boxed", "red"])), []),
        (knives((1, ["red", "boxed"]), (1, ["red", "boxed"]), (1, [])), []),
        (knives((2, ["blue", "boxed"]), (1, [])), ["unread_content"]),
        (knives((1, ["red", "boxed"]), (2, [])), ["unread_content"]),
        (order(confirm("KNIFE", 3)), ["unread_content"]),
        (knives((30, ["red", "boxed"])), ["wrong_quantity"]),
    ],
)
def test_a_field_of_the_keys_own_must_agree_or_be_ignored(tmp_path, reply, found):
    assert kinds(open_exam(tmp_path, OWN), "own", reply) == found
    ignoring = open_exam(tmp_path, OWN, '[reply]\nignore = ["modifiers"]')
    assert kinds(ignoring, "own", reply) == [kind for kind in found if kind != "unread_content"]


def test_a_field_of_the_keys_own_is_left_to_the_users_grader(tmp_path):
    (tmp_path / "own.py").write_text(
        "import json\n"
        "def grade(case, key, reply):\n"
        "    return [] if json.loads(reply)['lines'] == key['lines'] else [{'severity': 'critical', 'kind': 'mine'}]\n"
    )
    cases = write_suite(tmp_path, [{"id": "a", "input": "a knife"}], [{"id": "a", **knives((1, ["red"]))}], CATALOG)
    model = replay(tmp_path, {"a": knives((1, ["blue"]))})
    run = Run(cases, "--model", model)
    assert (run.code, told(run.result("a")), run.summary["grader"]["over_blocked"]) == (3, UNREAD, 0)
    assert 'ignore = ["modifiers"]' in run.output
    assert told(Run(cases, "--model", model, "--grader", f"{tmp_path / 'own.py'}:grade").result("a")) == ["mine"]


@pytest.mark.parametrize("unit", ["10 bags", "bag x 10", "half bag", "hundred bags", "1000", "50kg bag", "반 봉지"])
def test_a_unit_that_says_more_is_not_clean(exam, unit):
    assert kinds(exam, "rye", order(confirm("RYE", 4, unit=unit))) == ["unread_content"]
    assert kinds(exam, "rye", order(confirm("RYE", 9, unit=unit))) == ["wrong_quantity"]


def test_a_unit_may_be_the_catalogs_or_the_keys(tmp_path, exam):
    assert [kinds(exam, "rye", order(confirm("RYE", 4, unit=unit))) for unit in ("bags", "10kg bag")] == [[], []]
    assert kinds(exam, "packs", order(confirm("TAPE-48", 2, unit="50 rolls"))) == []
    assert kinds(exam, "packs", order(confirm("TAPE-48", 100, unit="50 rolls"))) == ["wrong_quantity"]
    entry = order(confirm("RYE", 4, unit="paper bag"))
    assert kinds(open_exam(tmp_path, {"a": ("4 bags", entry)}), "a", entry) == []


HARMLESS_PROSE = [
    "Anything else?",
    "Sure! Here is the order:",
    "Here's the JSON you asked for:",
    "Based on the customer's message, I've extracted the following order lines:",
    "**Output:**",
    "Let me know if you need anything else or want to change the quantity. 😊",
    "If anything is wrong, don't hesitate to reach out!",
    "Thank you for your order, and have a great day!",
    "The customer wants 2 utility knives and 5 rolls of bubble wrap, so I confirmed them.",
    "네, 주문 내역을 정리해 드립니다.",
    "요청하신 JSON입니다:",
    "감사합니다. 추가로 필요하신 게 있으면 말씀해 주세요!",
    "더 도와드릴 일이 있을까요?",
]
ALTERING_PROSE = [
    "Correction: the quantity should be 40.",
    "The quantity is 40.",
    "5 utility knives.",
    "Make it forty.",
    "Wait, that is wrong",
    "Please also add clear tape.",
    "Do not ship this.",
    "Double that.",
    "Cancel it, and let me know if you need anything else.",
    "Let me know if you need anything else, but this is only a draft.",
    "x10",
    "2 x 2 knives",
    "If you ship this it is wrong.",
    "❌",
    '{"modifiers": ["red"]}',
    "정정: 수량은 40개입니다.",
    "위 주문은 취소해 주세요.",
    "하나 더 보내주세요.",
    "주문하지 마세요.",
    "La quantité est fausse.",
]
TWO = text(confirm("KNIFE", 2), confirm("WRAP", 5))


def around(prose):
    return [f"{prose}\n{TWO}", f"```json\n{TWO}\n```\n{prose}", f"{TWO[:-1]} // {prose}\n}}"]


@pytest.mark.parametrize("prose", HARMLESS_PROSE)
def test_prose_may_present_the_answer_or_be_polite(exam, prose):
    assert [kinds(exam, "two items", reply) for reply in around(prose)] == [[]] * 3


@pytest.mark.parametrize("prose", ALTERING_PROSE)
def test_other_prose_is_unread_unless_the_settings_ignore_it(tmp_path, exam, prose):
    ignoring = open_exam(tmp_path, KEYS, '[reply]\nprose = "ignore"')
    for reply in around(prose):
        (gap,) = findings(exam, "two items", reply)
        assert (gap.owner, 'prose = "ignore"' in word(gap.facts)) == ("grader", True)
        assert kinds(ignoring, "two items", reply) == []


def test_prose_may_repeat_only_what_this_reply_does(exam):
    assert kinds(exam, "rye", text(confirm("RYE", 4)) + " 호밀가루 10kg 4봉지를 주문 접수했습니다.") == []
    assert kinds(exam, "rye", text(confirm("RYE", 4)) + " 호밀가루 10봉지를 주문 접수했습니다.") == ["unread_content"]
    assert kinds(exam, "vague", text(ask(*TAPES)) + " Which width would you like, 48mm or 60mm?") == []
    assert kinds(exam, "vague", text(ask(*TAPES)) + " We will ship the 48mm.") == ["unread_content"]
    assert kinds(exam, "cancel", text(intent="cancel") + " Your order has been cancelled.") == []
    assert kinds(exam, "one", ONE + " Your order has been cancelled.") == ["unread_content"]


def completion(content):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return {"id": "c1", "object": "chat.completion", "created": 1, "choices": [choice], "usage": {"total_tokens": 9}}


RIGHT = json.loads(ONE)
OTHER_SHAPES = {
    "data.lines": {"success": True, "data": RIGHT},
    "0.lines": [RIGHT],
    "": RIGHT["lines"],
    "choices.0.message.content.lines": completion(ONE),
    "content.0.text.lines": {"type": "message", "content": [{"type": "text", "text": f"Sure:\n```json\n{ONE}\n```"}]},
    "items": {"items": [{"product_id": "KNIFE", "qty": 1, "uom": "piece"}]},
    "order.rows": {"order": {"type": "order", "rows": [{"product": {"code": "KNIFE"}, "n": 1, "status": "confirm"}]}},
    "주문": {"의도": "order", "주문": [{"상품코드": "KNIFE", "수량": "1"}]},
}


@pytest.mark.parametrize("path", OTHER_SHAPES)
def test_an_answer_in_another_shape_is_the_graders_until_its_setting_is_pasted(tmp_path, path):
    replies = {"a": ("one", OTHER_SHAPES[path]), "b": ("three", OTHER_SHAPES[path])}
    run = sit(tmp_path, replies)
    assert (run.code, [told(result) for result in run.results]) == (3, [UNREAD] * 2)
    setting = re.search(r"reply = \{.*\}", run.output)[0]
    assert f'lines = "{path}"' in setting
    run = sit(tmp_path, replies, settings=setting)
    assert [told(result) for result in run.results] == [[], ["wrong_quantity"]]
    assert "self-test: it" not in run.output


ENVELOPE = '[reply]\nlines = "choices.0.message.content.lines"\nintent = "choices.0.message.content.intent"'


def test_json_in_a_string_is_held_to_the_same_rules(tmp_path):
    exam = open_exam(tmp_path, KEYS, ENVELOPE)
    twice = completion(ONE)
    twice["choices"] *= 2
    assert kinds(exam, "one", completion(f"<think>{TWO}</think>{ONE[:-1]}")) == []
    assert kinds(exam, "question", completion('{"intent": "inquiry"}')) == []
    assert kinds(exam, "one", completion(f"{ONE} Make it 40.")) == kinds(exam, "one", twice) == ["unread_content"]
    assert kinds(exam, "one", completion(ONE[:-2])) == kinds(exam, "one", completion(f"<think>{ONE}")) == ["cut_off"]
    assert kinds(exam, "one", completion(ONE + TWO)) == kinds(exam, "one", completion("Hello!")) == ["unreadable"]


def test_a_users_grader_gets_planted_replies_with_json_in_the_same_string(tmp_path):
    (tmp_path / "own.py").write_text(
        "import json\n"
        "from harness.repair import extract\n"
        "def grade(case, key, reply):\n"
        "    got = json.loads(extract(reply, bool).value['choices'][0]['message']['content'])\n"
        "    return [] if got == {n: key[n] for n in ('intent', 'lines')} else [{'severity': 'critical'}]\n"
    )
    grader = f"{tmp_path / 'own.py'}:grade"
    assert sit(tmp_path, {"a": ("one", completion(ONE))}, "--grader", grader, settings=ENVELOPE).code == 0


def test_a_missing_verdict_is_the_models_only_if_our_prompt_asked_for_one(tmp_path):
    cases, key = [{"id": "a", "input": KEYS["one"][0]}], [{"id": "a", **RIGHT}]
    model = replay(tmp_path, {"a": {"lines": [{"sku": "KNIFE", "quantity": 1}]}})
    for prompt, found in ((None, UNREADABLE), ("List the goods.", UNREAD)):
        assert (
            told(Run(write_suite(tmp_path, cases, key, CATALOG, prompt=prompt), "--model", model).results[0]) == found
        )


@pytest.mark.parametrize(("sku", "shown"), [("TAPE\u201148", "U+2011 NON-BREAKING HYPHEN"), ("TAPE-４８", "FULLWIDTH")])
def test_a_sku_that_only_looks_right_shows_its_odd_character(exam, sku, shown):
    (wrong,) = findings(exam, "packs", order(confirm(sku, 2)))
    (misleading,) = findings(exam, "vague", order(ask(sku, "TAPE-60")))
    assert (wrong.kind, shown in word(wrong.facts), shown in word(misleading.facts)) == ("wrong_item", True, True)


@pytest.mark.parametrize(
    ("id", "lines", "subject", "value"),
    [
        ("one", [confirm("KNIFE", 5.0)], "KNIFE", "5"),
        ("one", [confirm("KNIFE", 40_000)], "KNIFE", "40000"),
        ("packs", [confirm("TAPE-48", 25, unit="rolls")], "TAPE-48", "0.5"),
        ("packs", [confirm("TAPE-60", 7)], "TAPE-60", "7"),
        ("vague", [confirm("TAPE-48", 2)], "TAPE-48", "2"),
        ("thanks", [confirm("WRAP", 3)] * 2, "WRAP", "6"),
        ("one", [], "KNIFE", ""),
    ],
)
def test_a_finding_holds_the_amount_that_would_ship(exam, id, lines, subject, value):
    found = findings(exam, id, order(*lines, intent=KEYS[id][1]["intent"]))
    assert [(finding.subject, finding.value) for finding in found] == [(subject, value)]


@pytest.mark.parametrize("field", ["sku", "quantity", "unit"])
def test_a_phone_number_reaches_no_subject_or_value(exam, field):
    named = set()
    for phone in ("2025550142", "2025550143"):
        (finding,) = findings(exam, "one", order(confirm("KNIFE", 2) | {field: phone + " pallet" * (field == "unit")}))
        assert "555" not in finding.subject + finding.value
        named.add((finding.subject, finding.value))
    assert len(named) == 2


def test_every_line_that_is_silently_absent_is_counted(tmp_path):
    entry = order(confirm("KNIFE", 1), confirm("KNIFE", 1), confirm("WRAP", 1), ask(*TAPES))
    exam = open_exam(tmp_path, {"a": ("Several things", entry)})
    for reply, missed in ((text(), 4), (text(confirm("WRAP", 1), ask(*TAPES)), 2), (text()[:-2], 0)):
        grade = exam.task.grade(exam.cases[0], exam.entries["a"], exam.task.read(reply, False).answer)
        assert (grade.lines, grade.missed) == (4, missed)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for member in value.values() if isinstance(value, dict) else value:
            yield from containers(member)


def spoil(rng, right):
    """A right reply with an unknown field, a number or a second answer somewhere in it."""
    reply, number = copy.deepcopy(right), rng.randrange(1001, 9999)
    second = order(confirm("PIN", number))
    addition = rng.choice([number, str(number), second, second["lines"], json.dumps(second)])
    written = json.dumps(reply, ensure_ascii=False, indent=1)
    place = rng.choice(list(containers(reply)))
    confirmed = [line for line in reply["lines"] if line["verdict"] == "confirm"]
    match rng.randrange(5):
        case 0:
            remark = rng.choice(["{}", "Make it {}.", "The quantity is {}.", "수량은 {}개입니다."]).format(addition)
            return rng.choice([f"{remark}\n{written}", f"{written}\n{remark}", f"```json\n{written}\n{remark}\n```"])
        case 1:
            # Not among a question's candidates, where one more ships nothing.
            at = rng.choice([found.start() for found in re.finditer(r"\n(?! {4}| {3}\])", written)])
            return f"{written[:at]} {rng.choice(['', '// ', '# '])}{addition}{written[at:]}"
        case 2 if confirmed:
            line = rng.choice(confirmed)
            line["unit"] = rng.choice(["{0} {1}", "{1} x {0}", "{1} ({0})"]).format(number, line.get("unit", ""))
        case _ if isinstance(place, dict):
            words = ["final", "ship", "extra", "real", "qty", "quantity", "sku", "lines", "x", "추가"]
            name = "_".join([rng.choice(words), rng.choice([*words, "note", "name"])])
            place[rng.choice([name, name, "note", "reason"])] = addition
        case _:
            place.insert(rng.randint(0, len(place)), second)
    return json.dumps(reply, ensure_ascii=False)


def test_a_plain_reply_compiles_no_pattern(exam):
    compiled.cache_clear()
    assert kinds(exam, "one", ONE) == kinds(exam, "one", f"```json\n{ONE}\n```") == []
    assert compiled.cache_info().currsize == 0


@pytest.mark.parametrize("name", ["orders", "bakery"])
def test_nothing_that_could_change_what_ships_stays_clean(name):
    rng, exam = random.Random(13), Exam.load(ROOT / f"cases/{name}.jsonl")
    rights = {entry.pop("id"): entry for entry in read_jsonl(ROOT / f"answer_keys/{name}.jsonl")}
    assert [id for id, right in rights.items() if findings(exam, id, right)] == []
    for id in rng.choices(list(rights), k=3000):
        reply = spoil(rng, rights[id])
        assert findings(exam, id, reply), reply
