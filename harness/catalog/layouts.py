"""What is known of each shop platform's product export. `exports.py` reads a table by these facts.

A column is given by its headers, split by "|": old and new, translated, or technical. Case, spaces and
punctuation do not count. In the headers of options, {n} stands for 1, 2, 3 and so on.
"""

from collections.abc import Mapping
from typing import NamedTuple

from harness.catalog.headers import SYNONYMS, plain


class RowFilter(NamedTuple):
    """The rows in which a column holds one of these words."""

    column: str
    words: str


class Layout(NamedTuple):
    platform: str
    marks: tuple[str, ...]  # with `name`, the columns by which it is recognised; see `headers.PLATFORM_HEADERS`
    name: str
    sku: str
    unit: str = ""
    handle: str = ""  # what a made-up code starts with, in place of the name

    # How the rows of one product hang together.
    parent: str = ""  # the column by which a row points to its product's row
    parent_keys: tuple[tuple[str, str], ...] = ()  # what it points to: a prefix, and a column of that row
    inherited: tuple[str, ...] = ()  # columns that a row takes from its product's row, where its own are blank
    continued: bool = False  # whether a row with no name and no code holds more options of the row above
    left_out: Mapping[str, RowFilter] = {}  # rows that are no goods, under what they are

    # How options are written. `syntax` is a key of `option_cells.SYNTAXES`.
    syntax: str = "columns"
    option_name: str = ""
    option_value: str = ""
    variant_name: str = ""  # stands in for the options of a row that has none
    no_option: str = ""  # the value that a product's only variant is given by default
    options_off: RowFilter | None = None
    options_uncombined: RowFilter | None = None  # each value is an item, where otherwise each combination is

    ignored: str = ""  # stems of headers that look like traits, but are about shipping or the shop's pages
    respelled: Mapping[str, Mapping[str, str]] = {}  # for some columns, the usual word for the platform's own


LAYOUTS = (
    Layout(
        "Shopify",
        marks=("Handle|URL handle", "Variant SKU|SKU|Option1 Value|Product image URL"),
        name="Title",
        sku="Variant SKU|SKU",
        handle="Handle|URL handle",
        parent="Handle|URL handle",
        parent_keys=(("", "Handle|URL handle"),),
        inherited=("Option{n} Name", "Type", "Product Category", "Status", "Published|Published on online store"),
        option_name="Option{n} Name",
        option_value="Option{n} Value",
        no_option="Default Title",
        ignored="grams weight metafields google linkedto fulfillment shipping giftcard",
    ),
    Layout(
        "WooCommerce",
        marks=(
            "Type|유형|타입|형식",
            "Parent|Attribute 1 value(s)|상위|부모|속성 1 값",
            "ID|Published|In stock?|Regular price|Attribute 1 name|아이디|속성 1 이름",
        ),
        name="Name|이름",
        sku="SKU",
        parent="Parent|상위|부모",
        parent_keys=(("", "SKU"), ("id:", "ID|아이디")),
        inherited=("Categories|카테고리",),
        left_out={
            "parents of other products": RowFilter("Type|유형|타입|형식", "variable grouped"),
            "virtual and external products": RowFilter("Type|유형|타입|형식", "virtual external"),
        },
        option_name="Attribute {n} name|속성 {n} 이름",
        option_value="Attribute {n} value(s)|속성 {n} 값|속성 {n} 값(들)",
        ignored="weight length width height attribute visib featured backorders individually reviews position "
        "shipping download meta 무게 길이 너비 높이 속성",
        respelled={"Published": {"-1": "draft"}},
    ),
    Layout(
        "Square",
        marks=("Variation Name", "Token|Reference Handle|Option Name 1|Archived|SKU"),
        name="Item Name",
        sku="SKU",
        option_name="Option Name {n}",
        option_value="Option Value {n}",
        variant_name="Variation Name",
        no_option="Regular",
        ignored="token weight enabled visib archived sellable modifier",
    ),
    Layout(
        "Odoo",
        marks=("Internal Reference|default_code|내부 참조|Variant Values|product_template_variant_value_ids",),
        name="Name|Product Name|이름|품명",
        sku="Internal Reference|default_code|내부 참조",
        unit="Unit of Measure|uom_id",
        continued=True,
        left_out={"services": RowFilter("Product Type|type|detailed_type|품목 유형", "service 서비스")},
        syntax="labelled",
        option_value="Variant Values|Attribute Values|product_template_variant_value_ids"
        "|product_template_attribute_value_ids",
        ignored="responsible favorite activit",
    ),
    Layout(
        "Cafe24",
        marks=("옵션입력", "상품코드|자체 상품코드"),
        name="상품명",
        sku="상품코드|자체 상품코드",
        handle="상품코드|자체 상품코드",
        syntax="braces",
        option_value="옵션입력",
        options_off=RowFilter("옵션사용", "n"),
        options_uncombined=RowFilter("품목 구성방식", "f"),
        ignored="옵션 구성방식 필수여부 설정 배송 안내 분류 부피 중량 유효기간 성인인증 이벤트 트렌드 제조사 브랜드",
    ),
    Layout(
        "Naver Smartstore",
        marks=("옵션형태", "옵션명", "옵션값"),
        name="상품명",
        sku="판매자 상품코드",
        handle="판매자 상품코드",
        left_out={"the form's instructions": RowFilter("상품명", "필수")},
        syntax="lines",
        option_name="옵션명",
        option_value="옵션값",
        options_off=RowFilter("옵션형태", "설정안함"),
        ignored="옵션 배송 카테고리 고시 코드",
    ),
)


def find_layout(header: list[str]) -> Layout | None:
    present = set(map(plain, header))
    sku_headers = present.intersection(["sku", *SYNONYMS["sku"][0].split()])
    for layout in LAYOUTS:
        marked = all(present.intersection(spellings(column)) for column in (layout.name, *layout.marks))
        # A SKU column that the platform does not write makes it the shop's own table.
        if marked and sku_headers <= set(spellings(layout.sku)):
            return layout
    return None


def spellings(column: str) -> list[str]:
    return [plain(header) for header in column.split("|") if header]
