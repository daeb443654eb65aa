import random
import tomllib

import pytest

from support import ROOT, Run, harness, read_jsonl, replay

EVERY_CATALOG = {"exact", "self-correction", "no-quantity", "reference", "inquiry", "change", "cancel"}
CATALOGS = {
    "korean": (ROOT / "catalogs/orders.csv").read_text("utf-8"),
    "english": (ROOT / "catalogs/bakery.csv").read_text("utf-8"),
    "one item": "sku,name\nA,Teapot\n",
    "no look-alikes": "상품코드,상품명\n1,사과즙\n2,들기름\n3,[특가]현미 누룽지\n",
    "alike but for the id": "sku,name,size\n" + "".join(f"R{n},GREEN TEA,8 OZ\n" for n in range(5)),
}


class Draft:
    def __init__(self, folder, catalog, *arguments, encoding="utf-8"):
        folder.mkdir(exist_ok=True)
        (folder / "products.csv").write_text(catalog, encoding)
        self.folder, self.path = folder / "exam", folder / "exam/cases/orders.jsonl"
        self.done = harness("init", self.folder, "--catalog", folder / "products.csv", *arguments)

    @property
    def cases(self):
        return read_jsonl(self.path)

    @property
    def key(self):
        return {entry.pop("id"): entry for entry in read_jsonl(self.folder / "answer_keys/orders.jsonl")}

    def lines(self, verdict):
        return [line for entry in self.key.values() for line in entry["lines"] if line["verdict"] == verdict]


def test_the_samples_are_copied_and_run(tmp_path):
    done = harness("init", tmp_path / "my exam")
    assert done.returncode == 0
    assert "harness run --cases" in done.stdout
    assert not list(tmp_path.rglob("__pycache__"))
    assert Run(tmp_path / "my exam/cases/orders.jsonl").code == 0


def test_nothing_is_overwritten_or_half_written(tmp_path):
    mine = tmp_path / "exam/answer_keys/orders.jsonl"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    for done in (harness("init", tmp_path / "exam"), Draft(tmp_path, CATALOGS["one item"]).done):
        assert (done.returncode, "never overwrites" in done.stderr) == (2, True)
    assert [file.read_text() for file in (tmp_path / "exam").rglob("*.*")] == ["mine"]


@pytest.mark.parametrize("name", CATALOGS)
def test_a_draft_passes_check_and_its_own_key_and_fails_a_guesser(tmp_path, name):
    draft = Draft(tmp_path, CATALOGS[name])
    assert "It is a draft" in draft.done.stdout
    assert len({case["input"] for case in draft.cases}) >= 30
    tags = {tag for case in draft.cases for tag in case["tags"]}
    assert tags >= EVERY_CATALOG | ({"look-alike", "pack"} if name in ("korean", "english") else set())
    assert harness("check", "--cases", draft.path).returncode == 0

    key = draft.key
    assert Run(draft.path, "--model", replay(tmp_path, key)).summary["clean"] == len(key)
    sku = draft.lines("confirm")[0]["sku"]
    for line in (line for entry in key.values() for line in entry["lines"] if line["verdict"] == "ask"):
        line.update(verdict="confirm", sku=line.get("candidates", [sku])[0], quantity=line.get("quantity", 1))
    assert Run(draft.path, "--model", replay(tmp_path, key)).code == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_drafted_order_names_one_item_and_a_question_all_that_fit(tmp_path, seed):
    draw = random.Random(seed)
    names, sizes = ["OLIVE OIL", "CORN OIL", "RICE", "BROWN RICE"], ["8 OZ", "8.0 OZ", "12 OZ", "20 OZ", "32 OZ"]
    rows = {f"S{n}": (draw.choice(names), draw.choice(sizes)) for n in range(12)}
    draft = Draft(
        tmp_path, "sku,name,size\n" + "".join(f"{sku},{n},{s}\n" for sku, (n, s) in rows.items()), "--count", 200
    )
    same = {sku: (name, size.replace(".0", "")) for sku, (name, size) in rows.items()}
    for line in draft.lines("confirm"):
        text = line.get("text", "").lower()
        if text and line["sku"].lower() not in text:
            assert list(same.values()).count(same[line["sku"]]) == 1
            name, size = rows[line["sku"]]
            assert size.split()[0] in text or [other for other, _ in rows.values()].count(name) == 1
    questions = [line["candidates"] for line in draft.lines("ask") if len(line.get("candidates", [])) > 1]
    assert questions
    for candidates in questions:
        asked = {rows[sku][0] for sku in candidates}
        assert set(candidates) == {sku for sku in rows if rows[sku][0] in asked}


def test_messages_leave_out_the_shop_window(tmp_path):
    catalog = "상품코드,상품명\nA,[한솔]들기름350ml\nB,[한솔]들기름180ml\nC,무료배송 참기름 최저가!\n"
    messages = [case["input"] for case in Draft(tmp_path, catalog).cases]
    assert any("들기름 350ml" in message for message in messages)
    assert not any(noise in message for message in messages for noise in ("한솔", "무료배송"))


