"""From posts to exchanges, each between the shop and one customer, and from those to messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from harness.intake.chats.posts import Post

CUSTOMER, SHOP = "customer", "shop"
BURST = timedelta(minutes=10)  # lines no further apart are one message
SILENCE = timedelta(hours=8)  # ends an exchange
WAIT = timedelta(days=3)  # for an answer that is due, which may come after a weekend
MAX_TURNS = 10
MAX_WAITING = 20  # how many of a room's last speakers a reply that names nobody may be for
NAME_WORD = re.compile(r"[가-힣]{2,20}?(?=님|씨|사장님|고객님|\b)|[^\W\d]{2,}")
STEM = re.compile(r"\b(?:[가-힣]{2}|[a-z]{4})")  # of a word, whatever its ending


class ChatMessage(NamedTuple):
    line: int
    text: str
    turns: tuple[tuple[str, str], ...]  # each a role and its text, oldest first


class Chat(NamedTuple):
    layout: str
    senders: list[str]  # the customers
    messages: list[ChatMessage]
    marked: Sequence[int] = ()  # the lines that were kept although they look like the app's own


class ChatTurn(NamedTuple):
    line: int
    role: str
    texts: list[str]


class Room:
    """Sorts posts into exchanges, each between the shop and one customer."""

    def __init__(self, customers: list[str]) -> None:
        self.exchanges: list[list[ChatTurn]] = []
        self._customers = set(customers)
        self._open: dict[str, tuple[datetime, list[ChatTurn]]] = {}  # by customer, the last active at the end
        self._stems: dict[str, set[str]] = {}  # of each waiting customer's unanswered words
        self._called: dict[str, set[str]] = defaultdict(set)
        for customer in customers:
            for word in NAME_WORD.findall(customer):
                self._called[word].add(customer)
                if re.fullmatch("[가-힣]{3}", word):
                    self._called[word[1:]].add(customer)  # the given name

    def add_post(self, post: Post, moment: datetime) -> None:
        if post.sender in self._customers:
            self._add(post.sender, CUSTOMER, post, moment)
            self._stems.setdefault(post.sender, set()).update(STEM.findall(post.text.lower()))
            return
        for customer in self._addressees(post.text, moment):
            self._add(customer, SHOP, post, moment)
            self._stems.pop(customer, None)

    def _addressees(self, text: str, moment: datetime) -> list[str]:
        """Whom the reply names; else the waiting customer whose words it takes up; else the last one active."""
        if len(self._customers) == 1:
            return list(self._customers)
        called = [self._called[word] for word in set(NAME_WORD.findall(text)) if word in self._called]
        if len(surely := {name for names in called if len(names) == 1 for name in names}) > 1:
            return sorted(surely)
        named = Counter(name for names in called for name in names)
        recent = [name for name in islice(reversed(self._open), MAX_WAITING) if moment - self._open[name][0] <= WAIT]
        stems = set(STEM.findall(text.lower()))

        def likelihood(name: str) -> tuple[int, int]:
            return named[name], len(stems & self._stems.get(name, set()))

        return [max([*recent, *sorted(named)], key=likelihood)] if recent or named else []

    def _add(self, customer: str, role: str, post: Post, moment: datetime) -> None:
        last, turns = self._open.pop(customer, (moment, []))
        gap = abs(moment - last)
        if not turns or gap > (WAIT if _is_due(role, turns[-1]) else SILENCE):
            turns = []
            self.exchanges.append(turns)
        add_turn(turns, ChatTurn(post.line, role, [post.text]), joins=gap <= BURST)
        self._open[customer] = moment, turns


def _is_due(role: str, last: ChatTurn) -> bool:
    """Whether this side owes an answer: the shop to any message, a customer to a question."""
    return role != last.role and (role == SHOP or "?" in last.texts[-1])


def add_turn(turns: list[ChatTurn], turn: ChatTurn, joins: bool = True) -> None:
    if joins and turns and turns[-1].role == turn.role:
        turns[-1].texts.extend(turn.texts)
    else:
        turns.append(turn)


def customer_messages(turns: list[ChatTurn]) -> Iterator[ChatMessage]:
    said = [(turn.role, "\n".join(turn.texts)) for turn in turns]
    for at, (role, text) in enumerate(said):
        if role == CUSTOMER:
            yield ChatMessage(turns[at].line, text, tuple(said[max(at - MAX_TURNS, 0) : at]))
