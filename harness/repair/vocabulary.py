"""The words with which a reply presents its answer, or is polite.

A word belongs here only if no sentence made of these words can alter an answer or take it back. So there is no
number, negation or contrast, and nothing like "also", "again", "should" or "draft".
"""

WORDS = """
a an the this that these those it its there here below above following follows attached
i me my we us our you your they them their he she his her
am is are was were be been being has have had do does did will would can could may shall
i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd they're they've they'd
of to for from in into on at as by with up according based after so since because therefore thus then now
which what who how when whenever or all any everything anything something else just very much really

sure certainly absolutely ok okay alright right yes yep got gotcha understood course gladly done set ready go
hi hello hey dear good morning afternoon evening great nice lovely wonderful fantastic excellent perfect awesome
thanks thank many cheers please kindly welcome pleasure happy glad hope hopefully appreciate appreciated
best kind warm regards wishes sincerely bye goodbye enjoy see talk speak soon shortly away time day today weekend
help helpful useful assist assistance support serve serving service business choosing shopping patience team
let know tell reach contact touch get ask asked asking question need needed looking look forward hearing

answer response reply result output json object format formatted schema structure structured data field code block
form valid final complete completed full summary details breakdown information representation interpretation version
message text request requested input customer client user instructions rules prompt given provided required expected
order ordered ordering placing placed purchase line item product catalog catalogue sku quantity unit intent verdict
name entry list listed label category classification analysis note noted candidate option size shop store parse parsed
parsing extract extracted convert converted converting conversion process processed processing turned read reading
review reviewed reviewing check checked checking analyze analyzed analyzing analyse analysed analysing identify
identified interpret interpreted classify classified map mapped match matched matching corresponding prepare prepared
generate generated create created record recorded received captured logged found find put together work worked works
think through step carefully successfully accordingly directly exactly exact clearly clear want wanted like say said
state stated mention mentioned specify specified refer contain represent reflect show using translated written present
fit meet cover straightforward simple unambiguous certain available sold understand understanding chat conversation
thing word came come look seem sound summarize summarized organized produce produced provide resulting relevant
appropriate correctly properly neatly necessary standard desired strictly simply quick quickly easy fine cool super
brilliant splendid sweet pleased delighted ahead along within own baking cooking brewing building packing reaching
contacting writing sending waiting trusting visiting stopping handle handled handling entered submitted saved
registered accepted acknowledged logging determined determine derived indicate indicated described describe intend
intended tried attempt breaking finalized reference convenience way helping assisting bakery cafe staff meal coffee
drink rest night sir madam folks friend always anytime hand happily warmly truly greatly indeed

😊 🙂 😀 😄 😃 ☺ 👍 🙏 👋 🎉 ✅ ✔ ✓ ✨ 📦 🛒 ❤ 👇
"""
# Harmless only as a whole.
PHRASES = (
    r"no (?:problem|worries|rush|ambiguity)|(?:do not|don't) hesitate|feel free|have a (?:good|great) (?:one|week)"
    r"|(?:once|thanks|thank you|see you|serving you) again|next time|nothing else|as per|^per (?=your|the)|take care"
    r"|take a look|(?:reach|reaching|work this|get that|get this) out|(?:that|this) should (?:do it|be it|help|work)"
    r"|(?:only|exactly) one (?:item|match|product)|only the json|(?:looks?|is everything|is that|is this) correct"
    r"|^\W*네(?=$| (?:알겠|주문|확인|감사|요청|고객))|또 (?=이용|찾아|방문|뵙|오세요)|필요 없으(?:신가요|세요)"
)

# An offer leaves the answer as it is, so it may speak of changes.
OFFER = (
    r"\b(?:(?:if|whether|should) (?:you(?:'d| would| need| want| have| wish| require| notice)|there|any|something|i )"
    r"|would you|do you|is there|are there|(?:can|may|shall) (?:i|we)|anything (?:else|more|to)|need any"
    r"|(?:free|hesitate|out|know|us) (?:to|with|of|about|for|if)\b).*"
    r"|.*(?:(?:있으시?|필요하시?|원하시|싶으시)다?면|(?:있으|없으|필요하)(?:신가요|세요|실까요|십니까|신지)"
    r"|드릴까요|있나요|있을까요|경우)"
)
OFFER_WORDS = """
add added addition additional more further other another extra change changed modify modified modification adjust
adjusted adjusting changing updating adding fixing correcting adjustment amend amendment update updated edit revise
revision correct corrected correction tweak fix wrong incorrect missing missed off different differently cancel
concern issue problem query clarification clarify explanation explain wish require prefer make proceed if whether
should about
"""

# A Korean word is one or more stems, and then endings.
STEMS = """
안녕 감사 고맙 고마워 수고 알겠 물론 좋은 좋습 행복 즐거운 편안 하루 오늘 주말 언제 언제든 편하게 편히 부탁 바랍 이용
방문 찾아 뵙 오세요 도움 도와 말씀 알려 연락 문의 질문 궁금 필요 고객 사장 손님 저희 제가 여기 아래 위 다음 이상 같
같이 해당 그럼 요청 주문 발주 내역 내용 사항 정보 메시지 메세지 문장 입력 출력 결과 응답 답변 형식 형태 양식 구조
데이터 객체 카탈로그 목록 상품 품목 항목 제품 수량 단위 라인 코드 최종 정리 변환 분석 분류 처리 접수 확인 작성 추출
파싱 생성 안내 전달 반영 완료 준비 참고 기준 바탕 기반 따라 맞춰 맞게 대한 대해 잘 곧 바로 빠르게 정상 정확 항상 있 되
됐 보내세요 주세요 주십시오 주시 주셔 주신 드리 드립 드려 드릴 드렸 입니다 빠른 시일 내 최대한 대로 물어보 남겨 신속
소중한 이렇게 이번 맛있게 드세요 건 고생 기다려 담당자 대표 채팅 대화 해석 검토 구성 표현 제공 따른 근거 정확히 명확
일치 등록 기록 진행 어떤 어느 무엇 것 점 거 게
"""
OFFER_STEMS = "추가 더 다른 또 그 외 밖 기타 혹시 수정 변경 취소 잘못 틀린 빠진 문제 부분 원하 싶 도울 일 경우"
ENDINGS = """
은 는 이 가 을 를 의 에 에서 로 으로 와 과 도 님 들 께 께서 서 요 적 화 별 든 든지 지요 대로 고 며 면 으면 으 어 아 여
나요 가요 하 해 한 할 합 했 되 된 될 됩 됐 었 였 겠 시 신 실 셨 세요 셔 십시오 주 드리 드립 드려 드릴 드렸 입 습 니다
니까 예요 에요 게요 까요 길 기 다 신지
"""
