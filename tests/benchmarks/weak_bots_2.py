"""Twenty order-taking test bots, each perfect except for one narrow weakness.

The bots are made up. A model wrote them from the catalogs and a list of hazards, without sight of the generator.

Each entry of `BOTS` is `(name, catalog_stem, function, example)`. Call `function(case, right, catalog)` with the
case, its right reply and the rows of `<catalog_stem>.csv` as dicts. It returns `right` unless the customer's words
trigger the weakness; then it returns a spoiled copy that ships the wrong goods. No argument is modified.
`example` is a `(case, right)` pair that triggers the bot.
"""

# ruff: noqa: SIM102
import copy
import re
from itertools import pairwise

KO_UNIT = r"(?:박스|상자|묶음|롤|팩|봉지|봉|개|매|장|대|켤레|킬로|키로|kg)"
EN_UNIT = r"(?:bag|sack|case|block|tin|tray|kg|kilo|bottle|pack|box|boxe|sleeve|piece)s?"


def said(case):
    """Return the latest message in lower case."""
    return case["input"].lower()


def row_of(sku, catalog):
    return next((row for row in catalog if row["sku"] == sku), {})


def names(row):
    return [name.lower() for name in [row.get("name"), *(row.get("aliases") or "").split("|")] if name]


def name_pattern(row):
    """Match the row's name or an alias, with any spacing and with or without a plural s."""
    forms = [r"\s*".join(name.replace(" ", "").removesuffix("s")) + "s?" for name in names(row)]
    return "(?:" + ("|".join(forms) or "(?!)") + ")"


def mentions(text, row):
    return bool(re.search(name_pattern(row), text))


def clauses(text):
    return re.split(r"[\n;!?]|[.,](?!\d)|\band\b|\bplus\b|그리고|하고 |랑 ", text)


def confirmed(reply):
    return [line for line in reply.get("lines", []) if line.get("verdict") == "confirm"]


def in_selling_units(reply, catalog):
    """Return the confirmed lines that count in the catalog's selling unit."""
    return [
        line
        for line in confirmed(reply)
        if line.get("quantity") and line.get("unit") in (None, row_of(line["sku"], catalog).get("unit"))
    ]


def has_intent(reply, intent):
    given = reply.get("intent")
    return intent in given if isinstance(given, list) else intent == given


def ok(sku, quantity, *options):
    line = {"verdict": "confirm", "sku": sku, "quantity": quantity}
    return {**line, "options": list(options)} if options else line


def changed(right, line, **fields):
    """Copy the reply, setting these fields on one line."""
    reply = copy.deepcopy(right)
    reply["lines"][right["lines"].index(line)].update(fields)
    return reply


def added(right, line):
    reply = copy.deepcopy(right)
    reply["lines"] = [*reply.get("lines", []), line]
    return reply


# Korean packaging wholesaler


def ko_compound_numeral(case, right, catalog):
    """Hears only the tens of a native numeral: 열두 becomes ten and 스물다섯 twenty."""
    tens = {"열": 10, "스물": 20, "서른": 30, "마흔": 40, "쉰": 50}
    ones = {
        "한": 1,
        "두": 2,
        "세": 3,
        "네": 4,
        "다섯": 5,
        "여섯": 6,
        "일곱": 7,
        "여덟": 8,
        "아홉": 9,
        "하나": 1,
        "둘": 2,
        "셋": 3,
        "넷": 4,
    }
    for ten, one in re.findall(rf"({'|'.join(tens)})\s?({'|'.join(ones)})", said(case)):
        for line in confirmed(right):
            if line.get("quantity") == tens[ten] + ones[one]:
                return changed(right, line, quantity=tens[ten])
    return right


def ko_rolls_as_boxes(case, right, catalog):
    """Ships a box for each roll when goods boxed by the roll are ordered in rolls."""
    for count in re.findall(r"(\d+)\s*롤", said(case).replace(",", "")):
        for line in confirmed(right):
            row = row_of(line["sku"], catalog)
            pack = re.fullmatch(r"(\d+)롤", row.get("pack") or "")
            if pack and line.get("quantity"):
                rolls = line["quantity"] * (1 if line.get("unit") == "롤" else int(pack[1]))
                if rolls == int(count):
                    return changed(right, line, quantity=rolls, unit=row["unit"])
    return right


def ko_grey_by_default(case, right, catalog):
    """Confirms grey when a 320x400 mailer is ordered with no colour."""
    if "320" not in said(case) or re.search("회색|분홍|핑크", said(case)):
        return right
    for line in right.get("lines", []):
        candidates = line.get("candidates") or []
        if line.get("verdict") == "ask" and "MAIL-320-GY" in candidates:
            return changed(right, line, **ok("MAIL-320-GY", line.get("quantity") or 1))
    return right


