"""How much the JSON reader recovers from real broken replies, and whether it leaves valid JSON alone.

    python tests/benchmarks/repair_recovery.py VALID_JSON_FOLDER REPLIES.jsonl

Each row of the replies has a `text` that should hold an object with an `answer`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from harness.repair import Unreadable, extract


def valid_documents(folder):
    paths, same = sorted(folder.glob("*.json")), 0
    for path in paths:
        text = path.read_bytes().decode()
        try:
            same += repr(tuple(extract(text, lambda _: True))) == repr((json.loads(text), False, None))
        except Unreadable as why:
            print(f"refused {path.name}: {why}")
    print(f"valid documents read as json.loads reads them: {same} of {len(paths)}")


def is_as_written(answer, text):
    """Whether the reply spells this value after an `answer` key, spaces, quotes and backslashes apart."""

    def bare(written):
        return re.sub(r"""[\s\\"']""", "", written).lower().replace("none", "null")

    spellings = [json.dumps(answer, ensure_ascii=False), json.dumps(answer), str(answer)]
    if isinstance(answer, float):
        spellings.append(f"{answer:.2f}")
    return any(re.search(f"answer:{re.escape(bare(one))}(?:[,}}`/#]|$)", bare(text)) for one in spellings)


def broken_replies(path):
    texts, outcomes = [json.loads(line)["text"] for line in path.read_bytes().splitlines()], Counter()
    for text in texts:
        try:
            value, _, open_at = extract(text, lambda value: isinstance(value, dict) and "answer" in value)
        except Unreadable:
            outcomes["refused"] += 1
        else:
            whole = not open_at or open_at[0] != "answer"
            outcomes["cut" if not whole else "recovered" if is_as_written(value["answer"], text) else "altered"] += 1
    for outcome in ("recovered", "altered", "cut", "refused"):
        print(f"{outcome}: {outcomes[outcome]} of {len(texts)} ({outcomes[outcome] / len(texts):.1%})")


if __name__ == "__main__":
    valid_documents(Path(sys.argv[1]))
    broken_replies(Path(sys.argv[2]))
