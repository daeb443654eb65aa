"""Small typos: one letter, or one Korean jamo, added, dropped, changed or swapped with the next."""

from collections import defaultdict
from collections.abc import Iterable

from harness.catalog.language import is_hangul

_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_FINALS = ["", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"]


def _letters(word: str) -> str:
    """A word as it is typed, key by key."""
    if not is_hangul(word):
        return word
    codes = [ord(syllable) - ord("가") for syllable in word]
    return "".join(_INITIALS[c // 588] + chr(ord("ㅏ") + c // 28 % 21) + _FINALS[c % 28] for c in codes)


def _is_typo(typed: str, meant: str) -> bool:
    same = next((at for at, letter in enumerate(typed) if letter != meant[at : at + 1]), len(typed))
    one, other = typed[same:], meant[same:]
    if one == other[1:] or (one[:2] == other[1::-1] and one[2:] == other[2:]):
        return True
    # In a short word, or at the end of an English one, another letter makes another word.
    roomy = len(meant) > 4 and (len(one) > 1 or not typed.isascii()) if typed.isascii() else len(meant) > 5
    return (roomy and one[1:] == other[1:]) or (one[1:] == other and (roomy or one[:1] == typed[same - 1]))


class Speller:
    """One edit leaves either end of a word whole, so words are filed under both ends."""

    def __init__(self, words: Iterable[str]) -> None:
        self._filed: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
        for word in filter(str.isalpha, words):
            heads = range(len(word) - 2) if is_hangul(word) else ()  # the last noun of a compound
            for part in {word, *(word[start:] for start in heads)}:
                letters = _letters(part)
                for end in _ends(letters, len(letters)):
                    self._filed[end, len(letters)][letters] = part

    def correct(self, word: str) -> list[str]:
        """The words that `word` may be a typo of."""
        typed = _letters(word)
        if len(typed) < (5 if is_hangul(word) else 4):
            return []
        lengths = range(len(typed) - 1, len(typed) + 2)
        shelves = [self._filed.get((end, length), {}) for length in lengths for end in _ends(typed, length)]
        return sorted({part for shelf in shelves for meant, part in shelf.items() if _is_typo(typed, meant)})


def _ends(letters: str, length: int) -> tuple[str, str]:
    """As they are filed for words of this length."""
    return letters[: 2 if length > 4 else 1] + "-", "-" + letters[-2:]
