"""Taking a model's reasoning out of its reply, in whichever markup it is written."""

from functools import cache

from harness.repair.parser import Unreadable, compiled

TAGS = ("think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad", "analysis")
ASSISTANT = r"(?:<\|start\|>assistant\s*)?"
FINAL_CHANNEL = rf"{ASSISTANT}<\|channel\|>final\s*(?:<\|constrain\|>\w+\s*)?<\|message\|>"
# How each kind of block opens and closes.
BLOCKS = (
    *((rf"<(?:\w{{1,9}}:)?{tag}>", rf"</(?:\w{{1,9}}:)?{tag}>") for tag in TAGS),
    (r"\[think(?:ing)?\]", r"\[/think(?:ing)?\]"),
    ("◁think▷", "◁/think▷"),
    (r"<\|think(?:ing)?\|>", r"<\|?/think(?:ing)?\|>"),
    (r"<\|(?:begin_of_thought|start_thinking)\|>", r"<\|(?:end_of_thought|end_thinking)\|>"),
    (rf"{ASSISTANT}<\|channel\|>analysis\s*<\|message\|>", rf"(?:<\|end\|>\s*)?(?={FINAL_CHANNEL})|<\|end\|>(?=\s*<)"),
    (r"\Aanalysis(?=(?s:.*)assistantfinal)", "assistantfinal"),  # the same, from a server that drops special tokens
    (r"<\|channel>thought", r"<channel\|>"),
    (r"\A\s*Thinking\.\.\.(?=\r?\n)", r"\.\.\.done thinking\."),
    (r"\A\s*Here is my thought process:", r"(?m:^)Here is my response:"),
)
# A reply with none of these has no block, and needs no pattern.
HINTS = ("<", "◁", "think]", "thinking]", "thinking.", "assistantfinal", "here is my ")

# What some models put around the answer that follows their reasoning.
ANSWER_START = rf"(?i)\A\s*(?:{FINAL_CHANNEL}|<(?:answer|response|output)>|<\|(?:begin_of|start)_[a-z]+\|>)"
ANSWER_END = r"(?i)(?:</(?:answer|response|output)>|<\|(?:return|end\w*|im_end|eot_id)\|>|<turn\|>)\s*\Z"

QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
JSON_STRING = rf"""(?s:[{{\[,:]\s*+(?:{QUOTED})(?=\s*+[:,}}\]]|[ ]*+\n|\s*+\Z)|(?<="):\s*+"(?:[^"\\]|\\.)*+\Z)"""


def without_reasoning(text: str) -> str:
    """The reply without its reasoning blocks. Raises Unreadable if one never closes."""
    lower = text.lower()
    if not any(hint in lower for hint in HINTS):
        return text
    kept, start, at = [], 0, 0
    is_first_tag = True
    while mark := compiled(_marks()).search(text, at):
        kind, _, number = str(mark.lastgroup).partition("_")
        at = max(mark.end(), mark.start() + 1)
        if kind == "opens" and not _is_mentioned(text, mark.start(), at):
            kept.append(text[start : mark.start()])
            start = at = _end_of_block(text, at, BLOCKS[int(number)][1])
        elif kind == "closes" and is_first_tag:  # The chat template opened the block.
            kept, start = [""], mark.end()
        if kind != "string":
            is_first_tag = False
    if not kept:
        return text
    rest = "".join(filter(str.strip, kept)) + text[start:]
    return compiled(ANSWER_END).sub("", compiled(ANSWER_START).sub("", rest))


@cache
def _marks() -> str:
    """JSON strings are matched too, so that the search passes over the tags inside them."""
    blocks = (f"(?P<opens_{i}>{opener})|(?P<closes_{i}>{closer})" for i, (opener, closer) in enumerate(BLOCKS))
    return rf"(?i)(?P<string>{JSON_STRING})|{'|'.join(blocks)}|(?P<channel><\|channel\|>)"


def _is_mentioned(text: str, start: int, end: int) -> bool:
    """Whether a sentence speaks of the tag, as in "a <think> tag"."""
    around = text[max(start - 2, 0) : start] + "\0" + text[end : end + 2]
    return bool(compiled(r"""\w \0(?: \w|[,.])|[`"']\0[`"']""").search(around))


def _end_of_block(text: str, start: int, closer: str) -> int:
    if closing := compiled(f"(?i){closer}").search(text, start):
        return closing.end()
    raise Unreadable("cut_in_reasoning", cut=True)
