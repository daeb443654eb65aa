"""What WhatsApp for iOS writes after its invisible mark.

The app marks its own words, in any language. But pasted text brings the same mark into a customer's message, so a
marked text is dropped only if it is known to be the app's.
"""

import re

from harness.intake.patterns import either

MARK = "\u200e"
PERSON = r"(?!(?:I|We)\b)(?:~ ?)?[^\sa-z\d]\S*(?: [^\sa-z]\S*){0,4}"  # a name, "You" or a phone number
PEOPLE = rf"(?:you|{PERSON})(?:, {PERSON}){{0,50}}(?: and (?:you|{PERSON}))?"
GROUP = r"(?:this |the )?(?:group|community)"
DEED = either(
    rf"(?:added|removed) {PEOPLE}|(?:was|were) (?:added|removed)|left|is a contact|pinned a message",
    rf"(?:created|changed|deleted|joined|left) {GROUP}.*|joined (?:using|from) .*",
    r"changed (?:the subject|their phone number|to \+).*|turned (?:on|off) disappearing messages.*",
    r"(?:un)?blocked this (?:contact|business|person).*|updated the message timer.*",
)
# Every export opens with this notice, so it is known in more languages than the others.
ENCRYPTION = either(
    "end-to-end (?:encrypt|versleuteld)|crittografati end-to-end",
    "Ende-zu-Ende|de extremo a extremo|de bout en bout|de ponta a ponta|종단 ?간",
)
NOTICE = either(
    rf".{{0,200}}{ENCRYPTION}.*",
    rf"{PERSON} {DEED}\.?",
    r"(?:Your security code with|Disappearing messages|You're now an admin).*",
    r"(?:This chat is with a business|This business (?:account|uses|works|is now)).*",
    rf"(?:Missed |Silenced )?(?:[Gg]roup )?(?:[Vv]oice|[Vv]ideo) call(?:[.,] {MARK}.*|[.,] \d+ (?:sec|min|hr).*|\.)?",
    r"(?:POLL|EVENT):.*|Waiting for this message.*|You received a view once .*",
    r".{1,80}님이 (?:나갔|들어왔|.{1,200}님을 (?:추가했|내보냈)|.{0,80}그룹.{0,80}(?:만들었|변경했|참여했))습니다\.?",
    r"부재중 (?:음성|영상) ?통화.*",
)
WORD = rf"[^\s\d{MARK}]{{1,20}}"
# "image omitted" in any language. It counts only in a post whose line opens with the mark too, as one with media does.
PLACEHOLDER = re.compile(rf"{MARK}{WORD}(?: {WORD}){{0,2}}\s*\Z")
