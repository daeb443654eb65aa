"""What a column's header says about it, in English and Korean."""

from functools import cache
from itertools import pairwise

ROLES = ("sku", "name", "unit", "pack", "aliases")

# For each role, the usual headers and then those that serve only where none of the usual ones is present.
SYNONYMS = {
    "sku": (
        "skucode skuid skuno skunumber productsku itemsku variantsku productcode itemcode itemno itemnumber "
        "productno productnumber partno partnumber articleno articlenumber stockcode stockno catalogno "
        "catalognumber 상품코드 품목코드 제품코드 품번 sku코드",
        "code productid itemid ref reference plu 코드 상품번호 제품번호 품목번호 자재코드 관리코드 "
        "자체상품코드 판매자상품코드 상품id",
        "id barcode upc ean gtin 바코드",
    ),
    "name": (
        "productname itemname producttitle 상품명 품명 품목명 제품명 상품이름 메뉴명 자재명",
        "product item title article 이름 명칭 품목 상품 제품 메뉴",
        "description itemdescription productdescription desc",
    ),
    "unit": (
        "sellingunit salesunit saleunit orderunit unitofsale soldby soldas soldper 판매단위 주문단위 발주단위",
        "uom um unitofmeasure 단위",
    ),
    "pack": (
        "packsize packqty packquantity packcount casepack caseqty casesize unitsperpack unitspercase "
        "unitsperbox qtyperpack qtypercase qtyperbox piecesperbox 입수 입수량 입수수량 "
        "박스입수 박스입수량 포장수량 박스당수량",
        "packing contents 포장단위 구성수량",
    ),
    "aliases": ("alias synonyms othernames alsoknownas aka nicknames 별칭 별명 약칭 동의어 다른이름",),
}

# Each layout in `layouts.py` is marked by one of these, so a table with none is read without loading them.
PLATFORM_HEADERS = (
    "handle urlhandle parent attribute1values 상위 부모 속성1값 variationname internalreference defaultcode 내부참조 "
    "variantvalues producttemplatevariantvalueids 옵션입력 옵션형태"
)

# What a customer says to pick one item of a kind.
TRAITS = (
    "size sizes packagesize dimensions width length height depth thickness diameter gauge weight "
    "netweight netwt volume capacity color colour flavor flavour scent material finish grade style "
    "variant option options option1value option2value option3value spec specification "
    "voltage wattage "
    "규격 사이즈 크기 치수 폭 너비 길이 높이 두께 지름 가로 세로 중량 무게 용량 색상 색 색깔 컬러 맛 향 재질 "
    "소재 등급 옵션 옵션명 옵션값 사양"
)

# The shop's own business. A stem counts anywhere in a header; a word, only on its own.
PRIVATE_STEMS = (
    "cost cogs margin markup profit price pricing msrp wholesale retail discount rebate commission purchas "
    "supplie supply vendor distributor procure sourc landed stock inventory onhand reorder "
    "warehouse revenue internal private confidential contact email "
    "원가 단가 가격 금액 비용 마진 이익 이윤 수익 수수료 할인 적립 매입 사입 입고 구매 구입 공급 납품 "
    "도매 소매 매출 거래처 발주처 업체 협력사 벤더 재고 수량 창고 부가세 과세 "
    "배송비 담당 연락처 전화 내부 관리용"
)
PRIVATE_WORDS = (
    "bought buy buying buyer sell list paid net gp gm fob rrp rate amount tax vat qty quantity units "
    "available sales phone usd krw eur gbp"
)

# Bookkeeping, by which no customer orders.
CLERICAL_STEMS = (
    "barcode image photo status created updated modified published comment remark "
    "바코드 이미지 사진 진열 노출 품절 판매상태 판매여부 사용여부 "
    "일자 날짜 등록일 수정일 비고 메모 순번 연번 분류번호 검색"
)
CLERICAL_WORDS = "id upc ean gtin url link handle date active note notes memo seo tags unnamed"

# Whether an item is for sale. "On sale" is not among the headers: as often as not, it means a discount.
OFFERED = (
    "status productstatus itemstatus salestatus salesstatus stockstatus active isactive enabled published available "
    "availability instock forsale sellable 판매상태 판매여부 판매 진열상태 진열여부 노출여부 사용여부 상품상태 상태 "
    "사용 publishedononlinestore"
)
WITHDRAWN = (
    "discontinued inactive archived disabled unavailable soldout outofstock 단종 품절 일시품절 판매중지 판매중단"
)
YES = "y yes t true 1 o 예"
NO = "n no f false 0 x draft hidden unpublished notforsale 아니오 아니요 판매안함 판매종료 진열안함 미사용 미노출 중지"


@cache
def words(header: str) -> list[str]:
    """A header's words, whatever its case and punctuation: "unitCost ($)" gives unit and cost."""
    spaced = []
    for before, char in pairwise(" " + header.replace("#", " no")):
        if char.isupper() and before.islower():
            spaced.append(f" {char}")
        else:
            spaced.append(char if char.isalnum() else " ")
    return "".join(spaced).casefold().split()


def plain(header: str) -> str:
    return "".join(words(header))


def without_point(cell: str) -> str:
    """A script that saves a table again may write the id 102, or the flag 0, as 102.0 and 0.0."""
    return cell[:-2] if cell.endswith(".0") and cell[:-2].removeprefix("-").isdecimal() else cell


def plain_value(cell: str) -> str:
    return plain(without_point(cell))


def columns_for(role: str, header: list[str]) -> list[int]:
    """The columns with the best claim to a role. More than one is an ambiguity."""
    whole = [plain(cell) for cell in header]
    bare = [plain(cell.partition("(")[0]) if "(" in cell and not is_private(cell) else "" for cell in header]
    for names in (role, *SYNONYMS[role]):
        for cells in (whole, bare):
            if found := [column for column, cell in enumerate(cells) if cell in names.split()]:
                return found
    return []


def is_trait(header: str) -> bool:
    return plain(header.partition("(")[0]) in TRAITS.split()


def mentions_trait(header: str) -> bool:
    """Whether a trait is part of it: "Bag size", "규격정보". Korean words run together."""
    korean = " ".join(trait for trait in TRAITS.split() if len(trait) > 1 and not trait.isascii())
    return _mentions(header, korean, TRAITS)


def is_private(header: str) -> bool:
    """Whether it holds costs, margins, suppliers, prices or stock. Korean prices end in 가: 판매가, 정가."""
    rest = header.partition("(")[2] if is_trait(header) else header
    price = any(word.endswith("가") and not word.endswith(("국가", "추가")) for word in words(rest))
    return price or _mentions(rest, PRIVATE_STEMS, PRIVATE_WORDS)


def is_clerical(header: str) -> bool:
    numbering = ["", "no", "번호", *" ".join(SYNONYMS["sku"]).split()]
    return plain(header) in numbering or _mentions(header, CLERICAL_STEMS, CLERICAL_WORDS)


def withdrawing_values(header: str) -> list[str]:
    """The plain cells by which this column says that an item is not for sale; none, if it is about something else."""
    if plain(header) in OFFERED.split():
        return f"{NO} {WITHDRAWN}".split()
    return f"{YES} {WITHDRAWN}".split() if plain(header).removesuffix("여부") in WITHDRAWN.split() else []


def _mentions(header: str, stems: str, whole_words: str) -> bool:
    said = words(header)
    joined = "".join(said)
    return any(stem in joined for stem in stems.split()) or not set(said).isdisjoint(whole_words.split())
