"""From the lines of an export to its posts: who wrote what, and when."""

from pathlib import Path
from typing import NamedTuple

from harness.intake.chats.layouts import KAKAO_TITLE, LAYOUTS, STAMPED, STRANGE_POST, ChatLayout
from harness.intake.chats.marks import MARK, PLACEHOLDER
from harness.intake.chats.stamps import date_numbers
from harness.records import InputError

EXPORT_FIX = "give a KakaoTalk or WhatsApp export as the app wrote it, or a list with one message a line and no stamps"
SPACES = dict.fromkeys(map(ord, "\u00a0\u202f"), " ")
INVISIBLES = dict.fromkeys(map(ord, "\u200f\u202a\u202b\u202c\u2068\u2069\ufeff"))


class Post(NamedTuple):
    """One stamped entry of an export."""

    line: int
    date: str
    time: str
    sender: str
    text: str
    has_media: bool = False

    def own_words(self, layout: ChatLayout) -> str:
        """Without what the app is known to have added."""
        text = layout.cut.sub("", self.text)
        is_uncut = text == self.text
        return (PLACEHOLDER.sub("", text) if self.has_media and is_uncut else text).rstrip(MARK + " \n").strip()


def plain_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.translate(SPACES | INVISIBLES).split("\n")]


def looks_exported(path: Path, lines: list[str]) -> bool:
    """Whether it opens as an export does, or is full of stamps. A list may quote a stamped line or two."""
    written = list(filter(None, lines))
    if any(KAKAO_TITLE.fullmatch(line) for line in written[:2]) or any(map(_is_post, written[:1])):
        return True
    is_sheet = path.suffix.lower() in (".csv", ".tsv")  # whose first column may well be a stamp
    stamped = sum(1 for line in written if _is_post(line) or (not is_sheet and STAMPED.match(line)))
    return stamped >= max(2, len(written) / 5)


def _is_post(line: str) -> bool:
    return any(layout.post.match(line) for layout in LAYOUTS)


def find_layout(lines: list[str]) -> ChatLayout:
    return max(LAYOUTS, key=lambda layout: _fit(layout, lines))


def _fit(layout: ChatLayout, lines: list[str]) -> int:
    patterns = (layout.post, layout.notice, layout.heading)
    return sum(any(pattern.match(line) for pattern in patterns) for line in lines)


def read_posts(path: Path, layout: ChatLayout, lines: list[str]) -> list[Post]:
    heads: list[tuple[Post, list[str]]] = []
    body: list[str] | None = None  # the lines of the post or notice being read
    date = "2000-01-01"  # until a separator gives one: only the time between posts matters
    for number, line in enumerate(lines, 1):
        if found := layout.notice.match(line) or layout.post.match(line):
            date = found.groupdict().get("date", date)
            if body and _is_heading_of(date, layout, body[-1]):
                body.pop()
            if found.re is layout.notice:
                body = [] if MARK in line else None  # Only a marked notice, such as a poll, runs on below.
            else:
                body = []
                sender, has_media = sender_name(found["sender"]), line.startswith(MARK)
                post = Post(number, date, found["time"], sender, found["text"] or "", has_media)
                heads.append((post, body))
        elif _is_post(line) or STRANGE_POST.match(line):
            problem = f"the line is not in the layout of the others ({layout.name})" if heads else "unknown layout"
            raise InputError(f"{path}:{number}: {problem}; {EXPORT_FIX}")
        elif found := layout.aside.match(line):
            date = found.groupdict().get("date") or date
        elif KAKAO_TITLE.fullmatch(line) and (body is None or _opens_file(lines, number)):
            continue
        elif body is not None:
            body.append(line)
        elif line and not layout.heading.match(line):
            raise InputError(
                f"{path}:{number}: the file looks like a chat export, but this line fits no known layout; {EXPORT_FIX}"
            )
    return [post._replace(text="\n".join([post.text, *body])) for post, body in heads]


def _is_heading_of(date: str, layout: ChatLayout, line: str) -> bool:
    heading = layout.heading.match(line)
    return heading is not None and date_numbers(heading["date"]) == date_numbers(date)


def _opens_file(lines: list[str], number: int) -> bool:
    """Whether the line is one of the two that open an export, as where several are joined."""
    return sum(bool(KAKAO_TITLE.fullmatch(line)) for line in lines[number - 2 : number + 1]) > 1


def sender_name(sender: str) -> str:
    """Without the tilde that marks someone who is not among the contacts."""
    return " ".join(sender.translate(INVISIBLES).replace(MARK, "").split()).removeprefix("~").strip() or sender
