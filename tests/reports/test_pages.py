"""The page of a run, as a file and in headless Chromium."""

import json
import re
import shutil
import subprocess
from urllib.parse import quote

import pytest
from knife_exam import knife_exam, order, sit

from browser import A4, DESKTOP, LETTER, PHONE
from support import CATALOG, ROOT, Run, harness, read_jsonl, replay, write_jsonl, write_suite

MARKUP = '</script><!--<script></td><h1>통과</h1><script>document.title = "ran"</script><img src="x.png">'
INSTRUCTIONS = "You turn a customer"
LISTED, SEARCH = ".row b", "[name=search]"
ODD_IDS = ["주문 하나", "a&b=c#d", "50% + tax", "x&repeat=2", "long" * 40, MARKUP]


def page_of(run):
    return run.folder / "report.html"


def numbers(browser, selector):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", " ".join(browser.texts(selector)))]


def fields(browser, within):
    return list(zip(browser.texts(f"{within} dt"), browser.texts(f"{within} dd"), strict=True))


def embedded(run):
    return json.loads(page_of(run).read_text("utf-8").partition('id="data">')[2].partition("</script>")[0])


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    notes = {2: f"{MARKUP} {'long' * 200}", 4: "커터칼 주문\u202e"}
    tags = {2: [MARKUP, "wide" * 50]}
    own = {"note": lambda n: notes.get(n, ""), "tags": lambda n: tags.get(n, ["plain"])}
    cases = knife_exam(tmp_path_factory.mktemp("small"), 6, "x.....", **own)
    return page_of(sit(cases, "review", ".xhmu.", options=["--pipeline", "review"]))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """By language. Of 1,500 cases, 3 are critical, 400 harmless, and the last 2 have no entry. Those have no tag."""
    folder = tmp_path_factory.mktemp("large")
    cases = knife_exam(folder, 1500, tags=lambda n: ["bulk"] if 3 < n < 1499 else [])
    key = folder / "answer_keys/exam.jsonl"
    write_jsonl(key, read_jsonl(key)[:-2])
    letters = "xxx" + "h" * 400 + "." * 1097
    return {lang: page_of(sit(cases, lang, letters, options=["--lang", lang])) for lang in ("en", "ko")}


@pytest.fixture(scope="module")
def first_draft(tmp_path_factory):
    folder, grader = tmp_path_factory.mktemp("draft"), f"{ROOT}/cases/naive_grader.py:grade"
    cases = ROOT / "cases/first-draft.jsonl"
    return {lang: Run(cases, "--grader", grader, "--lang", lang, out=folder / lang) for lang in ("en", "ko")}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("address", ["", "#case=c2"])
def test_a_page_fits_loads_nothing_and_runs_no_script_but_its_own(browser, small, address, width):
    browser.open(small, width, address=address)
    browser.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert not browser.overflows
    assert MARKUP in browser.texts("main")[0]
    assert (len(browser.texts("h1")), browser.evaluate("document.title")) == (1, "exam")
    assert (browser.requests, browser.complaints) == ([small.as_uri()], [])


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, small):
    browser.open(small)
    browser.evaluate("added = document.createElement('script'); added.text = 'ran = 1'; document.body.append(added)")
    assert browser.evaluate("typeof ran") == "undefined"


def test_a_mark_that_reorders_text_is_shown_as_its_escape(browser, small):
    browser.open(small, address="#case=c4")
    assert ("Note", "커터칼 주문\\u202e") in fields(browser, ".chat > dl")


