"""How the labels task reads plain replies, and what it asks. Every text here is made up."""

import pytest

from harness.grading.exam import Exam
from harness.records import Case

from support import write_suite

QUESTION = Case("c0", "The capital of France? A) Rome B) Paris C) London D) Oslo")
ONE_ANSWER = [  # X stands for the answer.
    *("**ANSWER: X**", r"\boxed{X}", "$X$", "X)", "(X)", "**X)**", r"$\boxed{\text{X}}$", r"\(X\)", "Option X"),
    *("**Answer:** X", "**Answer**: X", "### Answer: X", "## Final Answer\nX", "<answer>X</answer>"),
    "2 + 2 is 4, not 5.\nAnswer: X",
    "Option A is not right. B: 3, C: 4.\r\n\r\n**Answer: X**",
    "Not 4.\n*Answer: X*",
    "It is 4, not 5. The answer is (X).",
    "3 is odd, so the correct option is X",
    "Long working. " * 50 + "\nFinal Answer: The final answer is $\\boxed{X}$.",
    "Step 1 is not needed.\n\\[\n\\boxed{X}\n\\]",
    "Result: 4\nAnswer: X",
    "The answer is not A.\nAnswer: X",
    "Answer: X\nAnswer: X",
    "3은 아니다.\n정답: X",
]
NOT_ONE_ANSWER = [
    *("X or D", "X, D", "X and D", "X D", "X/D", "X. Also D.", r"\boxed{D} or \boxed{X}", "Maybe X", "X is not right"),
    *("Answer: D\nAnswer: X", "Answer: D, since it is north.\nAnswer: X", "D\nAnswer: X", "Answer: X\nWait, no."),
    *("Not 3.\nWrong answer: X", "If 3, the answer is X", "This is a hard question", "I need more time", "---"),
]


def task_for(folder, targets, prompt=None, task="labels"):
    cases = [{"id": f"c{i}", "input": f"question {i}"} for i in range(len(targets) or 1)]
    key = [{"id": f"c{i}", "target": target} for i, target in enumerate(targets)]
    return Exam.load(write_suite(folder, cases, key, settings=f'task = "{task}"', prompt=prompt)).task


def findings(task, target, reply):
    return task.grade(QUESTION, task.parse({"target": target}), task.read(reply, cut=False).answer).findings


def told(task, target, reply):
    return [(finding.kind, finding.severity) for finding in findings(task, target, reply)]


FORMAT, WRONG, UNREAD = [("format_only", "harmless")], [("wrong_answer", "critical")], [("unreadable", None)]


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return task_for(tmp_path_factory.mktemp("letters"), "ABCD")


@pytest.mark.parametrize("form", ONE_ANSWER)
def test_one_answer_is_read_through_its_wrapping(task, form):
    assert told(task, "B", form.replace("X", "B")) == FORMAT
    assert told(task, "B", form.replace("X", "C")) == WRONG


@pytest.mark.parametrize("form", NOT_ONE_ANSWER)
def test_what_is_not_one_answer_is_neither_right_nor_wrong(task, form):
    assert told(task, "B", form.replace("X", "B")) == told(task, "B", form.replace("X", "C")) == UNREAD


@pytest.mark.parametrize(
    ("target", "reply", "expected"),
    [
        ("B", "B", []),
        ("B", "Ｂ", FORMAT),
        ("B", "Ｃ", WRONG),
        ("B", "B) Paris", FORMAT),
        ("B", "Answer: C) London", WRONG),
        ("B", "B) London", UNREAD),
        ("B", "B. It lies on the Seine.", UNREAD),
        ("B", "C. It lies on the Thames.", WRONG),
        ("B", "not B", WRONG),
        ("B", "E", WRONG),
        ("Paris", "The capital of France is Lyon.", WRONG),
        ("Paris", "Paris is not the port.\nAnswer: Le Havre", WRONG),
        ("Paris", "Paris, France", UNREAD),
        (1200, "3 times 400 is not 700.\nAnswer: $1,200", FORMAT),
        (1200, "3 times 400 is not 1200.\nAnswer: 700", WRONG),
        (1200, "1,200 apples", UNREAD),
        (True, "Yes it is", UNREAD),
        (True, "It has 2 links.\nAnswer: no", [("false_negative", "critical")]),
        (None, "Page 2 does not say.\nAnswer: unknown", []),
        (None, "Page 2 says so.\nAnswer: C", [("guessed", "critical")]),
        (None, "The documents do not say anything about that.", UNREAD),
    ],
)
def test_blame_needs_an_answer_that_was_read(task, target, reply, expected):
    assert told(task, target, reply) == expected


def test_each_wrong_value_has_its_own_hash(task):
    def values(target, *replies):
        return [finding.value for reply in replies for finding in findings(task, target, reply)]

    assert len(set(values("B", "C", "**Answer: C**", '{"answer": "c"}'))) == 1
    assert len(set(values(4, "5", "5.0", "40,000"))) == 2
    assert len(set(values(None, "C", "D"))) == 2
    topics = {"topics": {"include": ["price", "size"], "exclude": ["sound", "colour"]}}
    assert len(set(values(topics, '{"answer": {"topics": ["sound", "colour"]}}'))) == 4
    assert "lyon" not in values("Paris", "Lyon")[0].lower()
    assert values("B", "(B)", "unknown") == ["", ""]


@pytest.mark.parametrize(("name", "targets"), [("labels", "A"), ("summaries", "")])
@pytest.mark.parametrize("prompt", [None, "Facts: {{context}}\nSay: {{input}}"])
def test_aliases_and_history_reach_the_model(tmp_path, name, targets, prompt):
    task = task_for(tmp_path, targets, prompt, name)
    asked = task.prompt(QUESTION._replace(aliases={"the blade": "KNIFE"}, history=["a kettle"]))
    assert "the blade" in asked.own and "a kettle" in asked.own
    assert "About this customer" not in task.prompt(QUESTION).text and QUESTION.input in task.prompt(QUESTION).own
