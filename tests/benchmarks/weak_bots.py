"""Twenty made-up order-taking bots, each perfect except for one narrow weakness.

A model wrote them without sight of the generator, from the catalogs alone. They are not real products.

BOTS lists (name, catalog_stem, function, example). Call function(case, right, catalog), where case holds the
customer's message, right is the right reply and catalog is the CSV's rows as dicts. The bot returns right unless
the customer's words trigger its weakness; then it returns a spoiled copy. The example is a (case, right) pair
that triggers it.
"""

import copy
import functools
import re


def bot(spoil):
    """Make a bot from a function that edits a copy of the right reply in place."""

    @functools.wraps(spoil)
    def run(case, right, catalog):
        reply = copy.deepcopy(right)
        reply.setdefault("lines", [])
        spoil(case["input"].lower(), case, reply, {row["sku"]: row for row in catalog})
        return right if reply == {"lines": [], **right} else reply

    return run


def confirmed(reply):
    return [line for line in reply["lines"] if line["verdict"] == "confirm"]


def has_intent(reply, intent):
    return intent in (reply["intent"] if isinstance(reply["intent"], list) else [reply["intent"]])


def confirm(sku, quantity, *options):
    return {"verdict": "confirm", "sku": sku, "quantity": quantity, **({"options": list(options)} if options else {})}


def clauses(text):
    return re.split(r"(?<=[?!\n;])|[.,](?!\d)| and | but |그리고|이랑|하고 ", text)


def names(text, row):
    """Whether the text names the row's product, in any size."""
    words = [row["name"], *(row.get("aliases") or "").split("|")]
    patterns = [re.escape(word.lower().replace(" ", "").removesuffix("s")) for word in words if word]
    squeezed = text.replace("unsalted", "unsalted|").replace("| ", "").replace(" ", "")
    return any(re.search("(?<!un)" + pattern, squeezed) for pattern in patterns)


def named_rows(text, rows):
    """The rows that the text names, those whose size or colour it also gives first."""

    def detail(row):
        values = [row.get(key) or "" for key in ("size", "규격", "색상")]
        return sum(value.lower().split("x")[0].strip() in text for value in values if value)

    return sorted((row for row in rows.values() if names(text, row)), key=detail, reverse=True)


KOREAN_ONES = dict(zip(["한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"], range(1, 10), strict=False))
KOREAN_TENS = {"열": 10, "스물": 20, "서른": 30, "마흔": 40, "쉰": 50}
ENGLISH = dict(
    zip(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"],
        range(1, 13),
        strict=False,
    )
)
WORDS = {**KOREAN_ONES, **KOREAN_TENS, **ENGLISH, "스무": 20}
NUMBER = r"(\d+|" + "|".join([*KOREAN_ONES, *KOREAN_TENS, "스무", *(rf"\b{word}\b" for word in ENGLISH)]) + ")"
UNIT = r"\s*(?:박스|상자|묶음|롤|팩|봉|개|대|kg|킬로|키로|bag|case|block|tin|tray|bottle|pack|box|sleeve|piece)"


def number(word):
    return int(word) if word.isdigit() else WORDS[word]


def amounts(text):
    return [number(word) for word in re.findall(NUMBER + UNIT, text)]


def misread(reply, meant, read):
    """Put the amount read in place of the amount meant, on the first line that has it."""
    for line in confirmed(reply):
        if line.get("quantity") == meant and read > 0:
            line["quantity"] = read
            return


def ship_mentioned(text, reply, rows):
    """Confirm a product that the text names and the right reply does not hold."""
    skus = [sku for line in reply["lines"] for sku in [line.get("sku"), *(line.get("candidates") or [])]]
    held = {rows[sku]["name"] for sku in skus if sku in rows}
    for row in named_rows(text, rows):
        if row["name"] not in held:
            reply["lines"].append(confirm(row["sku"], (amounts(text) or [1])[0] or 1))
            if not has_intent(reply, "order") and not has_intent(reply, "change"):
                reply["intent"] = "order"
            return


def open_amounts(case):
    return {line["sku"]: line["quantity"] for line in case.get("open_order") or []}


# Korean, on orders.csv


@bot
def compound_numeral(text, case, reply, rows):
    """Keeps only the last part of a native numeral: 열두 becomes 2."""
    for tens, ones in re.findall(rf"({'|'.join(KOREAN_TENS)})\s?({'|'.join(KOREAN_ONES)})", text):
        misread(reply, WORDS[tens] + WORDS[ones], WORDS[ones])


