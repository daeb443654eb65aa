"""The words of a message, each with its role and the items that it fits."""

import re
from functools import lru_cache
from itertools import chain

from harness.catalog import compounds
from harness.catalog.language import ATOM, Roles, figure, fold, is_hangul, roles_of, stem, synonyms
from harness.catalog.lexicon import NONE, Lexicon, Size, Skus
from harness.catalog.units import Unit

# Where the language gives a word several roles, the first of these holds until its neighbours say otherwise.
ROLES = (
    *("correction", "negation", "stop", "thanks", "comma", "joiner", "with", "aside", "number", "article", "cancel"),
    *("change", "inquiry", "order", "past", "reference", "hedge", "each", "addition", "pointer", "ending", "linking"),
    *("adverbial", "pronoun", "code", "times", "filler", "particle", "describing"),
)
NOUNS = frozenset(("word", "unknown", "alias", "sku"))
LONGEST_SKU = 12  # in atoms
_NO_SIZE = Size(0, None)
_NEW_LINE = re.compile(r"[^\S\n]*\n\s*(?:\(?\d{1,3}[.)](?!\d))?")  # with its number in a list
_CHUNK = re.compile(r"\s*\S{1,200}|\s+")


class Token:
    """Shared between messages, so never changed once it is made.

    Besides the language's roles there are `word` (of the catalog), `sku`, `alias`, `size` and `unknown`.
    """

    __slots__ = ("best", "raw", "role", "roles", "size", "skus", "spellings", "text", "typo", "unit")

    def __init__(self, raw: str, text: str, role: str, skus: Skus = NONE, best: Skus = NONE) -> None:
        self.raw = raw  # as written, with the spaces and marks before it
        self.text = text
        self.role = role
        self.skus = skus  # the items that it fits
        self.best = best  # those that it fits best, if it has a preference
        self.roles: Roles = {}
        self.spellings: tuple[str, ...] = ()  # the catalog's words, or parts of them, that it says
        self.size = _NO_SIZE
        self.unit: Unit | None = None  # what it would mean after a number
        self.typo = False

    @property
    def is_variant(self) -> bool:
        return "colour" in self.roles or "grade" in self.roles

    def but(self, **changes: object) -> "Token":
        twin = object.__new__(Token)
        for name in self.__slots__:
            setattr(twin, name, changes[name] if name in changes else getattr(self, name))
        return twin


def spell_number(words: list[Roles]) -> float:
    total = pending = 0.0
    for roles in words:
        if "multiplier" in roles:
            factor = float(roles["multiplier"])
            total = (total + pending) * factor if 0 < total < factor else total + (pending or 1) * factor
            pending = 0
        else:
            pending += float(roles.get("number") or roles.get("bound") or roles.get("digit") or 1)
    return total + pending


