"""Extraction and repair. Every reply here is made up."""

import json
import random

import pytest

from harness.repair import Unreadable, extract, find_answer, unexplained, without_reasoning


def is_answer(value):
    return isinstance(value, dict) and "answer" in value


REPAIRABLE = {
    'Sure:\n```json\n{"answer": 6}\n```\nAnything else?': 6,
    '<think>{"answer": 5} no</think>{"answer": 6}': 6,
    'maybe {"answer": 5, oops </think> {"answer": 6}': 6,
    'Here: {"answer": "<think> and </think> are text"}': "<think> and </think> are text",
    '{"answer": 6} so, again: {"answer": 6}': 6,
    'With \\frac{1}{2}, [see 1], {3: "x"} and a stray { we get {"answer": 6}': 6,
    '{"answer": "two\nlines"}': "two\nlines",
    "{'answer': [True, None, 'it\\'s \"so\"'],}": [True, None, 'it\'s "so"'],
    "{answer: 6 // six\n}": 6,
    '{"why": "x"\n"answer": 6}': 6,
    '{"answer": "\\(2 \\times 3\\)"}': "\\(2 \\times 3\\)",
    '{"answer": "they wrote "two" at first", "why": 1}': 'they wrote "two" at first',
    '{"answer": [{"quantity":4e+1]}': [{"quantity": 40}],
}
HOPELESS = [
    "no braces at all",
    '{"other": 1}',
    '{"answer":2,400}',
    '{"answer": 007}',
    '{"answer": 1/2}',
    '{"answer": "A" or "B"}',
    '{"answer": NaN}',
    'so {"answer": -Infinity}',
    '{"answer": 1e999}',
    '{"answer": ' + "9" * 5000 + "}",
    '{"answer": 1, "answer": 2}',
    '{"answer": 1, "answer": true}',
    "{'answer': [1], 'answer': [True]}",
    'Not {"answer": 5} but {"answer": 6}',
    'Not {"answer": 1} but {"answer": true}',
    '{"answer": 5} or rather {"answer": six}',
    '{"answer": 5} or rather {"why": oops, "answer": 6}',
    '{"why": oops, "example": {"answer": 5}}',
    '{"why": oops "}", "example": {"answer": 5}, "more": 1}',
    '{ oops {"answer": 5} }',
    '[oops, {"x": 1}] [{"answer": 5}, oops]',
    '{"answer": 5}, "answer": 6}',
    '{"why": "it is not "x, "answer": 5, "note": "y"}',
    "[" * 50_000,
    "{" * 50_000,
    '{"answer":' * 50_000,
    '{"answer":' + "[" * 200 + "]" * 200 + "}",
]
CUT = ['<think>{"answer": 5}', '{"answer": 5} or {"ans', '{"answer": 5} or {"answer": 5', '{"answer": 1', "{"]
OPEN = {
    '{"answer": "a"': ({"answer": "a"}, ()),
    '```json\n{"answer": 15\n```\nDone.': ({"answer": 15}, ()),
    '{"answer": "a", "rea': ({"answer": "a"}, ()),
    '{"answer": "a", "reason":"얼음 빼고, 빨대는': ({"answer": "a"}, ("reason",)),
    '{"answer": [': ({"answer": []}, ("answer",)),
    '{"answer": [1, 2': ({"answer": [1]}, ("answer", 1)),
    '{"answer": [{"sku": "A", "quantity":3': ({"answer": [{"sku": "A"}]}, ("answer", 0, "quantity")),
}


@pytest.mark.parametrize("reply", REPAIRABLE)
def test_slips_of_syntax_and_wrapping_are_repaired(reply):
    value, repaired, open_at = extract(reply, is_answer)
    assert (value["answer"], repaired, open_at) == (REPAIRABLE[reply], True, None)


@pytest.mark.parametrize("reply", [*HOPELESS, *CUT], ids=lambda reply: reply[:60])
def test_what_needs_a_guess_is_refused(reply):
    with pytest.raises(Unreadable) as refusal:
        extract(reply, is_answer)
    assert refusal.value.cut == (reply in CUT)


@pytest.mark.parametrize("reply", OPEN)
def test_an_open_value_keeps_its_whole_members_and_says_where_it_ended(reply):
    value, repaired, open_at = extract(reply, is_answer)
    assert repaired and (value, open_at) == OPEN[reply]


def test_reasoning_is_dropped_from_plain_text():
    assert without_reasoning(" <think>a</think><THINKING>b</thinking>c") == "c"
    assert without_reasoning("the template opened it</think>c") == "c"
    assert without_reasoning("a <think> tag and its </think> are text") == "a <think> tag and its </think> are text"
    with pytest.raises(Unreadable):
        without_reasoning("<think>never closed")