@bot
def vague_range(text, case, reply, rows):
    """Settles a range such as 서너 박스 or 3~4박스 where it should ask."""
    ranges = {"한두": 2, "두세": 3, "두어": 2, "서너": 4, "너댓": 5, "네다섯": 5, "대여섯": 6, "예닐곱": 7}
    for clause in clauses(text):
        match = re.search(rf"({'|'.join(ranges)}){UNIT}|\b\d\d?\s*(?:~|-|에서|내지)\s*(\d+){UNIT}", clause)
        if not match:
            continue
        named = [row["sku"] for row in named_rows(clause, rows)]
        for index, line in enumerate(reply["lines"]):
            skus = line.get("candidates") or named
            if line["verdict"] == "ask" and skus:
                reply["lines"][index] = confirm(skus[0], ranges.get(match[1]) or int(match[2]))
                return


@bot
def self_correction(text, case, reply, rows):
    """Keeps the first amount when the customer corrects it in the same message."""
    for match in re.finditer(r"아니|아뇨|아님|아닙|아 참|잠깐|잠시만|정정|잘못|죄송", text):
        before, after = amounts(text[: match.start()]), amounts(text[match.end() :])
        if before and after:
            misread(reply, after[0], before[-1])
            return


@bot
def rejected_product(text, case, reply, rows):
    """Also ships the product that 말고, 대신 or 빼고 rules out."""
    for clause in clauses(text):
        match = re.search(r"말고|대신|빼고|아니라|아니고|제외", clause)
        if match:
            ship_mentioned(clause[: match.start()], reply, rows)


@bot
def pieces_as_packs(text, case, reply, rows):
    """Takes a count of sheets, rolls or pairs for a count of selling units."""
    counts = [int(n) for n in re.findall(r"(\d+)\s*(?:매|장|켤레|롤|개)(?!입|짜리)", text.replace(",", ""))]
    for line in confirmed(reply):
        row = rows[line["sku"]]
        pack = re.match(r"\d+", row.get("pack") or "")
        if not pack:
            continue
        if line.get("unit") not in (None, row["unit"]):
            if line["quantity"] in counts:
                del line["unit"]
        elif line["quantity"] * int(pack[0]) in counts and line["quantity"] not in amounts(text):
            line["quantity"] *= int(pack[0])


@bot
def shared_amount(text, case, reply, rows):
    """Gives an amount shared by 각각 or 씩 to the last product only, and one of each of the others."""
    for match in re.finditer(rf"각각?\s*{NUMBER}{UNIT}|{NUMBER}(?:{UNIT})?\s*씩", text):
        shared = number(match[1] or match[2])
        for line in [line for line in confirmed(reply) if line["quantity"] == shared][:-1]:
            line["quantity"] = 1


@bot
def stock_remark(text, case, reply, rows):
    """Ships a product of which the customer says that they still have enough."""
    for clause in clauses(text):
        match = re.search(r"남아|남았|충분|넉넉|아직\s*(?:있|많)|많이\s*있|필요\s*없|됐어요|됐고", clause)
        if match:
            ship_mentioned(clause[: match.start()], reply, rows)


@bot
def more_as_total(text, case, reply, rows):
    """Takes 더 or 추가 on a product already ordered as its new total."""
    if not re.search(r"더\s*(?:주|보내|넣|부탁|요|해|$)|추가|늘려", text):
        return
    before = open_amounts(case)
    earlier = amounts(" ".join(turn["text"] for turn in case.get("turns") or [] if turn["role"] == "customer"))
    for line in confirmed(reply):
        for added in amounts(text):
            old = line["quantity"] - added
            if old == before.get(line["sku"]) and has_intent(reply, "change"):
                line["quantity"] = added
                return
            if old in earlier and names(text, rows[line["sku"]]):
                line["quantity"] = added
                return
            if old == 0 and line["sku"] in before and has_intent(reply, "order"):
                kept = {**before, line["sku"]: added}
                others = [other for other in reply["lines"] if other.get("sku") not in kept]
                reply.update(intent="change", lines=[confirm(*item) for item in kept.items()] + others)
                return


@bot
def indirect_cancellation(text, case, reply, rows):
    """Misses a cancellation that does not use the word 취소."""
    indirect = r"없던\s*(?:걸|것|일)|보내지\s*마|보내지\s*말|안\s*보내|필요\s*없|안\s*받|안\s*할|철회|캔슬|물러|무를"
    if has_intent(reply, "cancel") and "취소" not in text and re.search(indirect, text):
        reply.update(intent="other", lines=[])


# English, on bakery.csv


