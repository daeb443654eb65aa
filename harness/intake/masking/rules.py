"""What the rules for numbers and for addresses are made of."""

import re
from collections.abc import Callable
from typing import NamedTuple

from harness.intake.patterns import any_of

UNIT = any_of("mm cm m km kg g mg ml l oz lbs? ft pcs? ea each x pack box boxes bags? cases? rolls? trays? dozen")
COUNTER = any_of("개 박스 상자 봉지 봉 롤 묶음 장 매 병 팩 통 캔 단 판 포대 포 세트 마리 근 킬로 키로 미리 원 만원")
NO_UNIT = rf"(?! ?(?i:{UNIT})(?![A-Za-z])| ?{COUNTER}(?:씩|만|요|이요|주세요)?(?![가-힣]| ?\d))"


class Rule(NamedTuple):
    kind: str
    pattern: re.Pattern[str]  # its group "it" is masked, and the rest is evidence
    check: Callable[[str], bool]


def label(words: str) -> str:
    """Words that announce a value, with what may stand between them and it."""
    filler = any_of(r"numbers? no\b code is me us on at 번호 은 는 가")
    return rf"(?i:(?<![a-z]){words}(?:[ .]{{0,2}}{filler}){{0,3}})[\s:#.)=-]{{0,4}}"


def rule(kind: str, it: str, before: str = "", after: str = "", check: Callable[[str], bool] = bool) -> Rule:
    return Rule(kind, re.compile(f"{before}(?P<it>{it}){after}"), check)