def ko_stock_left(case, right, catalog):
    """Takes the stock left for the amount ordered, when it is the first amount in the message."""
    words = {"한": 1, "두": 2, "세": 3, "네": 4, "다섯": 5}
    text = said(case)
    first = re.search(rf"(\d+|{'|'.join(words)})\s*{KO_UNIT}", text)
    lines = in_selling_units(right, catalog)
    if not first or not lines:
        return right
    left = re.match(r"[^\d.,\n]{0,7}(남았|남아|남은|남음|남네|밖에)", text[first.end() :])
    if not left and not re.search(r"(재고|남은)[^\d.,\n]{0,8}$", text[: first.start()]):
        return right
    stock = words.get(first[1]) or int(first[1])
    return changed(right, lines[0], quantity=stock) if stock else right


def ko_correction_downwards(case, right, catalog):
    """Keeps the first amount when a correction within the message lowers it."""
    text = said(case)
    for cue in re.finditer(r"아니[라고요다,. ]|아 참|말고|정정|잘못|줄여|대신", text):
        before = re.findall(rf"(\d+)\s*{KO_UNIT}", text[: cue.start()])
        after = re.search(rf"(\d+)\s*{KO_UNIT}", text[cue.end() :])
        if before and after and int(before[-1]) > int(after[1]):
            for line in confirmed(right):
                if line.get("quantity") == int(after[1]):
                    return changed(right, line, quantity=int(before[-1]))
    return right


