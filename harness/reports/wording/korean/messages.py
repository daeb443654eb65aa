"""Messages that are kept as English text, such as why a call failed, in Korean.

Such a message joins our words to someone else's, which stay as they are. Each `{}` stands for one word or number.
"""

import re
from functools import cache

MESSAGES = {
    # Why a run stopped
    "--max-calls {} was reached; --resume asks for the rest": "호출 한도(--max-calls {})에 이르렀습니다",
    "--max-cost {} was reached; --resume asks for the rest": "비용 한도(--max-cost {})에 이르렀습니다",
    " reports no tokens, so --max-cost cannot be kept; use --max-calls": " 모델은 토큰 수를 알려 주지 않아 "
    "--max-cost 한도를 지킬 수 없습니다. --max-calls 옵션을 쓰세요",
    "every call is failing, the last with: ": "호출이 모두 실패하고 있습니다. 마지막 오류: ",
    "every call is rejected in the same way: ": "호출이 모두 같은 이유로 거절됩니다: ",
    "cannot connect to ": "연결할 수 없습니다: ",
    "check the URL, and that the server is running": "주소가 맞는지, 서버가 켜져 있는지 확인하세요",
    "the certificate of {} is not trusted": "{}의 인증서를 믿을 수 없습니다",
    "for a private authority, set SSL_CERT_FILE to its certificate": "사설 인증서라면 SSL_CERT_FILE에 지정하세요",
    "redirects are not followed, since they could carry the key away; give the final URL": "API 키가 샐 수 있어 "
    "다른 주소로 따라가지 않습니다. 최종 주소를 지정하세요",
    "check the key in ": "다음에 넣은 API 키를 확인하세요: ",
    " and what it may use": " (사용 권한 포함)",
    "check the model's name and the URL": "모델 이름과 주소를 확인하세요",
    "check the proxy's user and password": "프록시 계정과 비밀번호를 확인하세요",
    "the quota or credit is spent; add to it, or wait until it renews": "사용 한도나 잔액이 바닥났습니다. "
    "충전하거나 한도가 풀릴 때까지 기다리세요",
    "the server asks for a wait of {} s; resume after that": "서버가 {}초 기다리라고 합니다. 그 뒤에 이어서 하세요",
    "lower --concurrency or raise --retries": "--concurrency 값을 낮추거나 --retries 값을 높이세요",
    # Why a call brought no whole reply
    "the run was stopped before this call ended": "호출이 끝나기 전에 시험이 멈췄습니다",
    "timed out: no whole reply within {} s; raise --timeout if the model needs longer": "{}초 안에 답이 오지 "
    "않았습니다. 더 오래 걸리는 모델이라면 --timeout 값을 높이세요",
    "the connection broke": "연결이 끊겼습니다",
    "the reply is over the limit of {} MB": "답변이 한도인 {} MB를 넘습니다",
    "the reply is empty; if the model thinks first, ": "답변이 비어 있습니다. 먼저 생각하는 모델이라면 ",
    "the token limit was reached ": "토큰 한도에 걸려 ",
    "before any text came (thinking counts too)": "답이 시작되지도 못했습니다(생각하는 데도 토큰이 듭니다)",
    "before the reply ended": "답이 잘렸습니다",
    "the reply may be cut: ": "답이 잘렸을 수 있습니다: ",
    "; if it is, ": ". 그렇다면 ",
    "no finish reason": "종료 사유 없음",
    "finish reason ": "종료 사유 ",
    "raise --max-tokens, or the window with --param options.num_ctx=N": "--max-tokens 값이나 "
    "--param options.num_ctx=N 값을 높이세요",
    "raise --max-tokens": "--max-tokens 값을 높이세요",
    "the provider refused to answer: ": "모델 서버가 답변을 거부했습니다: ",
    "the provider gave up on the reply: ": "모델 서버가 답변을 만들다 포기했습니다: ",
    "the reply broke off with an error": "답변이 오류로 끊겼습니다",
    "the response holds no reply": "서버 응답에 답변이 없습니다",
    "the response is neither text nor JSON": "서버 응답이 글도 JSON도 아닙니다",
    "the service sent a web page, not a reply": "서버가 답변 대신 웹 페이지를 보냈습니다",
    "the service sent an error, not a reply": "서버가 답변 대신 오류를 보냈습니다",
    "the service does not report success": "서버가 성공했다고 알려 오지 않았습니다",
    "the prompt is longer than Ollama's context window": "프롬프트가 Ollama의 컨텍스트 길이를 넘습니다",
    "the command could not be run: ": "명령을 실행할 수 없습니다: ",
    "the command exited with status {}": "명령이 실패했습니다(종료 코드 {})",
    "the command's output is not UTF-8; make it write UTF-8": "명령의 출력이 UTF-8이 아닙니다. UTF-8로 바꾸세요",
    "the replay file has no row for this case": "답변 파일에 이 문항의 답이 없습니다",
    # Broken JSON
    "what looks like the answer is only a part of a larger object": "답처럼 보이는 부분이 더 큰 객체의 일부입니다",
    "a text has unescaped quotes near ": "따옴표가 잘못 들어간 곳: ",
    " is given twice, with different values": " 항목이 서로 다른 값으로 두 번 나옵니다",
    # Notes on a catalog
    "read as an export from ": "내보내기 파일로 읽었습니다: ",
    "kept the columns ": "사용한 열: ",
    "; left out {} more ([catalog] attributes names those to keep)": "; 나머지 {}개 열은 뺐습니다(쓰려면 설정의 "
    "[catalog] attributes에 적으세요)",
    "headings, totals and other rows with no item were left out": "제목, 합계처럼 상품이 없는 줄은 뺐습니다",
    "further images, headings and other rows with no item were left out": "추가 이미지, 제목처럼 상품이 없는 줄은 "
    "뺐습니다",
    "items with no name go by their SKU": "이름이 없는 상품은 상품 코드로 부릅니다",
    "items with no SKU of their own were given codes made of ": "상품 코드가 없는 상품에는 다음으로 코드를 만들어 "
    "붙였습니다: ",
    "rows under a merged SKU were joined to the item above": "상품 코드 칸이 병합된 줄은 위 상품에 합쳤습니다",
    "a spreadsheet damaged a long number; format the SKU column as text, and export it from the source again": "엑셀이 "
    "긴 숫자를 망가뜨렸습니다. 상품 코드 열을 텍스트 서식으로 바꾸고 원본에서 다시 내보내세요",
    "a formula's error, such as #N/A, stands for a SKU or a name; mend it in the spreadsheet": "상품 코드나 이름 "
    "자리에 #N/A 같은 수식 오류가 있습니다. 엑셀에서 고쳐 주세요",
    "nothing but the SKU tells these items from another; name a column that does in [catalog] attributes": "상품 "
    "코드 말고는 다른 상품과 구별되지 않습니다. 구별되는 열을 설정의 [catalog] attributes에 적으세요",
    # review
    "a reason; say why with --reason": "이유 (--reason 옵션)",
    "a source; say how you know with --source, such as the catalog or the customer": "근거 (--source 옵션, "
    "예: 상품 목록, 손님과 통화)",
    "a name; say who you are with --by": "이름 (--by 옵션)",
    "only a run's copy of the suite was found, and that is never changed; name yours with --cases": "결과 폴더 안의 "
    "사본만 찾았는데, 사본은 고치지 않습니다. --cases 옵션으로 원본을 지정하세요",
    "the runs were made with different cases or key files; name the suite to change with --cases": "시험마다 문항이나 "
    "정답지 파일이 다릅니다. --cases 옵션으로 고칠 시험지를 지정하세요",
    'such as "SKU-1 2 box; ask SKU-2|SKU-3 5" or "inquiry", or the entry as JSON': '예: "상품코드1 2 박스; '
    'ask 상품코드2|상품코드3 5", 문의라면 "inquiry", 또는 JSON',
    'one for each turn with "->" between, or nothing for a turn that stays; each ': '차례마다 "->"로 나눠 적고, '
    "그대로 둘 차례는 비우세요. ",
    '; for the whole order as it should stand, begin with "change;"': ". 바뀐 뒤의 주문 전체를 적으려면 "
    '"change;"로 시작하세요',
    "as a model should reply, or the entry as JSON": "봇이 답해야 할 그대로, 또는 JSON",
}
LINES = re.compile(r"(?<=\.csv|\.tsv|xlsx), lines? ([\d, ]*\d)(?: and ([\d,]+) more)?:")  # of a catalog


def translate(message: str) -> str:
    message = LINES.sub(lambda found: f" {found[1]}행{f' 외 {found[2]}곳' if found[2] else ''}:", message)
    for pattern, korean in _patterns():
        message = pattern.sub(korean, message)
    return message


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The longest first, since one may hold another."""
    return [
        (
            re.compile(re.escape(english).replace(r"\{\}", r"([^\s:;]+(?::\d+)?)")),
            MESSAGES[english].replace("{}", r"\1"),
        )
        for english in sorted(MESSAGES, key=len, reverse=True)
    ]
