"""Slips of the finger that leave no doubt about the word."""

from difflib import get_close_matches

from harness.catalog.language import is_hangul, stem
from harness.hunting.index import Index

MIN_LETTERS = 6
MIN_SYLLABLES = 3
# A Hangul syllable's code is made of its first consonant, its vowel and its last consonant.
PER_VOWEL = 28
PER_CONSONANT = 21 * PER_VOWEL
SOUNDS_ALIKE = {1: 5, 5: 1}  # ㅐ and ㅔ
DOUBLES_WITH_SHIFT = (0, 3, 7, 9, 12)  # ㄱ ㄷ ㅂ ㅅ ㅈ, each followed by its double


def misspellings(name: str, index: Index) -> list[str]:
    """The name with one slip in its longest word, where that comes near no other word of the catalog."""
    word = max(filter(str.isalpha, name.split()), key=len, default="")
    if all(map(is_hangul, word)):
        slips = _hangul_slips(word) if len(word) >= MIN_SYLLABLES else []
    else:
        slips = [slip for slip in _latin_slips(word) if _nearest(slip, index) == [stem(word.lower())]]
    return [name.replace(word, slip, 1) for slip in slips if not index.fitting(slip)]


def _latin_slips(word: str) -> list[str]:
    """A letter dropped, two swapped, and one doubled."""
    if len(word) < MIN_LETTERS:
        return []
    middle = len(word) // 2
    start, letter, following, end = word[:middle], word[middle], word[middle + 1], word[middle + 2 :]
    return [start + following + end, start + following + letter + end, start + 2 * letter + following + end]


def _nearest(slip: str, index: Index) -> list[str]:
    slip = stem(slip.lower())
    return get_close_matches(slip, index.words_by_initial.get(slip[0], []), cutoff=0.75)


def _hangul_slips(word: str) -> list[str]:
    slips = []
    for at, syllable in enumerate(word):
        consonant, rest = divmod(ord(syllable) - ord("가"), PER_CONSONANT)
        vowel = rest // PER_VOWEL
        if vowel in SOUNDS_ALIKE:
            shift = (SOUNDS_ALIKE[vowel] - vowel) * PER_VOWEL
        elif consonant in DOUBLES_WITH_SHIFT:
            shift = PER_CONSONANT
        else:
            continue
        slips.append(word[:at] + chr(ord(syllable) + shift) + word[at + 1 :])
    return slips