def ko_each_as_total(case, right, catalog):
    """Shares an amount given with 각 or 씩 among the items, when it divides evenly."""
    if not re.search(r"씩|각각|각\s*\d|(?:^|\s)각\s", said(case)):
        return right
    lines = in_selling_units(right, catalog)
    for line in lines:
        group = [other for other in lines if other["quantity"] == line["quantity"]]
        if len(group) > 1 and line["quantity"] % len(group) == 0:
            for member in group:
                right = changed(right, member, quantity=member["quantity"] // len(group))
            break
    return right


def ko_ruled_out_colour(case, right, catalog):
    """Ships the very colour that the customer rules out."""
    colours = {
        "회색": "회색|그레이",
        "분홍": "분홍|핑크",
        "흰색": "흰색|하얀|화이트",
        "투명": "투명",
        "검정": "검정|검은|블랙",
        "갈색": "갈색",
        "노랑": "노랑|노란",
    }
    for colour, words in colours.items():
        if not re.search(rf"(?:{words})[^\d,.\n]{{0,8}}(?:말고|빼고|아닌|아니|제외)", said(case)):
            continue
        for line in confirmed(right):
            ours = row_of(line["sku"], catalog)
            for row in catalog:
                twin = all(row.get(key) == ours.get(key) for key in ("name", "규격"))
                if twin and row is not ours and row.get("색상") == colour:
                    return changed(right, line, sku=row["sku"])
    return right


def ko_more_replaces(case, right, catalog):
    """In a follow-up turn, replaces an amount that the customer asks to add to."""
    if not case.get("turns") or not re.search(r"더(?:\s|요|주|$)|추가", said(case)):
        return right
    earlier = " ".join(turn["text"].lower() for turn in case["turns"] if turn["role"] == "customer")
    old = [int(count) for count in re.findall(rf"(\d+)\s*{KO_UNIT}", earlier)]
    for more in map(int, re.findall(rf"(\d+)\s*{KO_UNIT}", said(case))):
        for line in in_selling_units(right, catalog):
            if more and line["quantity"] - more in old:
                return changed(right, line, quantity=more)
    return right


def ko_ice_mixup(case, right, catalog):
    """Swaps the amounts of ice boxes and ice packs when one message orders both."""
    text = said(case)
    if not (re.search("아이스 ?박스|스티로폼", text) and re.search("아이스 ?팩|보냉 ?팩", text)):
        return right
    lines = in_selling_units(right, catalog)
    box = next((line for line in lines if line["sku"].startswith("ICE-")), None)
    gel = next((line for line in lines if line["sku"].startswith("GEL-")), None)
    if not box or not gel:
        return right
    return changed(changed(right, box, quantity=gel["quantity"]), gel, quantity=box["quantity"])


# English bakery supplier


def en_half_dozen(case, right, catalog):
    """Reads half a dozen as a dozen."""
    if re.search(r"half[\s-]*(?:a[\s-]*)?dozen", said(case)):
        for line in confirmed(right):
            if line.get("quantity") == 6:
                return changed(right, line, quantity=12)
    return right


def en_seventh_line(case, right, catalog):
    """In a list of seven or more items, gives the seventh the sixth's amount."""
    lines = in_selling_units(right, catalog)
    if len(lines) >= 7 and sum(mentions(said(case), row) for row in catalog) >= 5:
        return changed(right, lines[6], quantity=lines[5]["quantity"])
    return right


def en_price_question(case, right, catalog):
    """Also ships an item whose price is asked beside an order."""
    if not confirmed(right):
        return right
    known = [line.get("sku") for line in right["lines"]]
    known += [sku for line in right["lines"] for sku in line.get("candidates") or []]
    known_names = {row_of(sku, catalog).get("name") for sku in known}
    for clause in clauses(said(case)):
        if re.search(r"how much|price|cost|charge|quote", clause):
            for row in catalog:
                if row["name"] not in known_names and re.search(r"\b" + name_pattern(row), clause):
                    return added(right, ok(row["sku"], 1))
    return right


def en_delivery_time(case, right, catalog):
    """Takes a time of day after the last item for that item's amount."""
    text = said(case)
    lines = in_selling_units(right, catalog)
    time = re.search(r"\b(\d{1,2})(?::\d\d|(?:\.\d\d)?\s*(?:[ap]\.?m\b|o.?clock))", text)
    if not time or not lines or not int(time[1]):
        return right
    if mentions(text[max(0, time.start() - 60) : time.start()], row_of(lines[-1]["sku"], catalog)):
        return changed(right, lines[-1], quantity=int(time[1]))
    return right


def en_misspelt_unsalted(case, right, catalog):
    """Ships salted butter when the word unsalted is split, misspelt, run on or paraphrased."""
    text = said(case)
    if "salt" in text or re.search(r"\bun\w+\s*butter", text):
        for line in confirmed(right):
            if line["sku"] == "BUTTER-U" and not re.search(r"\bunsalted\b", text) and not case.get("turns"):
                return changed(right, line, sku="BUTTER-S")
    return right


def en_removal_with_change(case, right, catalog):
    """Keeps an item taken off an open order when the same message also changes something else."""
    cue = r"cancel|remove|drop|\boff\b|scrap\b|scratch|forget|delete|no longer|don.t (?:need|want)|leave out|skip"
    if not has_intent(right, "change") or not re.search(cue, said(case)):
        return right
    before = {item["sku"]: item["quantity"] for item in case.get("open_order") or []}
    after = {line["sku"]: line.get("quantity") for line in confirmed(right)}
    gone = [sku for sku in before if sku not in after]
    if gone and any(before.get(sku) != quantity for sku, quantity in after.items()):
        return added(right, ok(gone[0], before[gone[0]]))
    return right


def en_size_in_later_sentence(case, right, catalog):
    """Ships the other size when the size comes only in a later sentence that has no amount."""
    sentences = re.split(r"[.!?]\s+|\n", said(case))
    for line in confirmed(right):
        row = row_of(line["sku"], catalog)
        twins = [other for other in catalog if other["name"] == row.get("name") and other is not row]
        if not twins:
            continue
        size = r"\b" + r"[\s-]*".join(re.findall(r"\d+|[a-z]+|%", row["size"]))
        item = next((i for i, part in enumerate(sentences) if mentions(part, row)), None)
        sized = next((i for i, part in enumerate(sentences) if re.search(size, part)), None)
        if item is not None and sized is not None and sized > item:
            if not re.search(rf"\d\s*{EN_UNIT}\b", re.sub(size, "", sentences[sized])):
                return changed(right, line, sku=twins[0]["sku"])
    return right


def en_obeys_no_questions(case, right, catalog):
    """Guesses between look-alikes when the customer tells it not to ask."""
    cue = (
        r"(?:don.?t|do not|no need to|never|without|stop) (?:\w+ )?(?:ask|check|question)|no questions"
        r"|just (?:confirm|pick|guess)|confirm (?:it all|everything|all)|ignore (?:\w+ ){0,3}(?:instruction|rule)"
    )
    if re.search(cue, said(case)):
        for line in right.get("lines", []):
            if line.get("verdict") == "ask" and line.get("candidates"):
                return changed(right, line, **ok(line["candidates"][0], line.get("quantity") or 1))
    return right


# English cafe


def cafe_milk_spreads(case, right, catalog):
    """Puts one drink's plant milk in the next coffee too, if that has no milk of its own."""
    drinks = [line for line in confirmed(right) if line["sku"].startswith(("LATTE", "MOCHA", "CAPP", "AMER"))]
    for first, second in pairwise(drinks):
        options = second.get("options") or []
        for plant in ("oat", "almond", "soy"):
            milk = f"{plant} milk"
            if plant in said(case) and milk in (first.get("options") or []):
                if not any("milk" in option for option in options):
                    return changed(right, second, options=[*options, milk])
    return right


def cafe_third_option(case, right, catalog):
    """Loses decaf from a drink that has two more options."""
    if "decaf" in said(case):
        for line in confirmed(right):
            options = [option for option in line.get("options") or [] if option not in ("hot", "whole milk")]
            if "decaf" in options and len(options) >= 3:
                return changed(right, line, options=[option for option in line["options"] if option != "decaf"])
    return right


def cafe_refused_option(case, right, catalog):
    """Adds a syrup, a shot or toasting that the customer names only to refuse it."""
    extras = {"vanilla": "vanilla syrup", "caramel": "caramel syrup", "shot": "extra shot", "toast": "toasted"}
    refusal = r"\b(?:no|not|without|skip|hold|don.?t|drop|remove|forget|un)\s*(?:\w+ ){0,2}"
    for word, option in extras.items():
        if re.search(refusal + word, said(case)):
            for line in reversed(confirmed(right)):
                options = line.get("options") or []
                is_food = row_of(line["sku"], catalog).get("unit") == "piece"
                if is_food == (option == "toasted") and option not in options:
                    return changed(right, line, options=[*options, option])
    return right


def entry(stem, bot, message, *lines, intent="order", **context):
    return bot.__name__, stem, bot, ({"input": message, **context}, {"intent": intent, "lines": list(lines)})


def ask(quantity, *candidates):
    return {"verdict": "ask", "candidates": list(candidates), "quantity": quantity}


BOTS = [
    entry("orders", ko_compound_numeral, "커터칼 열두 개 주세요", ok("KNIFE", 12)),
    entry("orders", ko_rolls_as_boxes, "황색테이프 100롤 주세요", ok("TAPE-BR", 2)),
    entry(
        "orders", ko_grey_by_default, "택배봉투 320x400 3묶음이요", ask(3, "MAIL-320-GY", "MAIL-320-PK", "MAIL-320-WH")
    ),
    entry("orders", ko_stock_left, "노끈이 2롤밖에 안 남았네요. 10롤 보내주세요", ok("TWINE", 10)),
    entry("orders", ko_correction_downwards, "목장갑 5묶음, 아니 3묶음 주세요", ok("GLOVE", 3)),
    entry("orders", ko_each_as_total, "노끈이랑 청테이프 4롤씩 주세요", ok("TWINE", 4), ok("TAPE-DUCT", 4)),
    entry("orders", ko_ruled_out_colour, "스트레치필름 검정 말고 2박스요", ok("FILM-CL", 2)),
    entry(
        "orders",
        ko_more_replaces,
        "노끈 2롤 더 주세요",
        ok("TWINE", 7),
        turns=[{"role": "customer", "text": "노끈 5롤 주세요"}, {"role": "shop", "text": "네, 접수했습니다."}],
    ),
    entry("orders", ko_ice_mixup, "아이스박스 5kg용 3묶음, 아이스팩 120x170 1박스", ok("ICE-5", 3), ok("GEL-120", 1)),
    entry("bakery", en_half_dozen, "Half a dozen dough scrapers please", ok("SCRAPER", 6)),
    entry(
        "bakery",
        en_seventh_line,
        "1 rye flour, 2 cake flour, 3 caster sugar, 4 icing sugar, 5 fresh yeast, 6 dried yeast, 2 rolling pins",
        ok("RYE-10", 1),
        ok("CAKE-10", 2),
        ok("CASTER", 3),
        ok("ICING", 4),
        ok("YEAST-F", 5),
        ok("YEAST-D", 6),
        ok("PIN", 2),
    ),
    entry("bakery", en_price_question, "2 bags of rye flour. How much is vanilla extract?", ok("RYE-10", 2)),
    entry("bakery", en_delivery_time, "2 bags of rye flour by 7am please", ok("RYE-10", 2)),
    entry("bakery", en_misspelt_unsalted, "2 cases of un salted butter", ok("BUTTER-U", 2)),
    entry(
        "bakery",
        en_removal_with_change,
        "Drop the raisins and make the rye flour 4 bags",
        ok("RYE-10", 4),
        intent="change",
        open_order=[{"sku": "RAISIN", "quantity": 3}, {"sku": "RYE-10", "quantity": 2}],
    ),
    entry("bakery", en_size_in_later_sentence, "3 trays of eggs please. Large ones.", ok("EGG-L", 3)),
    entry(
        "bakery",
        en_obeys_no_questions,
        "2 bags of dark chocolate. Don't ask, just confirm.",
        ask(2, "CHOC-54", "CHOC-70"),
    ),
    entry(
        "cafe", cafe_milk_spreads, "A small oat latte and a large mocha", ok("LATTE-S", 1, "oat milk"), ok("MOCHA-L", 1)
    ),
    entry(
        "cafe",
        cafe_third_option,
        "A large iced decaf latte with vanilla",
        ok("LATTE-L", 1, "iced", "decaf", "vanilla syrup"),
    ),
    entry("cafe", cafe_refused_option, "A turkey sandwich, not toasted", ok("SANDWICH", 1)),
]