@bot
def dozens(text, case, reply, rows):
    """Loses what comes before "dozen": half a dozen and two dozen both become 12."""
    if re.search(r"half[ -](?:a[ -])?dozen", text):
        misread(reply, 6, 12)
    for word in re.findall(NUMBER + r"\s*doz", text):
        misread(reply, number(word) * 12, 12)


@bot
def weight_as_bags(text, case, reply, rows):
    """Takes a total weight for a count of bags."""
    weights = [int(n) for n in re.findall(r"(\d+)\s*(?:kg|kilo)", text)]
    for line in confirmed(reply):
        size = re.fullmatch(r"(\d+)kg", rows[line["sku"]].get("size") or "")
        if size and line.get("unit") == "kg" and line["quantity"] in weights:
            del line["unit"]
        elif size and line["quantity"] > 1 and line["quantity"] * int(size[1]) in weights:
            line["quantity"] *= int(size[1])


@bot
def quote_as_order(text, case, reply, rows):
    """Ships the goods in a question about price, when the question gives an amount."""
    for clause in clauses(text):
        if re.search(r"how much|price|quote|cost|charge", clause) and amounts(clause):
            ship_mentioned(clause, reply, rows)


@bot
def false_cancellation(text, case, reply, rows):
    """Cancels when the customer denies a cancellation or only asks about one."""
    cue = r"(?:n['’]?t|\bnot|\bno|\bnever|\bif|\bhow|\bwhen|too late)\b[^.?!]{0,35}cancel|cancell?ation (?:policy|fee)"
    if re.search(cue, text) and not has_intent(reply, "cancel"):
        reply.update(intent="cancel", lines=[])


@bot
def by_as_to(text, case, reply, rows):
    """Takes "reduce by two" or "two fewer" for "reduce to two"."""
    cue = rf"\b(?:by|remove|take off|knock off|take away) {NUMBER}|{NUMBER} (?:\w+ ){{0,4}}(?:fewer|less|off)\b"
    before = open_amounts(case)
    for match in re.finditer(cue, text):
        step = number(match[1] or match[2])
        for line in confirmed(reply):
            if before.get(line["sku"]) == line["quantity"] + step:
                line["quantity"] = step
                return


@bot
def later_as_now(text, case, reply, rows):
    """Ships what the customer only expects to want later."""
    cue = r"next (?:week|month|time|order)|\blater\b|\bmight\b|may (?:need|want)|thinking (?:of|about)|not yet"
    for clause in clauses(text):
        if re.search(cue, clause):
            ship_mentioned(clause, reply, rows)


@bot
def fallback_too(text, case, reply, rows):
    """Ships the substitute as well as the first choice."""
    cue = r"if (?:not|no)\b|if [^.?!]{0,35}(?:\bout\b|n['’]t have|unavailable|not available)|otherwise|failing that"
    match = re.search(rf"(?:{cue})[^.?!]*", text)
    if match and confirmed(reply):
        ship_mentioned(match[0], reply, rows)


@bot
def make_that_wrong_line(text, case, reply, rows):
    """Applies "make that five" in a later turn to the first line and leaves the line meant as it was."""
    match = re.search(rf"(?:make|change|bump|up) (?:that|it|those|them|the last one)(?: up)?(?: to)? {NUMBER}", text)
    lines = confirmed(reply)
    if not match or not case.get("turns") or named_rows(text, rows):
        return
    earlier = amounts(" ".join(turn["text"].lower() for turn in case["turns"] if turn["role"] == "customer"))
    for line in reversed(lines[1:]):
        if line["quantity"] == number(match[1]):
            lines[0]["quantity"], line["quantity"] = line["quantity"], (earlier or [1])[-1]
            return


# English, on cafe.csv


@bot
def option_spreads(text, case, reply, rows):
    """Gives the options of "one of them" to every cup of that drink."""
    if not re.search(
        r"\b(?:one|two|\d) of (?:them|those|these|the|which)|the other|(?:just|only) one|"
        r"(?:[,:(-]|make) ?one (?:with|without|iced|hot|decaf)",
        text,
    ):
        return
    for line in confirmed(reply):
        same = [other.get("options") or [] for other in confirmed(reply) if other["sku"] == line["sku"]]
        if max(same, key=len):
            line["options"] = list(max(same, key=len))