MARKUPS = [
    "<think>…</think>X",
    "<seed:think>…</seed:think>X",
    "<thinking>…<reflection>…</reflection>…</thinking>X",
    "<think>…</think>\n<answer>X</answer>",
    "…</think>X",
    "[THINK]…[/THINK]X",
    "…[/THINK]X",
    "◁think▷…◁/think▷X",
    "<|channel|>analysis<|message|>…<|end|><|start|>assistant<|channel|>final<|message|>X",
    "<|start|>assistant<|channel|>analysis<|message|>…<|end|><|start|>assistant<|channel|>final<|message|>X<|return|>",
    "<|channel|>analysis<|message|>…<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>X",
    "<|channel|>final<|message|>X<|return|>",
    "<|channel|>final<|message|>X<|end|>",
    "…<|end|><|start|>assistant<|channel|>final<|message|>X",
    "analysis…assistantfinalX",
    "<|channel>thought\n…<channel|>X",
    "Thinking...\n…\n...done thinking.\n\nX",
    "Thinking...\r\n…\r\n...done thinking.\r\n\r\nX",
    "<|begin_of_thought|>…<|end_of_thought|>\n<|begin_of_solution|>X<|end_of_solution|>",
    "<|START_THINKING|>…<|END_THINKING|><|START_RESPONSE|>X<|END_RESPONSE|>",
    "Here is my thought process:\n…\nHere is my response:\nX",
]
DRAFT = 'It is {"answer": 5}, or isn\'t it? They said: "six"'


@pytest.mark.parametrize("markup", MARKUPS)
def test_reasoning_of_any_markup_is_dropped(markup):
    reply = markup.replace("…", DRAFT)
    assert without_reasoning(reply.replace("X", "B")).strip() == "B"
    assert find_answer(reply.replace("X", '{"answer": 6}'), is_answer, cut=True).value == {"answer": 6}


@pytest.mark.parametrize("markup", [one for one in MARKUPS if "…" in one[1:] and one[0] not in "…a"])
def test_reasoning_that_never_closes_holds_no_answer(markup):
    with pytest.raises(Unreadable) as refusal:
        extract(markup.partition("…")[0] + DRAFT, is_answer)
    assert refusal.value.cut


@pytest.mark.parametrize("markup", MARKUPS)
def test_markup_inside_a_string_is_text(markup):
    for written in (json.dumps({"answer": markup}, ensure_ascii=False), repr({"answer": markup})):
        assert without_reasoning(written) == written
        assert extract(f"<think>hm</think>Here: {written}", is_answer).value == {"answer": markup}


def test_a_tool_call_between_channels_is_no_reasoning():
    call = '<|start|>assistant<|channel|>commentary to=order<|message|>{"n": 50}<|call|>'
    reply = f"<|channel|>analysis<|message|>hm<|end|>{call}<|start|>assistant<|channel|>final<|message|>X"
    assert call in without_reasoning(reply)


def test_all_that_stands_beside_the_answer_is_kept():
    found = find_answer('<think>hm</think>Sure:\n```json\n{"answer": 6 // or 7\n}\n```\nBye.', is_answer)
    assert (found.value, found.before, found.after) == ({"answer": 6}, "Sure:", "// or 7\nBye.")


def test_prose_may_repeat_one_fact_but_not_mix_two():
    facts = [["2", "knife"], ["5", "roll"]]
    assert unexplained("Here are 2 knives and 5 rolls. Anything else?", facts) == ""
    assert unexplained("Thanks! Here are 5 knives.", facts) == "Here are 5 knives."
    assert unexplained("Here are 2 knives.") == "Here are 2 knives."


def made_up(rng, depth=0):
    kind = rng.randrange(4 if depth < 3 else 2)
    if kind == 0:
        return rng.choice([True, False, None, 15, -120, 2.75, 4e21, 0])
    if kind == 1:
        pieces = ["테이프", " ", "a b c ", '"', "'", "\\", "\n", "```", "}", "]", ",", "<think>", "😀", "//", '"x": 1']
        return "".join(rng.choices(pieces, k=rng.randrange(5)))
    members = [made_up(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if kind == 2 else {f"field{i}": member for i, member in enumerate(members)}


def assert_part_of(part, whole, open_at):
    """Everything off the open path equals the whole reply's, and nothing is there that it lacks."""
    assert type(part) is type(whole) and isinstance(part, dict | list)
    for name in part if isinstance(part, dict) else range(len(part)):
        if open_at and name == open_at[0]:
            assert_part_of(part[name], whole[name], open_at[1:])
        else:
            assert json.dumps(part[name]) == json.dumps(whole[name])


def test_a_reply_cut_anywhere_shows_no_value_that_the_whole_one_lacks():
    rng, read = random.Random(2), 0
    for _ in range(200):
        whole = {"answer": made_up(rng), "reason": made_up(rng)}
        text = json.dumps(whole, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
        assert extract(text, is_answer) == (whole, False, None)
        assert extract(f"Here:\n```json\n{text}\n```", is_answer) == (whole, True, None)
        for end in range(1, len(text)):
            try:
                part, repaired, open_at = extract(text[:end], is_answer)
            except Unreadable as why:
                assert why.cut, text[:end]
            else:
                assert repaired and open_at is not None
                assert_part_of(part, whole, open_at)
                read += 1
    assert read > 5000


def test_a_mangled_reply_is_read_or_refused_and_valid_json_is_never_changed():
    rng, refused = random.Random(3), 0
    for _ in range(5000):
        letters = list(json.dumps({"answer": made_up(rng), "reason": made_up(rng)}))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(letters))
            letters[at : at + rng.randrange(2)] = rng.choice(["", "</think>", "\ud83d", *"{}[]\"',:\\\n`-e1#/*"])
        try:
            value, repaired, _ = extract(text := "".join(letters), is_answer)
        except Unreadable:
            refused += 1
        else:
            assert is_answer(value) and (repaired or value == json.loads(text))
    assert 500 < refused < 4500
