"""Telling a chat from other files, and reading it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from harness.catalog.table import ENCODING_FIX, WORKBOOKS, read_table
from harness.files import read_text
from harness.intake.chats import mac
from harness.intake.chats.archive import unzip
from harness.intake.chats.exchanges import Chat, Room, customer_messages
from harness.intake.chats.layouts import MAC, ChatLayout
from harness.intake.chats.logs import read_log
from harness.intake.chats.marks import MARK
from harness.intake.chats.posts import (
    EXPORT_FIX,
    Post,
    find_layout,
    looks_exported,
    plain_lines,
    read_posts,
    sender_name,
)
from harness.intake.chats.stamps import moments
from harness.records import InputError

JSON_FILES = (".jsonl", ".ndjson", ".json")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")  # The reader of sheets says how to save them.
MAX_SENDERS_LISTED = 30


def read_chat(path: Path, shop: Sequence[str], encoding: str | None) -> Chat | None:
    """The customers' messages, or None if the file is plainly no chat export. Raises InputError.

    `shop` holds the senders who speak for the shop.
    """
    if path.suffix.lower() in JSON_FILES:
        chat = read_log(path)
    else:
        export = _read_export(path, shop, encoding)
        chat = _chat(path, *export, shop) if export else None
    if chat and not chat.messages:
        raise InputError(f"{path}: no customer writes anything in this chat ({chat.layout}); check the file and --shop")
    return chat


def _read_export(path: Path, shop: Sequence[str], encoding: str | None) -> tuple[ChatLayout, list[Post]] | None:
    suffix = path.suffix.lower()
    if suffix in OTHER_WORKBOOKS:
        return None
    if suffix in WORKBOOKS:
        posts = mac.posts_in_table(path, read_table(path, encoding), shop)
        return None if posts is None else (MAC, posts)
    lines = plain_lines(unzip(path, encoding) if suffix == ".zip" else read_text(path, encoding, ENCODING_FIX))
    if (posts := mac.posts_in_text(path, lines, shop)) is not None:
        return MAC, posts
    if suffix != ".zip" and not looks_exported(path, lines):
        return None
    layout = find_layout(lines)
    return layout, read_posts(path, layout, lines)


def _chat(path: Path, layout: ChatLayout, posts: list[Post], shop: Sequence[str]) -> Chat:
    if not posts:
        raise InputError(f"{path}: the file looks like a chat export, but holds no message; {EXPORT_FIX}")
    sent = moments([(post.date, post.time) for post in posts])
    if len(sent) < len(posts):
        line, date, time, *_ = posts[len(sent)]
        raise InputError(f'{path}:{line}: "{date} {time}" is no time as the others are written; {EXPORT_FIX}')
    customers = _customers(path, layout, posts, shop)
    room, marked = Room(customers), []
    for post, moment in zip(posts, sent, strict=True):
        words = post.own_words(layout)
        if text := words.replace(MARK, "").strip():
            room.add_post(post._replace(text=text), moment)
            if words.startswith(MARK):
                marked.append(post.line)
    messages = [message for turns in room.exchanges for message in customer_messages(turns)]
    return Chat(layout.name, customers, sorted(messages), marked)


def _customers(path: Path, layout: ChatLayout, posts: list[Post], shop: Sequence[str]) -> list[str]:
    senders = Counter(post.sender for post in posts)
    staff = {sender_name(normalize("NFC", name)).casefold(): name for name in shop}
    strangers = sorted(staff.keys() - {sender.casefold() for sender in senders})
    if strangers or not staff:
        problem = f'nobody called "{staff[strangers[0]]}" writes here' if strangers else f"a chat from {layout.name}"
        listed = [f'"{sender}" ({count})' for sender, count in senders.most_common(MAX_SENDERS_LISTED)]
        rest = f" and {len(senders) - MAX_SENDERS_LISTED} more" if len(senders) > MAX_SENDERS_LISTED else ""
        raise InputError(
            f"{path}: {problem}; name each sender who speaks for the shop with --shop NAME. "
            f"The senders are: {', '.join(listed)}{rest}"
        )
    return [sender for sender in senders if sender.casefold() not in staff]
