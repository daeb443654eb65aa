"""E-mail addresses, and phone, card, account and resident numbers."""

import re
from collections.abc import Callable

from harness.intake.masking.rules import NO_UNIT, Rule, label, rule
from harness.intake.patterns import any_of, either

NUMBER_KINDS = ("phone", "card", "account", "resident")
# A star joins a size, as in 300*250, but alone it is a chat's bold type.
NUMBER_START = r"(?<![A-Za-z\d_#$£€₩×+])(?<![A-Za-z\d][-*])(?<!\d[.,](?=[1-9]))"
NUMBER_END = r"(?![A-Za-z\d_%×]|[-.*]\d|-[A-Z]|,\d{3}(?![\d.-])|원|개)"
GAP = r"(?: ?[.-] ?| )"
FIGURE = re.compile(
    either(
        r"[1-9]\d{0,3}0(?:[ .-][1-9]\d{0,3}0)+",  # round sizes in a row
        r"(?:19|20)\d\d[ .-]?(?:0[1-9]|1[0-2])[ .-]?[0-3]\d(?: \d+)?",  # a date, and perhaps an amount after it
        r"[0-3]?\d[.-][0-3]?\d[.-](?:19|20)\d\d(?: \d+)?",
    )
)
REFERENCE = re.compile(
    label(
        either(
            any_of(r"p\.?o sku ref reference invoice tracking barcode ean upc 품번 바코드 운송장 송장 발주서"),
            r"(?:order|item|part|product|model|lot)(?= ?(?:no\b|number|code|id|#|:))(?: id)?|purchase order",
            r"(?:주문|발주|상품|제품|품목|모델) ?(?:번호|코드)",
        )
    )
    + r"\Z"
)

EMAIL = r"(?<![A-Za-z\d._%+-])[A-Za-z\d._%+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,5}[A-Za-z]{2,24}(?![A-Za-z])"

# An international number ends with the group that holds its tenth digit: an amount may follow.
WORLD_PHONE = r"\(?\+[1-9](?:(?: ?\(0\) ?|[ ()-]{0,2})\d){9}\d{0,5}(?:-\d{2,4}){0,2}"
KOREAN_AREA = r"0(?:2|1[016789]|[3-6][1-5]|70|80|50\d)"
KOREAN_PHONE = rf"(?:\({KOREAN_AREA}\) ?|{KOREAN_AREA}(?:\) ?|{GAP})?)\d{{3,4}}{GAP}?\d{{4}}"
UK_PHONE = either(
    r"\(?0[1-37]\d{3}\)?[ -]?\d{3}[ -]?\d{3}",
    r"\(?0[1-38]\d\d\)?[ -]\d{3}[ -]?\d{4}",
    r"\(?02\d\)?[ -]\d{4}[ -]?\d{4}",
)
US_PHONE = r"(?:\+?1[.-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}"
LOCAL_PHONE = either(r"(?:1 ?)?\d{3} ?\d{3}[ -]?\d{4}", r"\d{3,4}-\d{4}", r"0(?:[ .-]?\d){8}\d{0,4}")
PHONE_LABEL = label(
    any_of(r"phone telephone tel mobile cell call text whatsapp fax reach my\snumber 전화 연락처 휴대폰 핸드폰 팩스")
)

CARD = either(r"\d{4}(?:[ -]?\d{4}){3}", r"3\d{3}[ -]?\d{6}[ -]?\d{5}")
CARD_LABEL = label(any_of("card visa mastercard amex 카드"))
BIRTH_DATE = r"\d\d(?:0[1-9]|1[0-2])[0-3]\d"
RESIDENT_LABEL = label("(?:주민|외국인) ?(?:등록)?")

ACCOUNT = either(r"\d{2,6}(?:-\d{1,8}){1,4}(?<=[\d-]{11})", rf"\d{{3}}(?: ?\d){{7}}\d{{0,6}}{NO_UNIT}")
BANK = either(r"[가-힣]{2,4}(?:은행|뱅크)", any_of("국민 신한 농협 수협 신협 우체국 새마을금고 카뱅 토스"))
ACCOUNT_LABEL = label(either(BANK, "계좌", r"(?:우리|하나|기업)(?= \d{3,4}-\d{2,6}-)"))
ENGLISH_ACCOUNT_LABEL = label(any_of("account acct acc a/c routing"))
IBAN = r"[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?"
IBAN_LENGTHS = {"GB": 22, "IE": 22, "DE": 22, "NL": 18, "BE": 16, "AT": 20, "ES": 24, "FR": 27, "CH": 21}
KNOWN_IBAN = either(*(rf"{country}\d\d(?: ?[A-Z\d]){{{length - 4}}}" for country, length in IBAN_LENGTHS.items()))


def _number(kind: str, it: str, before: str = "", after: str = "", check: Callable[[str], bool] = bool) -> Rule:
    """A rule for digits that are no part of a longer number, a code, a price or a size."""
    return rule(kind, it, before or NUMBER_START, NUMBER_END + after, lambda it: not FIGURE.fullmatch(it) and check(it))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


NUMBER_RULES = (
    rule("email", EMAIL),
    _number("resident", rf"{BIRTH_DATE} ?- ?[1-8](?:\d{{6}}|\*{{6}})"),
    _number("resident", r"\d{6}[ -]?\d{7}", before=RESIDENT_LABEL),
    _number("card", CARD, before=CARD_LABEL),
    _number("card", r"\d{4}(?:-\d{4}){3}"),
    _number("card", rf"(?=[2-69]){CARD}", after=NO_UNIT, check=_passes_luhn),
    rule("account", rf"(?i:{KNOWN_IBAN})", before=label("iban"), after=r"\b"),
    rule("account", KNOWN_IBAN, before=r"\b", after=r"\b"),
    _number("account", IBAN, before=label("iban"), after=NO_UNIT),
    _number("account", ACCOUNT, before=ACCOUNT_LABEL),
    _number("account", either(ACCOUNT, r"\d{8,9}"), before=ENGLISH_ACCOUNT_LABEL),
    _number("account", r"\d\d[ -]?\d\d[ -]?\d\d(?:,? \d{8})?", before=label("sort code")),
    _number("phone", either(WORLD_PHONE, KOREAN_PHONE, UK_PHONE)),
    _number("phone", either(KOREAN_PHONE, UK_PHONE, US_PHONE), before=PHONE_LABEL),
    _number("phone", r"[1-9]\d{9,14}", before=r"(?:(?<!\w)@|wa\.me/)"),  # as WhatsApp mentions and links one
    _number("phone", r"[1-9]\d{10,12}", before=PHONE_LABEL, after=NO_UNIT),
    _number("phone", US_PHONE, after=NO_UNIT),
    _number("phone", LOCAL_PHONE, before=PHONE_LABEL, after=NO_UNIT),
    _number("account", ACCOUNT, after=rf"(?= ?\(?{BANK}(?![가-힣]))"),
)
