"""The form of a Korean particle, which depends on how the word before it ends when it is read aloud."""

RIEUL = 8  # the place of ㄹ among the final consonants; 0 is none
# Digits and letters by their Korean names: 1 is 일, and M is 엠.
READ_AS = dict(zip("0123456789lmnr%", "영일이삼사오육칠팔구엘엠엔알트", strict=True))
UNITS = {"mm": "터", "cm": "터", "ml": "터", "kg": "램", "g": "램", "m": "터", "l": "터"}  # after a number


def with_particle(text: str, forms: str) -> str:
    """`forms` is the form after a consonant, a slash, and the form after a vowel, such as 을/를."""
    after_consonant, after_vowel = forms.split("/")
    final = _final_consonant(text)
    sounds_open = not final or (final == RIEUL and after_consonant.startswith("으"))
    return text + (after_vowel if sounds_open else after_consonant)


def _final_consonant(text: str) -> int:
    if text.endswith(")") and (before := text.rpartition("(")[0].strip()):  # An aside is not read aloud.
        text = before
    spoken = "".join(c for c in text.lower() if c.isalnum() or c == "%")
    number = spoken.rstrip("cgklm")
    last = UNITS.get(spoken[len(number) :], "") if number[-1:].isdigit() else ""
    last = last or READ_AS.get(spoken[-1:], spoken[-1:])
    return (ord(last) - ord("가")) % 28 if "가" <= last <= "힣" else 0
