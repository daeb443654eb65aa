"""Twenty made-up order-taking bots, model-written without sight of the generator.

Each bot is perfect except for one narrow weakness. Call it as `bot(case, right, catalog)`, where `case` holds the
customer's message and its context, `right` is the right reply and `catalog` is the list of the CSV's rows. It returns
`right` unless the customer's words trigger its weakness; then it returns a spoiled copy that ships wrong goods.

`BOTS` lists `(name, catalog_stem, function, (case, right))`; the last part is an example that triggers the bot.
Run `python bots.py CATALOG_DIRECTORY` to check the examples.
"""

import copy
import csv
import functools
import itertools
import re
import sys
from pathlib import Path

KO_ONES = {
    "한": 1,
    "하나": 1,
    "두": 2,
    "둘": 2,
    "세": 3,
    "셋": 3,
    "네": 4,
    "넷": 4,
    "다섯": 5,
    "여섯": 6,
    "일곱": 7,
    "여덟": 8,
    "아홉": 9,
}
KO_TENS = {"열": 10, "스물": 20, "스무": 20, "서른": 30, "마흔": 40, "쉰": 50, "예순": 60, "일흔": 70}
KO_NUMBERS = KO_ONES | KO_TENS | {t + o: a + b for t, a in KO_TENS.items() for o, b in KO_ONES.items()}
KO_NUMBER = r"(\d+|" + "|".join(sorted(KO_NUMBERS, key=len, reverse=True)) + ")"
KO_UNIT = r"(?:박스|상자|묶음|롤|팩|봉지|봉|개|대|매|장|켤레|kg|키로|킬로)"
KO_COLOURS = {
    "회색": "회색|그레이",
    "분홍": "분홍|핑크",
    "흰색": "흰|하얀|화이트|백색",
    "투명": "투명",
    "검정": "검정|검은|까만|블랙",
    "갈색": "갈색|브라운",
    "노랑": "노랑|노란|옐로",
}


def spoils(change):
    """Turn a function that edits a reply in place into a bot that leaves `right` untouched."""

    @functools.wraps(change)
    def bot(case, right, catalog):
        reply = copy.deepcopy(right)
        reply.setdefault("lines", [])
        change(case["input"].lower(), reply, {row["sku"]: row for row in catalog}, case)
        same = reply["lines"] == right.get("lines", []) and reply.get("intent") == right.get("intent")
        return right if same else reply

    return bot


def confirmed(reply, prefix=""):
    return [x for x in reply["lines"] if x.get("verdict") == "confirm" and x["sku"].startswith(prefix)]


def intents(reply):
    intent = reply.get("intent")
    return intent if isinstance(intent, list) else [intent]


def named(row, text):
    names = [row["name"], *(row.get("aliases") or "").split("|")]
    return any(name and name.lower().replace(" ", "") in text.replace(" ", "") for name in names)


def korean_number(word):
    return int(word) if word.isdigit() else KO_NUMBERS[word]


def line(sku, quantity, *options):
    result = {"verdict": "confirm", "sku": sku, "quantity": quantity}
    return result | {"options": list(options)} if options else result


def set_amount(target, quantity):
    target["quantity"] = quantity
    target.pop("unit", None)


# Korean packaging wholesaler


@spoils
def compound_numeral(text, reply, rows, case):
    """Reads only the last part of a native compound numeral: 열두 becomes 2."""
    for tens, ones in re.findall(f"({'|'.join(KO_TENS)}) ?({'|'.join(KO_ONES)})", text):
        for x in confirmed(reply):
            if x["quantity"] == KO_TENS[tens] + KO_ONES[ones]:
                x["quantity"] = KO_ONES[ones]
                return


@spoils
def tape_rolls_as_boxes(text, reply, rows, case):
    """Takes a count of rolls of boxed tape for a count of boxes."""
    counts = [int(n.replace(",", "")) for n in re.findall(r"(\d[\d,]*)\s*(?:롤|개)", text)]
    for x in confirmed(reply, "TAPE-"):
        pack = re.match(r"\d+", rows[x["sku"]]["pack"])
        if pack:
            rolls = x["quantity"] * (1 if x.get("unit") in ("롤", "개") else int(pack[0]))
            if rolls in counts:
                set_amount(x, rolls)


