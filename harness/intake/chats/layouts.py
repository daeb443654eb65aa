"""What is known of each chat app's export. `posts.py` reads a file by these facts."""

import re
from typing import NamedTuple

from harness.intake.chats.marks import MARK, NOTICE
from harness.intake.chats.stamps import ANY_DATE, AT, DAY, ENGLISH_DATE, HALF, KOREAN_DATE, NUMERIC_DATE, TIME
from harness.intake.patterns import either


class ChatLayout(NamedTuple):
    """Each pattern but the last matches from the start of a line."""

    name: str
    post: re.Pattern[str]  # has a time, a sender and a text, and a date unless `aside` gives it
    notice: re.Pattern[str]  # a stamped line of the app's own
    aside: re.Pattern[str]  # a bare line of the app's own
    heading: re.Pattern[str]  # a date that is the app's only above that day's posts: a customer could write it too
    cut: re.Pattern[str]  # what to cut from a post


def _layout(name: str, post: str, notice: str = "", aside: str = "", heading: str = "", cut: str = "") -> ChatLayout:
    patterns = (post, notice, aside, heading, cut)
    return ChatLayout(name, *(re.compile(pattern or "(?!)", re.MULTILINE) for pattern in patterns))


TEXT = r"(?: (?P<text>.*))?$"

# Android spells the month out and iOS cuts it short, so "May" alone cannot tell them apart.
ANDROID_STAMP = rf"(?P<date>{KOREAN_DATE}|{ENGLISH_DATE}){AT}{TIME}"
IOS_STAMP = rf"(?P<date>\d{{4}}\. \d\d?\. \d\d?\.|(?=(?:\d\d? )?\w{{3}} |Sept ){ENGLISH_DATE}){AT}{TIME}"
KAKAO_POST = rf", (?P<sender>.{{1,80}}?) :{TEXT}"
KAKAO_TITLE = re.compile(
    either(
        r".* 카카오톡 대화",
        r"KakaoTalk Chats with .*",
        r"Talk_.*\.txt",
        r"(?:저장한 날짜|Date Saved) ?: .*",
    )
)
KAKAO_EVENT = either(
    r".{1,80}님이 (?:들어왔|나갔|.{1,500}님을 초대(?:하였|했))습니다\.",
    r".{1,80}님을 내보냈습니다\.",
    r".{1,80} (?:joined|left) this chatroom\.",
    r"메시지가 삭제되었습니다\.",
    r"채팅방 관리자가 메시지를 가렸습니다\.",
)
KAKAO_STAND_IN = either(
    r"사진(?: \d+장)?|동영상|이모티콘|음성메시지|삭제된 메시지입니다\.",
    r"Photos?|\d+ [Pp]hotos|Videos?|Emoticons?|Voice Note|This message (?:was|has been) deleted\.",
    r"(?:파일|File): .*\.\w{2,5}",
    r"[\w-]+\.(?:jpe?g|png|gif|webp|mp4|m4a)",
    KAKAO_EVENT,
)
KAKAO_CUT = rf"\A{KAKAO_STAND_IN}\s*\Z|^\((?:이모티콘|Emoticons?)\)"

WHATSAPP_STAMP = rf"(?P<date>{NUMERIC_DATE}){AT}{TIME}"
WHATSAPP_POST = rf"(?P<sender>.{{1,80}}?):{TEXT}"
WHATSAPP_RENAMING = r'[^:]{1,80} (?:changed|created) [^:]{0,80}["“]'  # the group's name may hold a colon
WHATSAPP_STAND_IN = either(
    r"<[^<>\d\n]{1,40}>",  # "<Media omitted>", in any language
    r"(?:This message was deleted|You deleted this message|삭제된 메시지입니다|이 메시지는 삭제되었습니다)\.?",
    r"Missed (?:voice|video) call|Waiting for this message|null|[Ll]ive location shared|[Ll]ocation: https?://\S+",
    r"[^\s\d:]{1,20}: https?://maps\.\S+",  # a location, in any language
    r"Messages and calls are end-to-end encrypted\..*",
    r".{1,200}\.\w{2,5} \((?:file attached|파일 첨부됨)\)",
    r"[A-Z]{3}-\d{8}-WA\d+\.\w+ \(.{1,40}\)",
    rf".{{1,200}} {MARK}?document omitted",
)
WHATSAPP_CUT = either(
    rf"\A{MARK}?{WHATSAPP_STAND_IN}$",
    r"<This message was edited>|<attached: [^<>\n]{1,200}>",
    r"\b(?:image|video|audio|sticker|GIF|document|Contact card) omitted$",
)