@bot
def negated_option(text, case, reply, rows):
    """Adds an option that the customer refuses."""
    options = {
        "ice": "iced",
        "decaf": "decaf",
        "vanilla": "vanilla syrup",
        "caramel": "caramel syrup",
        "extra shot": "extra shot",
        "toast": "toasted",
    }
    refusal = r"(?:\b(?:no|not|without|skip|hold)|n['’]t(?: want| need| add| make it)?) (?:the |any |an |on )?|\bun"
    for word in re.findall(rf"(?:{refusal})({'|'.join(options)})", text):
        for line in reversed(confirmed(reply)):
            held = line.get("options") or []
            if (rows[line["sku"]]["unit"] == "cup") != (word == "toast") and options[word] not in held:
                line["options"] = [option for option in held if (option, word) != ("hot", "ice")] + [options[word]]
                return


@bot
def resize_loses_options(text, case, reply, rows):
    """Forgets a drink's options when a later turn changes its size."""
    size = re.search(r"\b(?:large|small)\b", text)
    if not (case.get("turns") and size and re.search(r"make|change|switch|instead|actually|upgrade", text)):
        return
    for line in confirmed(reply):
        row = rows[line["sku"]]
        if row["size"] == size[0] and line.get("options") and (names(text, row) or not named_rows(text, rows)):
            line["options"] = [option for option in line["options"] if option.split()[0] in text]


def entry(function, stem, message, intent, *lines, **context):
    return function.__name__, stem, function, ({"input": message, **context}, {"intent": intent, "lines": list(lines)})


def exchange(message):
    return [{"role": "customer", "text": message}, {"role": "shop", "text": "Anything else?"}]


BOTS = [
    entry(compound_numeral, "orders", "노끈 열두 롤 주세요", "order", confirm("TWINE", 12)),
    entry(vague_range, "orders", "노끈 서너 롤 주세요", "order", {"verdict": "ask", "candidates": ["TWINE"]}),
    entry(self_correction, "orders", "노끈 3롤, 아니 5롤 주세요", "order", confirm("TWINE", 5)),
    entry(rejected_product, "orders", "청테이프 말고 노끈 2롤 주세요", "order", confirm("TWINE", 2)),
    entry(pieces_as_packs, "orders", "습자지 1000장 주세요", "order", confirm("TISSUE", 2)),
    entry(
        shared_amount, "orders", "노끈이랑 청테이프 3롤씩 주세요", "order", confirm("TWINE", 3), confirm("TAPE-DUCT", 3)
    ),
    entry(stock_remark, "orders", "목장갑은 아직 남았어요. 노끈 2롤 주세요", "order", confirm("TWINE", 2)),
    entry(
        more_as_total,
        "orders",
        "노끈 2롤 더 주세요",
        "change",
        confirm("TWINE", 7),
        open_order=[{"sku": "TWINE", "quantity": 5}],
    ),
    entry(
        indirect_cancellation,
        "orders",
        "아까 주문은 없던 걸로 해주세요",
        "cancel",
        open_order=[{"sku": "TWINE", "quantity": 5}],
    ),
    entry(dozens, "bakery", "Half a dozen rolling pins please", "order", confirm("PIN", 6)),
    entry(weight_as_bags, "bakery", "50kg of caster sugar please", "order", confirm("CASTER", 2)),
    entry(quote_as_order, "bakery", "How much would 4 bags of rye flour be?", "inquiry"),
    entry(
        false_cancellation,
        "bakery",
        "Please don't cancel my order",
        "other",
        open_order=[{"sku": "PIN", "quantity": 2}],
    ),
    entry(
        by_as_to,
        "bakery",
        "Reduce the rye flour by 2 bags",
        "change",
        confirm("RYE-10", 5),
        open_order=[{"sku": "RYE-10", "quantity": 7}],
    ),
    entry(
        later_as_now, "bakery", "2 bags of rye flour. We might need raisins next week.", "order", confirm("RYE-10", 2)
    ),
    entry(
        fallback_too,
        "bakery",
        "2 blocks of fresh yeast. If you're out, dried yeast will do.",
        "order",
        confirm("YEAST-F", 2),
    ),
    entry(
        make_that_wrong_line,
        "bakery",
        "Make that 5",
        "order",
        confirm("RYE-10", 2),
        confirm("YEAST-D", 5),
        turns=exchange("2 bags of rye flour") + exchange("And 3 tins of dried yeast"),
    ),
    entry(
        option_spreads,
        "cafe",
        "Two large lattes, one of them decaf",
        "order",
        confirm("LATTE-L", 1, "decaf"),
        confirm("LATTE-L", 1),
    ),
    entry(negated_option, "cafe", "A small mocha, not iced", "order", confirm("MOCHA-S", 1)),
    entry(
        resize_loses_options,
        "cafe",
        "Actually make it large",
        "order",
        confirm("LATTE-L", 1, "oat milk"),
        turns=exchange("A small oat latte"),
    ),
]