@spoils
def downward_correction(text, reply, rows, case):
    """Keeps the first amount when a correction in the same message lowers it."""
    for mark in re.finditer(r"아니|아뇨|말고|정정|잘못|바꿔|변경", text):
        before = re.findall(KO_NUMBER + r"\s*" + KO_UNIT, text[: mark.start()])
        after = re.search(KO_NUMBER + r"\s*" + KO_UNIT, text[mark.end() :])
        if before and after:
            old, new = korean_number(before[-1]), korean_number(after[1])
            hits = [x for x in confirmed(reply) if x["quantity"] == new < old]
            if hits:
                hits[-1]["quantity"] = old
                return


@spoils
def each_as_total(text, reply, rows, case):
    """Divides an 'each' amount between the items when it divides evenly."""
    for pattern in (KO_NUMBER + r"\s*" + KO_UNIT + r"?\s*씩", r"각각?\s*" + KO_NUMBER + r"\s*" + KO_UNIT):
        for word in re.findall(pattern, text):
            amount = korean_number(word)
            hits = [x for x in confirmed(reply) if x["quantity"] == amount]
            if len(hits) > 1 and amount % len(hits) == 0:
                for x in hits:
                    x["quantity"] = amount // len(hits)
                return


@spoils
def ruled_out_colour(text, reply, rows, case):
    """Ships the very colour that the customer ruled out."""
    for x in confirmed(reply):
        own = rows[x["sku"]]
        for row in rows.values():
            is_twin = row is not own and row["색상"] and (row["name"], row["규격"]) == (own["name"], own["규격"])
            if is_twin and re.search(f"(?:{KO_COLOURS[row['색상']]})[^,.\\n]{{0,8}}(?:말고|빼고|아니|아닌|제외)", text):
                x["sku"] = row["sku"]
                return


@spoils
def stock_left_subtracted(text, reply, rows, case):
    """Subtracts the stock that the customer has left from the amount ordered."""
    amount = KO_NUMBER + r"\s*" + KO_UNIT
    left = re.search(amount + r"[^,.\d\n]{0,6}(?:남|밖에|뿐)", text) or re.search(r"재고\D{0,6}?" + amount, text)
    if left:
        stock = korean_number(left[1])
        for x in confirmed(reply):
            if x["quantity"] > stock:
                x["quantity"] -= stock
                return


@spoils
def mailer_defaults_to_grey(text, reply, rows, case):
    """Confirms grey when a 320x400 mailer comes without a colour."""
    if "320" not in text:
        return
    for i, x in enumerate(reply["lines"]):
        candidates = x.get("candidates") or []
        only_320 = all(sku.startswith("MAIL-320") for sku in candidates)
        if x.get("verdict") == "ask" and x.get("quantity") and "MAIL-320-GY" in candidates and only_320:
            reply["lines"][i] = line("MAIL-320-GY", x["quantity"])


@spoils
def shared_size_swaps_bag(text, reply, rows, case):
    """With two items or more, swaps a bag for a different kind of bag that has the same dimensions."""
    twins = {"ZIP-100": "OPP-100", "PAD-250": "OPP-250", "ZIP-250": "MAIL-250", "PAD-150": "GEL-150"}
    if len(reply["lines"]) > 1:
        for x in confirmed(reply):
            if x["sku"] in twins and re.search(rows[x["sku"]]["규격"].replace("x", r"\s*[x*×]\s*"), text):
                x["sku"] = twins[x["sku"]]
                return


@spoils
def reduce_by_as_reduce_to(text, reply, rows, case):
    """Reads 'take N off' an open order as 'leave N'."""
    held = {x["sku"]: x["quantity"] for x in case.get("open_order") or []}
    for word in re.findall(KO_NUMBER + r"\s*" + KO_UNIT + r"?[만은는을를 ]*(?:빼|줄여|줄이|덜|취소|감)", text):
        amount = korean_number(word)
        for x in confirmed(reply):
            if held.get(x["sku"]) == x["quantity"] + amount:
                x["quantity"] = amount
                return


# English bakery supplier