LAYOUTS = (
    _layout(
        "KakaoTalk for Windows",
        post=rf"\[(?P<sender>.{{1,80}}?)\] \[{TIME}\]{TEXT}",
        aside=rf"(?:-{{3,}} ?{DAY} ?-{{3,}}|{KAKAO_EVENT})$",
        cut=KAKAO_CUT,
    ),
    _layout(
        "KakaoTalk for Android",
        post=ANDROID_STAMP + KAKAO_POST,
        notice=rf"{ANDROID_STAMP}(?:$|[,:] (?!.{{1,80}} :(?: |$)))",
        aside=rf"{KAKAO_EVENT}$",
        cut=KAKAO_CUT,
    ),
    _layout(
        "KakaoTalk for iOS",
        post=IOS_STAMP + KAKAO_POST,
        notice=rf"{IOS_STAMP}: ",
        aside=rf"{KAKAO_EVENT}$",
        heading=rf"{DAY}$",
        cut=KAKAO_CUT,
    ),
    _layout(
        "WhatsApp for Android",
        post=rf"{MARK}?{WHATSAPP_STAMP} [-–] {WHATSAPP_POST}",
        notice=rf"{MARK}?{WHATSAPP_STAMP} [-–] (?:{WHATSAPP_RENAMING}|(?!.{{1,80}}:(?: |$)))",
        cut=WHATSAPP_CUT,
    ),
    _layout(
        "WhatsApp for iOS",
        post=rf"{MARK}?\[{WHATSAPP_STAMP}\] {WHATSAPP_POST}",
        notice=rf"{MARK}?\[{WHATSAPP_STAMP}\] (?:[^:]{{1,80}}: {MARK}{NOTICE}$|(?!.{{1,80}}:(?: |$)))",
        cut=either(WHATSAPP_CUT, rf"{MARK}<[^<>\n]{{1,200}}>"),
    ),
)
MAC = _layout("KakaoTalk for Mac", post=rf"(?P<date>{ANY_DATE})(?:T|{AT}){TIME}(?:\.\d+)?Z?$", cut=KAKAO_CUT)
MAC_COLUMNS = ("date", "user", "message")

# How the lines of other apps' exports, and of text copied off a screen, begin.
LOOSE_DATE = either(ANY_DATE, r"\d\d? \w{3,10}\.? \d{4}", r"\d{4}年\d\d?月\d\d?日")
LOOSE_CLOCK = rf"(?:{HALF} ?)?\d\d?[:h]\d\d(?::\d\d)?(?: ?{HALF})?"
LOOSE_STAMP = either(rf"{LOOSE_DATE}.{{1,12}}?(?:{LOOSE_CLOCK}|\d\.\d\d\.\d\d)", rf"{LOOSE_CLOCK},? {LOOSE_DATE}")
STRANGE_POST = re.compile(rf"\W{{0,3}}{LOOSE_STAMP} ?[\]),|\t-][^\d:]{{1,40}}: ")
STAMPED = re.compile(
    either(
        rf"\W{{0,3}}(?:\w{{3,9}},? )?{LOOSE_STAMP}",
        rf".{{0,40}}[\[(](?:{LOOSE_STAMP}|{LOOSE_CLOCK})[\])]",
        rf"{LOOSE_CLOCK}(?:\t.{{1,40}}\t|,? [^\d:]{{1,40}}: | <)",
        rf"[^\d:]{{1,40}}(?:  |\t| [—-] )(?:Today at )?(?:{LOOSE_STAMP}|{LOOSE_CLOCK})$",
    )
)