def test_the_page_follows_light_and_dark(browser, small):
    reds = []
    for scheme in ("light", "dark"):
        browser.open(small, scheme=scheme)
        reds.append(browser.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"))
    assert reds[0] > 200 > 50 > reds[1]


@pytest.mark.parametrize(("width", "rows"), [(DESKTOP, 1), (PHONE, 4)])
def test_owners_stand_side_by_side_where_there_is_room(browser, small, width, rows):
    browser.open(small, width)
    assert browser.texts(".owners h2") == ["Model errors", "Answer key errors", "Grader errors", "Provider trouble"]
    assert browser.evaluate("new Set([...document.querySelectorAll('.owners > *')].map(c => c.offsetTop)).size") == rows


def test_search_finds_all_the_words_but_not_in_prompts(browser, small):
    browser.open(small)
    assert browser.texts(LISTED) == ["c2", "c5", "c4", "c3", "c1", "c6"]
    for words, ids in {"6 UTILITY c6": ["c6"], "커터칼": ["c4"], "wrong_quantity": ["c2"], INSTRUCTIONS: []}.items():
        browser.type(SEARCH, words)
        assert (browser.texts(LISTED), numbers(browser, "#count")[:2]) == (ids, [len(ids), 6])


def test_a_finding_links_to_its_evidence_and_each_steps_prompt(browser, small):
    browser.open(small)
    browser.follow(".card a")
    facts = dict(fields(browser, "#case"))
    assert browser.texts(".bubble.customer > div") == ["2 utility knife please"]
    assert ("9002" in facts["Got"], "9002" in facts["Expected"]) == (True, False)
    assert "Utility knife" in facts["Expected"]
    assert "wrong_quantity" in browser.texts(".finding small")[0]
    for _ in range(2):
        browser.click("details:not([open]) summary")
    review, answer = browser.texts(".prompt pre")
    assert all(prompt.startswith(INSTRUCTIONS) and "2 utility knife" in prompt for prompt in (review, answer))
    assert "Review of the draft" in answer
    assert small.read_text("utf-8").count(INSTRUCTIONS) == 1


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize(("lang", "verdict"), [("en", "FAIL"), ("ko", "불합격 (FAIL)")])
def test_a_large_run_has_every_case_and_filters_count_as_the_headline(browser, large, lang, verdict, width):
    browser.open(large[lang], width)
    assert (browser.texts(".verdict strong"), browser.evaluate("document.documentElement.lang")) == ([verdict], lang)
    assert numbers(browser, ".total b") == [403, 2, 0]
    assert not browser.overflows
    counts = [("owner", "model", 403), ("owner", "key", 2), ("certainty", "proven", 2), ("severity", "critical", 3)]
    for name, value, count in [*counts, ("outcome", "clean", 1095), ("tag", "bulk", 1495)]:
        browser.choose(name, value)
        assert browser.evaluate("field.selectedOptions[0].text").endswith(f"({count:,})")
        assert sorted(numbers(browser, "#count")[:2]) == [count, 1500]
        browser.choose(name, "")
    browser.click("#more")
    assert (len(browser.texts(LISTED)), "c99" in browser.focused) == (200, True)
    browser.type(SEARCH, "c1234")
    browser.follow(".row")
    assert browser.texts(".bubble.customer > div") == ["1234 utility knife please"]
    assert "Utility knife" in browser.texts(".grade dd")[0]
    assert (browser.overflows, browser.complaints) == (False, [])


def test_untagged_cases_have_a_bar_that_leads_to_them(browser, large):
    browser.open(large["en"])
    assert browser.texts(".charts > :last-child .chart > span")[:2] == ["(no tag)", "0 of 5 clean"]
    browser.follow(".charts > :last-child a")
    assert sorted(browser.texts(LISTED)) == ["c1", "c1499", "c1500", "c2", "c3"]


def test_back_restores_the_list_its_filter_and_the_focus(browser, large):
    browser.open(large["en"])
    browser.choose("severity", "harmless")
    browser.type(SEARCH, "knife")
    browser.click("#more")
    for go_back in (browser.back, lambda: browser.follow(".back")):
        browser.follow("#rows li:nth-child(150) a")
        assert (browser.focused, browser.texts(LISTED)) == ("c153", [])
        go_back()
        assert (len(browser.texts(LISTED)), numbers(browser, "#count")[0], "c153" in browser.focused) == (
            200,
            400,
            True,
        )
        assert browser.evaluate("0 < (y = document.activeElement.getBoundingClientRect().top) && y < innerHeight")
    browser.open(large["en"], address=browser.evaluate("location.hash"))
    assert numbers(browser, "#count")[0] == 400


def test_any_id_has_an_address_and_can_be_read(browser, tmp_path):
    cases = [{"id": id, "input": f"{n} utility knife {MARKUP}"} for n, id in enumerate(ODD_IDS, 1)]
    suite = write_suite(tmp_path, cases, [{"id": id, **order(n)} for n, id in enumerate(ODD_IDS, 1)], CATALOG)
    page = page_of(Run(suite, "--model", replay(tmp_path, dict.fromkeys(ODD_IDS, MARKUP))))
    for id in ODD_IDS:
        for written in {quote(id, safe=""), id}:
            browser.open(page, PHONE, address=f"#case={written}")
            assert (browser.texts("#case h2"), browser.texts(".reply"), browser.overflows) == ([id], [MARKUP], False)
    browser.open(page, PHONE, address="#case=nothing")
    assert "no case with that id" in browser.texts("#case")[0]
    browser.follow(".back")
    assert browser.evaluate("[...document.querySelectorAll('.row b')].every(id => id.scrollWidth <= id.clientWidth)")
    browser.follow("#rows li:nth-child(2) a")
    assert (browser.focused, browser.complaints) == (ODD_IDS[1], [])


def test_a_findings_link_opens_its_own_repeat_and_counts_once(browser, tmp_path):
    browser.open(page_of(sit(knife_exam(tmp_path, 2), "run", "..", ".x", ".x")))
    browser.follow(".total a")
    assert (numbers(browser, ".total b")[0], numbers(browser, "#count")) == (1, [2, 6, 1])
    browser.follow(".card a")
    assert browser.texts("nav a") == ["repeat 1 clean", "repeat 2 critical", "repeat 3 critical"]
    assert browser.texts("[aria-current]") == ["repeat 2 critical"]


def test_a_held_attempt_is_never_clean(browser, first_draft):
    run = first_draft["en"]
    held = [result["id"] for result in run.results if "held" in result]
    assert len(held) == 3
    for id in held:
        browser.open(page_of(run), address=f"#case={id}")
        assert set(browser.texts(".badge")) == {"held", "proven"}
        assert "Proposed fix" in browser.texts("dt")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
@pytest.mark.parametrize(("lang", "paper"), [("en", LETTER), ("ko", A4)])
def test_the_first_sheet_holds_the_verdict_and_the_worst_findings(browser, first_draft, tmp_path, lang, paper):
    browser.open(page_of(first_draft[lang]))
    wanted = browser.texts(".verdict strong, .card small")
    browser.print(tmp_path / "page.pdf", paper)
    sheet = subprocess.check_output(["pdftotext", "-raw", "-l", "1", tmp_path / "page.pdf", "-"], encoding="utf-8")
    assert len(wanted) == 7
    assert all("".join(sheet.split()).count("".join(text.split())) >= wanted.count(text) for text in wanted)


def test_a_conversation_reads_as_a_chat(browser, tmp_path):
    case = {
        "id": "chat",
        "turns": [{"role": "customer", "text": "Hello"}, {"role": "shop", "text": MARKUP}],
        "input": "2 utility knife",
        "then": ["make it 3"],
        "aliases": {"blades": "KNIFE"},
        "history": [{"sku": "WRAP", "quantity": 4, "date": "May"}],
        "open_order": [{"sku": "TAPE-48", "quantity": 5}],
    }
    suite = write_suite(tmp_path, [case], [{"id": "chat", **order(2), "then": [order(3)]}], CATALOG)
    calls = [{"name": "place", "arguments": order(30)}]
    rows = [{"id": "chat", "reply": json.dumps(order(2))}, {"id": "chat", "turn": 2, "tool_calls": calls}]
    browser.open(
        page_of(Run(suite, "--model", f"replay:{write_jsonl(tmp_path / 'r.jsonl', rows)}")), address="#case=chat"
    )
    assert browser.texts(".earlier > div, .customer > div") == ["Hello", MARKUP, "2 utility knife", "make it 3"]
    context = dict(fields(browser, ".chat > dl"))
    assert re.fullmatch(r"Clear tape 48mm.* × 5", context["open order"])
    assert re.fullmatch(r"Bubble wrap.* × 4 \[May\]", context["history"])
    assert context["aliases"].startswith("blades = Utility knife")
    assert numbers(browser, ".grade dd") == [2, 2, 3, 30]
    assert f"place({json.dumps(order(30))})" in browser.texts(".turn:last-of-type .tool")[0]
    assert len(browser.texts(".finding")) == len(browser.texts(".turn:last-of-type .finding")) == 1


def test_a_large_runs_conversations_show_each_turns_entry(browser, tmp_path):
    def knives(quantity):
        return {"intent": "order", "lines": [{"verdict": "confirm", "sku": "KNIFE", "quantity": quantity}]}

    cases = [{"id": f"c{n}", "input": f"2 utility knives{'!' * n}", "then": ["No, 7"]} for n in range(301)]
    key = [{"id": case["id"], **knives(2), "then": [knives(7)]} for case in cases]
    rows = [{"id": case["id"], "turn": turn, "reply": knives(n)} for case in cases for turn, n in ((1, 2), (2, 7))]
    model = f"replay:{write_jsonl(tmp_path / 'replies.jsonl', rows)}"
    browser.open(page_of(Run(write_suite(tmp_path, cases, key, CATALOG), "--model", model)), address="#case=c0")
    first, second = browser.texts(".turn")
    assert "Utility knife" in first and "7" not in first and "No, 7" in second and "Utility knife" in second


def test_past_10_000_attempts_the_keys_findings_stay_and_the_page_says_where_the_rest_is(tmp_path):
    cases = knife_exam(tmp_path, 102, input=lambda n: f"{n} utility knife" if n < 102 else "a dozen bubble wrap ok?!")
    run = sit(cases, "run", *["h" * 100 + "x."] * 100)
    assert run.summary["suspected"]["key"] == 1
    listed = [attempt for attempt, *_ in embedded(run)["attempts"]]
    assert (len(listed), listed[0]["id"], listed[-1]["id"]) == (10_000, "c101", "c102")
    assert re.search(r"10,000 of 10,200 attempts.*results\.jsonl", page_of(run).read_text("utf-8"))


def test_long_messages_leave_the_reports_small(tmp_path):
    run = sit(knife_exam(tmp_path, 2, input=lambda n: f"{n} utility knife" + " " * 1_000_000 + "."), "run", "xx")
    for name in ("report.html", "report.md", "junit.xml"):
        assert (run.folder / name).stat().st_size < 80_000
    assert "characters left out" in embedded(run)["attempts"][0][0]["turns"][0]["said"]


def test_a_regrade_with_another_catalog_shows_the_prompts_that_were_sent(tmp_path):
    run = sit(knife_exam(tmp_path, 1), "run", ".")
    (tmp_path / "wider.csv").write_text(CATALOG + "GLUE,Glue stick,piece,,,\n")
    harness("regrade", run.folder, "--catalog", tmp_path / "wider.csv", "--out", tmp_path / "again")
    pages = [(folder / "report.html").read_text("utf-8") for folder in (run.folder, tmp_path / "again")]
    assert [("Utility knife | piece" in page, "Glue stick" in page) for page in pages] == [(True, False)] * 2


def test_the_script_says_every_phrase_of_its_own_and_no_other(first_draft):
    script = "".join(path.read_text("utf-8") for path in (ROOT / "harness/reports/pages").glob("*.js"))
    said, families = set(re.findall(r'say\("(\w+)"', script)), tuple(re.findall(r"say\(`(\w+)\$", script))
    for run in first_draft.values():
        topics = {topic.removeprefix("script_") for topic in embedded(run)["words"]}
        assert said <= topics
        assert [topic for topic in topics - said if not topic.startswith(families)] == []