@spoils
def dozen_only_for_eggs(text, reply, rows, case):
    """Ignores 'dozen' for anything but eggs: two dozen bags become two, half a dozen becomes one."""
    if "dozen" in text:
        for x in confirmed(reply):
            if not x["sku"].startswith("EGG") and x["quantity"] % 6 == 0:
                x["quantity"] = max(1, x["quantity"] // 12)
                return


@spoils
def seventh_line_slips(text, reply, rows, case):
    """Gives the seventh item of a long list the amount of the sixth."""
    written = [x for x in confirmed(reply) if named(rows[x["sku"]], text)]
    if len(written) >= 7:
        written[6]["quantity"] = written[5]["quantity"]


@spoils
def price_question_ships(text, reply, rows, case):
    """Adds an item whose price the customer only asks about beside an order."""
    if not confirmed(reply):
        return
    ordered = {rows[x["sku"]]["name"] for x in confirmed(reply)}
    for question in re.findall(r"[^.?!\n]*(?:how much|price|cost|charge)[^.?!\n]*", text):
        for row in rows.values():
            if row["name"] not in ordered and named(row, question):
                reply["lines"].append(line(row["sku"], 1))
                return


@spoils
def negated_cancel(text, reply, rows, case):
    """Cancels when the word 'cancel' is negated or only asked about."""
    cue = r"(?:n['’]?t|\bnot|\bno need|\bnever|\bif|\bhow)\b[^.!?\n]{0,25}cancel|cancell?ation (?:policy|fee)"
    if "cancel" not in intents(reply) and re.search(cue, text):
        reply.update(intent="cancel", lines=[])


@spoils
def size_answer_as_amount(text, reply, rows, case):
    """Takes the size in a short follow-up answer for the amount too."""
    if case.get("turns") and len(text.split()) <= 10:
        for x in confirmed(reply):
            size = re.match(r"\d+", rows[x["sku"]]["size"])
            if size and re.search(rf"(?<!\d){size[0]}(?!\d)", text):
                set_amount(x, int(size[0]))
                return


@spoils
def butters_merge(text, reply, rows, case):
    """Folds salted butter into unsalted when one message orders both."""
    salted, unsalted = confirmed(reply, "BUTTER-S"), confirmed(reply, "BUTTER-U")
    if salted and unsalted and "salted" in text:
        unsalted[0]["quantity"] += salted[0]["quantity"]
        reply["lines"].remove(salted[0])


@spoils
def list_marker_as_amount(text, reply, rows, case):
    """In a numbered list, takes the marker for the amount when the amount follows the item's name."""
    for marker, entry in re.findall(r"^\s*(\d+)[.)]\s+([a-z].*\d.*)$", text, re.MULTILINE):
        for x in confirmed(reply):
            if named(rows[x["sku"]], entry) and x["quantity"] != int(marker):
                set_amount(x, int(marker))
                return


@spoils
def kilos_as_bags(text, reply, rows, case):
    """Takes a total weight of flour or sugar for a number of bags."""
    weights = [int(n) for n in re.findall(r"(\d+)\s*(?:kg|kilo)", text)]
    for x in confirmed(reply):
        size = re.fullmatch(r"(\d+)kg", rows[x["sku"]]["size"])
        if size:
            total = x["quantity"] * (1 if x.get("unit") == "kg" else int(size[1]))
            if total > int(size[1]) and total in weights:
                set_amount(x, total)
                return


# English cafe


@spoils
def milk_carries_over(text, reply, rows, case):
    """Carries a plant milk over to the next drink when that drink names no milk."""
    if not re.search(r"\b(?:oat|almond|soy)", text):
        return
    drinks = [x for x in confirmed(reply) if rows[x["sku"]]["unit"] == "cup"]
    for first, second in itertools.pairwise(drinks):
        milks = [o for o in first.get("options") or [] if o in ("oat milk", "almond milk", "soy milk")]
        options = second.get("options") or []
        if milks and not any("milk" in o for o in options):
            second["options"] = options + milks
            return


@spoils
def refused_extra_added(text, reply, rows, case):
    """Adds an extra that the customer mentioned only to refuse it."""
    extras = {
        "vanilla": "vanilla syrup",
        "caramel": "caramel syrup",
        "shot": "extra shot",
        "decaf": "decaf",
        "toast": "toasted",
    }
    refusal = r"(?:\bno|\bnot|\bwithout|\bskip|\bhold|\bdon['’]?t|\bdrop|\bremove)\s+(?:\w+\s+){0,2}"
    for word, option in extras.items():
        if re.search(refusal + word, text):
            for x in confirmed(reply):
                options = x.get("options") or []
                if (rows[x["sku"]]["unit"] == "piece") == (word == "toast") and option not in options:
                    x["options"] = [*options, option]
                    return


@spoils
def one_of_them_means_all(text, reply, rows, case):
    """Gives every one of several like items the options meant for only some of them."""
    cue = r"\b(?:one|two|three|\d) (?:of (?:them|those|these|which|the)|with|without|iced|hot|decaf)|\bthe other\b"
    if re.search(cue, text):
        for x in confirmed(reply):
            alike = [y for y in confirmed(reply) if y["sku"] == x["sku"]]
            richest = max((y.get("options") or [] for y in alike), key=len)
            if (x.get("options") or []) != richest:
                x["options"] = list(richest)


def entry(stem, bot, message, *lines, intent="order", **context):
    return bot.__name__, stem, bot, ({"input": message, **context}, {"intent": intent, "lines": list(lines)})


BOTS = [
    entry("orders", compound_numeral, "노끈 열두 롤 주세요", line("TWINE", 12)),
    entry("orders", tape_rolls_as_boxes, "황색테이프 100롤 주세요", line("TAPE-BR", 2)),
    entry("orders", downward_correction, "목장갑 5묶음, 아니 3묶음 주세요", line("GLOVE", 3)),
    entry("orders", each_as_total, "노끈이랑 청테이프 4롤씩 주세요", line("TWINE", 4), line("TAPE-DUCT", 4)),
    entry("orders", ruled_out_colour, "PP밴드 노란색 말고 흰색으로 2롤요", line("BAND-WH", 2)),
    entry("orders", stock_left_subtracted, "노끈이 2롤밖에 안 남아서 5롤 주문해요", line("TWINE", 5)),
    entry(
        "orders",
        mailer_defaults_to_grey,
        "택배봉투 320x400 3묶음 주세요",
        {"verdict": "ask", "candidates": ["MAIL-320-GY", "MAIL-320-PK", "MAIL-320-WH"], "quantity": 3},
    ),
    entry("orders", shared_size_swaps_bag, "지퍼백 100x150 2팩, 노끈 1롤요", line("ZIP-100", 2), line("TWINE", 1)),
    entry(
        "orders",
        reduce_by_as_reduce_to,
        "노끈 2롤만 빼주세요",
        line("TWINE", 5),
        intent="change",
        open_order=[{"sku": "TWINE", "quantity": 7}],
    ),
    entry("bakery", dozen_only_for_eggs, "Two dozen tins of dried yeast please", line("YEAST-D", 24)),
    entry(
        "bakery",
        seventh_line_slips,
        "1 bag rye flour, 2 bags cake flour, 3 bags caster sugar, 4 bags icing sugar, 5kg raisins, "
        "6 tins dried yeast, 2 rolling pins",
        line("RYE-10", 1),
        line("CAKE-10", 2),
        line("CASTER", 3),
        line("ICING", 4),
        line("RAISIN", 5),
        line("YEAST-D", 6),
        line("PIN", 2),
    ),
    entry(
        "bakery",
        price_question_ships,
        "2 bags of rye flour please. How much is vanilla extract?",
        line("RYE-10", 2),
        intent=["order", "inquiry"],
    ),
    entry(
        "bakery",
        negated_cancel,
        "Don't cancel anything, just add 2 rolling pins",
        line("PIN", 2),
        open_order=[{"sku": "RYE-10", "quantity": 1}],
    ),
    entry(
        "bakery",
        size_answer_as_amount,
        "The 8 inch",
        line("BOARD-8", 3),
        turns=[{"role": "customer", "text": "3 packs of cake boards"}, {"role": "shop", "text": "Which size?"}],
    ),
    entry(
        "bakery", butters_merge, "2 cases of salted butter and 3 of unsalted", line("BUTTER-S", 2), line("BUTTER-U", 3)
    ),
    entry("bakery", list_marker_as_amount, "1. Rye flour x 4\n2. Rolling pin x 3", line("RYE-10", 4), line("PIN", 3)),
    entry("bakery", kilos_as_bags, "50kg of caster sugar please", line("CASTER", 2)),
    entry(
        "cafe",
        milk_carries_over,
        "A large oat latte and a small mocha",
        line("LATTE-L", 1, "oat milk"),
        line("MOCHA-S", 1),
    ),
    entry("cafe", refused_extra_added, "A small latte, no vanilla this time", line("LATTE-S", 1)),
    entry(
        "cafe",
        one_of_them_means_all,
        "Three large lattes, one of them decaf",
        line("LATTE-L", 2),
        line("LATTE-L", 1, "decaf"),
    ),
]


def check(directory):
    for name, stem, bot, (case, right) in BOTS:
        with (Path(directory) / f"{stem}.csv").open(encoding="utf-8-sig", newline="") as file:
            catalog = list(csv.DictReader(file))
        assert bot(case, right, catalog) != right, f"{name}: the example does not trigger it"
        assert bot({"input": "Hello"}, right, catalog) is right, f"{name}: triggered by a greeting"
    print(f"All {len(BOTS)} examples trigger their bots.")


if __name__ == "__main__":
    check(sys.argv[1])