class Words:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._chunk = lru_cache(maxsize=20_000)(self._read_chunk)
        self.word = lru_cache(maxsize=20_000)(self._word)

    def of(self, text: str) -> list[Token]:
        """Text that follows a word without a space may begin with a particle."""
        return list(chain.from_iterable(map(self._chunk, _CHUNK.findall(text))))

    def _read_chunk(self, chunk: str) -> list[Token]:
        folded = fold(chunk)
        spaces = len(chunk) - len(chunk.lstrip())
        done = len(line[0]) if (line := _NEW_LINE.match(chunk)) else 0
        tokens = [Token(chunk[:done], "\n", "stop")] if line else []
        atoms = list(ATOM.finditer(folded))
        for position, atom in enumerate(atoms):
            if atom.start() < done or (position and atom[0] == atoms[position - 1][0] in ".,!?"):  # "..." is one stop
                continue
            if quoted := self._sku(folded, atoms[position : position + LONGEST_SKU]):
                end, sku = quoted
                found = [Token(chunk[done:end], fold(sku), "sku", frozenset([sku]))]
            elif is_hangul(atom[0]):
                attached = "known" if position or not spaces else ""
                before = "numeral" if position and figure(atoms[position - 1][0]) is not None else attached
                found = self._korean(chunk[done : atom.start()], atom[0], before)
            else:
                found = self._atom(chunk[done : atom.end()], atom[0])
            tokens += found
            done += sum(len(token.raw) for token in found)
        if done < len(chunk):  # marks that mean nothing
            last = tokens.pop() if tokens and tokens[-1].text != "\n" else Token("", "", "filler")
            tokens.append(last.but(raw=last.raw + chunk[done:]))
        return tokens

    def _sku(self, folded: str, atoms: list[re.Match[str]]) -> tuple[int, str] | None:
        """The longest SKU that starts here, unless it could as well be a number or a word."""
        start = atoms[0].start()
        for atom in reversed(atoms):
            text = folded[start : atom.end()]
            if (sku := self.lexicon.sku(text)) and not (text.isdecimal() and text[0] != "0"):
                glued = any(c.isascii() and c.isalnum() for c in folded[start - 1 : start] + folded[atom.end() :][:1])
                if not (glued or roles_of(text) or self.lexicon.containing(stem(text))):
                    return atom.end(), sku
        return None

    def _atom(self, raw: str, atom: str) -> list[Token]:
        if (value := figure(atom)) is not None:
            return [Token(raw, atom, "number").but(size=Size(value, None))]
        if not (atom[0].isalnum() or roles_of(atom)):
            return []
        token = self.word(raw, atom)
        if token.role != "unknown":
            return [token]
        for cut in range(3, len(atom) - 2):  # two words run together
            if atom[:cut] in self.lexicon.words and stem(atom[cut:]) in self.lexicon.words:
                return [self.word(raw[: cut - len(atom)], atom[:cut]), self.word(raw[cut - len(atom) :], atom[cut:])]
        return [self._typo(raw, atom) or self._typo(raw, stem(atom)) or token]

    def _word(self, raw: str, text: str) -> Token:
        roles, own, lexicon = roles_of(text), stem(text), self.lexicon
        spellings = (own, *map(stem, synonyms(text)))
        skus, best = lexicon.word([word for spelling in spellings for word in lexicon.containing(spelling)])
        if len(spellings) > 1:
            best = lexicon.word(lexicon.containing(own))[0]
        role = next(filter(roles.__contains__, ROLES), "")
        fills_a_cell = own in lexicon.whole_cells and len(own) > 1 and role not in ("number", "correction")
        if len(spellings) > 1 or (skus and (role in ("", "pointer") or fills_a_cell)):
            role = "word"
        unit = lexicon.unit(own)
        token = Token(raw, own, role or ("filler" if unit or "time" in roles else "unknown"), skus, best)
        token.roles, token.spellings, token.unit = roles, spellings, unit
        if role in ("number", "article"):
            token.size = Size(spell_number([roles]), None)
        return token

    def _typo(self, raw: str, text: str) -> Token | None:
        meant = self.lexicon.speller.correct(text)
        return self._standing_for(raw, text, meant, [w for part in meant for w in self.lexicon.containing(part)])

    def _standing_for(self, raw: str, text: str, spellings: list[str], words: list[str]) -> Token | None:
        token = Token(raw, text, "word", *self.lexicon.word(words))
        token.spellings, token.typo = tuple(spellings), True
        return token if words else None

    def _korean(self, lead: str, run: str, before: str) -> list[Token]:
        pieces = compounds.split(run, before, self.lexicon)
        if any(piece.kind == "unknown" for piece in pieces):
            for end in range(min(len(run), compounds.LONGEST_PIECE), 1, -1):
                if typo := self._typo(lead + run[:end], run[:end]):
                    rest = compounds.split(run[end:], "known", self.lexicon)
                    if all(piece.kind != "unknown" for piece in rest):
                        return [typo, *(self._piece(piece.text, piece) for piece in rest)]
        tokens = [self._piece(piece.text if n else lead + piece.text, piece) for n, piece in enumerate(pieces)]
        if not tokens[-1].roles.keys().isdisjoint(("ending", "linking", "adverbial", "inquiry")):
            # A verb, a time or a place says nothing of which item is meant.
            return [token.but(role="remark") if token.role == "unknown" else token for token in tokens]
        return tokens

    def _piece(self, raw: str, piece: compounds.Piece) -> Token:
        text = piece.text
        if piece.kind == "unknown":
            return Token(raw, text, "unknown")
        if piece.kind == "head" and (head := self._standing_for(raw, text, [text], self.lexicon.ending_in(text))):
            return head.but(roles=roles_of(text), unit=self.lexicon.unit(text))
        token = self.word(raw, text)
        if piece.kind == "numeral":
            words = compounds.numeral_words(text)
            size = Size(spell_number(words), None)
            if "number" in words[0] or len(words) > 1:
                return token.but(role="number", size=size, roles={"multiplier": ""} if "multiplier" in words[0] else {})
            return token.but(size=size, roles={**token.roles, "bound": ""})
        return token.but(role="particle") if piece.kind == "suffix" and token.role == "word" else token