def test_the_seed_decides_the_draft(tmp_path):
    first, again, other = (Draft(tmp_path / str(n), CATALOGS["english"], "--seed", s) for n, s in enumerate("112"))
    assert first.cases == again.cases != other.cases


def test_a_draft_has_the_count_and_conversations_only_on_request(tmp_path):
    plain = Draft(tmp_path / "plain", CATALOGS["korean"], "--count", 150).cases
    assert len({case["id"] for case in plain}) == 150 and {case["origin"] for case in plain} == {"generated"}
    assert not any(case.keys() & {"turns", "then", "open_order"} for case in plain)
    talking = Draft(tmp_path / "talking", CATALOGS["korean"], "--conversations")
    assert {field for case in talking.cases for field in case} >= {"turns", "then", "open_order"}
    assert "0 proven errors and 0 suspected" in harness("check", "--cases", talking.path).stdout
    assert Draft(tmp_path / "none", CATALOGS["korean"], "--count", 0).done.returncode == 2


def test_the_options_beside_a_catalog_are_drafted_too(tmp_path):
    assert harness("init", tmp_path, "--catalog", ROOT / "catalogs/cafe.csv").returncode == 0
    assert any(
        line.get("options") for entry in read_jsonl(tmp_path / "answer_keys/orders.jsonl") for line in entry["lines"]
    )
    assert "oat milk" in (tmp_path / "catalogs/orders.options.csv").read_text("utf-8")


def test_settings_carry_over_but_for_the_model_and_costs_stay_behind(tmp_path):
    settings = tmp_path / "mine.toml"
    catalog = "상품코드,부르는 이름,매입가\nA,들기름,7351\n"
    refused = Draft(tmp_path, catalog, "--encoding", "cp949", encoding="cp949")
    assert (refused.done.returncode, refused.folder.exists()) == (2, False)
    dictated = refused.done.stderr[refused.done.stderr.index("[catalog]\n") :]
    settings.write_text(
        f'model = "baseline"\nencoding = "cp949"\n{dictated}[severity]\nmissed_line = "critical"\n'
        '[reply]\nlines = "data.items"\n',
        "utf-8",
    )
    draft = Draft(tmp_path, catalog, "--settings", settings, encoding="cp949")
    written = tomllib.loads(draft.path.with_suffix(".toml").read_text("utf-8"))
    assert (written["severity"], written["reply"]) == ({"missed_line": "critical"}, {"lines": "data.items"})
    assert "no model is named" in Run(draft.path).output
    assert not any("7351" in file.read_text("utf-8") for file in draft.folder.rglob("*.*"))


@pytest.mark.parametrize("text", ['[severity]\nguessed = "fatal"', '[replay]\nlines = "x"', 'task = "labels"', "="])
def test_bad_settings_write_nothing(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    draft = Draft(tmp_path, CATALOGS["one item"], "--settings", tmp_path / "mine.toml")
    assert (draft.done.returncode, draft.folder.exists()) == (2, False)
    assert "mine.toml" in draft.done.stderr


GOODS = ["Teapot", "Kettle", "Ladle", "Whisk", "Grater", "Sieve", "Apron", "Skillet"]


@pytest.mark.parametrize(
    ("header", "sold", "unsold"),
    [("판매상태", "Y", "N"), ("Status", "active", "Sold out"), ("Discontinued", "", "yes")],
)
def test_what_is_not_for_sale_stays_in_the_catalog_and_is_not_ordered(tmp_path, header, sold, unsold):
    rows = [f"S{n},{name},{sold if n < 5 else unsold}\n" for n, name in enumerate(GOODS)]
    draft = Draft(tmp_path / "enough", f"sku,name,{header}\n" + "".join(rows))
    assert {line["sku"] for line in draft.lines("confirm")} == {f"S{n}" for n in range(5)}
    assert f"not for sale, by {header}: 3 of 8 items" in draft.done.stdout
    assert "Skillet" in (draft.folder / "catalogs/orders.csv").read_text("utf-8")
    few = Draft(tmp_path / "few", f"sku,name,{header}\n" + "".join(rows[5:]))
    assert (len(few.cases) >= 30, "orders them too" in few.done.stdout) == (True, True)


def test_names_that_read_as_plain_words_come_first(tmp_path):
    odd = ["Pears Bosc", "Garlic Dried", "Rope Cut&Coil", "Soup - Leek", "Glue 50mlHD"]
    plain = [f"{material} {thing}" for material in ("Steel", "Copper", "Enamel", "Camping", "Hotel") for thing in GOODS]
    draft = Draft(tmp_path, "sku,name\n" + "".join(f"S{n},{name}\n" for n, name in enumerate(odd + plain)))
    assert not any(name.split()[0].lower() in case["input"] for case in draft.cases for name in odd)


def test_a_dozen_takes_no_of(tmp_path):
    lines = Draft(tmp_path, "sku,name,unit\nA,Bagels,doz\n").lines("confirm")
    assert any(line["text"] == f"{line['quantity']} dozen bagels" for line in lines)
