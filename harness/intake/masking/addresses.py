"""Street addresses in Korea, the United Kingdom and the United States."""

from harness.intake.masking.rules import NO_UNIT, UNIT, label, rule
from harness.intake.patterns import any_of, either

PROVINCE = any_of(
    "서울 부산 대구 인천 광주 대전 울산 세종 경기 강원 제주 충청[남북] 전라[남북] 경상[남북] [충전경][남북]"
)
PROVINCE_SUFFIX = r"(?:(?:특별자치|특별|광역)?[시도])"
DISTRICT = r"(?:[가-힣]{2,4}[시군구]|[중동서남북]구)"
SEOUL_DISTRICT = any_of(
    "강[남동북서] 관악 광진 구로 금천 노원 도봉 [동서]대문 동작 마포 서초 성[동북] 송파 양천 영등포 용산 은평 종로 중랑"
)
# One district alone proves little, as "백열전구" and "앞접시" show.
AREA = either(
    rf"{PROVINCE}{PROVINCE_SUFFIX}?(?: ?{DISTRICT}){{1,2}}",
    PROVINCE + PROVINCE_SUFFIX,
    rf"[가-힣]{{2,4}}시 {DISTRICT}",
    rf"{DISTRICT}(?= [가-힣]{{1,4}}[읍면] [가-힣]{{1,4}}리 )",
    SEOUL_DISTRICT + "구",
)
TOWNSHIP = r"(?: [가-힣]{1,4}[읍면동](?= ))?"
ROAD = r"[가-힣][가-힣\d]{0,10}(?<![으걸거])[로길](?: ?\d{1,4}[가-힣]?길)?"
LOT = r"[가-힣]{1,6}\d?[동리가](?: 산)?"
HOUSE = rf" ?\d{{1,5}}(?:-\d{{1,4}})?(?:번지)?(?![A-Za-z\d×층호]|[.*-]\d){NO_UNIT}"
BUILDING = r"[가-힣A-Za-z\d]{0,12} ?" + any_of("아파트 빌라 빌딩 타워 오피스텔 맨션 상가 센터")
BLOCK = r"(?:\d{1,4}|[A-Z가나다라])동 ?\d{1,4}호"
DOOR = either(BLOCK, r"(?:지하 ?|B)?\d{1,3}층(?: ?\d{1,4}호)?", r"B?\d{3,4}호")
INDOORS = rf"(?:,? {BUILDING})?(?:,? ?{DOOR})?(?: ?\([가-힣\d]{{1,6}}동(?:, ?[^()\n]{{1,20}})?\))?"
KOREAN_STREET = either(ROAD, LOT) + HOUSE
KOREAN_START = r"(?<![가-힣A-Za-z\d])"
DISTRICTS = rf"(?:{PROVINCE} )?(?:{DISTRICT} ){{0,2}}"

STREET_TYPE = any_of("Street St Road Rd Avenue Ave Lane Ln Boulevard Blvd Crescent Terrace")
# These also end the names of goods: "2 Hard Drive", "10 Soft Close".
VAGUE_TYPE = any_of("Drive Dr Way Close Court Ct Place Pl Square Gardens Grove Hill Park Row Mews Walk Parkway Highway")
SUITE = rf"(?i:{any_of('flat apartment apt unit suite ste')})\.? #?\d{{1,4}}[A-Za-z]?\b{NO_UNIT}"
STREET_WORD = rf"(?!(?i:{UNIT}|of|on|for|and|to|by|at|in|a)\b)(?:[A-Z][A-Za-z'’.]{{0,20}}|\d{{1,3}}(?:st|nd|rd|th))"
STREET_NAME = rf"(?:{SUITE},? )?\d{{1,5}}(?:-\d{{1,4}})?[A-Za-z]?,? (?:{STREET_WORD} ){{1,3}}"
STREET_END = rf"\b(?: [NS][EW]\b)?(?:\.?,? {SUITE})?"
ANY_STREET = rf"(?i:{STREET_NAME}{either(STREET_TYPE, VAGUE_TYPE)}){STREET_END}"
TOWN = r"(?:\.?,?\s[A-Z][A-Za-z'’-]{1,20}){0,4}"
INWARD = r"\d[ABD-HJLNP-UW-Z]{2}\b"
UK_POSTCODE = rf"[A-Z]{{1,2}}\d[A-Z\d]? ?{INWARD}"
ZIP_CODE = r"\d{5}(?:-\d{4})?\b"
# "A4 5EA" and "M8 2LB" are orders.
PACKING = rf"\d{any_of('EA FT LB BX PR RL [GT]B HP AH [PQS]T WW YD')}"
POSTAL_END = rf"{TOWN}\.?,?\s(?:(?i:(?![A-Z]\d\d? {PACKING}){UK_POSTCODE})|[A-Z]{{2}} {ZIP_CODE})"
LONE_POSTCODE = rf"(?!GU10)[A-Z]{{2}}\d[A-Z\d]? (?!{PACKING}){INWARD}"
ADDRESS_LABEL = label(
    either("address|주소|배송지", r"(?:deliver|delivery|ship|send|drop)(?:ed|ped)?(?: it| them)? (?:to|at)|re at")
)
WORD_START = r"(?<![A-Za-z\d_-])(?<!\d[.,/])"

ADDRESS_RULES = (
    rule("address", rf"(?:\(\d{{5}}\) ?)?{AREA}{TOWNSHIP} ?{KOREAN_STREET}{INDOORS}"),
    rule("address", DISTRICTS + KOREAN_STREET + INDOORS, before=ADDRESS_LABEL),
    rule("address", rf"{DISTRICTS}{KOREAN_STREET}(?:(?<=번지)|(?=(?:,? {BUILDING})?,? {DOOR})){INDOORS}", KOREAN_START),
    rule("address", rf"(?:{BUILDING} ?)?{BLOCK}", before=KOREAN_START),
    rule("address", ANY_STREET + POSTAL_END, before=WORD_START),
    rule("address", ANY_STREET, before=ADDRESS_LABEL),
    rule("address", STREET_NAME + STREET_TYPE + STREET_END, WORD_START, r"(?![ -](?!please|thanks|by|on|in)[A-Za-z])"),
    rule("address", either(f"(?i:{UK_POSTCODE})", ZIP_CODE), before=label("(?:post ?code|zip ?code|우편번호)")),
    rule("address", LONE_POSTCODE, before=WORD_START),
)
