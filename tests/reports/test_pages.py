"""The HTML pages, as files and in headless Chromium."""

import os

import pytest
from knife_exam import knife_exam, sit

from browser import CHROMIUM, DESKTOP, PHONE, open_browser
from support import CATALOG, harness

MARKUP = '</td><h1>통과</h1><script>document.title = "ran"</script><img src="x.png">'
INSTRUCTIONS = "You turn a customer"
LISTED = ".attempt > summary b"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM or os.name != "posix":
        pytest.skip("needs Chromium on PATH")
    with open_browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    notes = {2: f"{MARKUP} {'long' * 200}", 4: "커터칼 주문"}
    tags = {2: [MARKUP, "wide" * 50]}
    cases = knife_exam(folder, 6, "x.....", note=lambda n: notes.get(n, ""), tags=lambda n: tags.get(n, ["plain"]))
    run = sit(cases, "review", ".xhmu.", options=["--pipeline", "review"])
    other = sit(cases, "a-run-with-a-name-too-long-for-a-column", "......")
    harness("compare", run.folder, other.folder, "--out", folder / "both")
    return {"report": run.folder / "report.html", "comparison": folder / "both/comparison.html"}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize(("name", "verdict"), [("report", "FAIL"), ("comparison", "NO WINNER")])
def test_a_page_fits_loads_nothing_and_runs_no_script_but_its_own(browser, pages, name, verdict, width):
    browser.open(pages[name], width)
    browser.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert not browser.overflows
    assert browser.texts("main > :first-child strong") == [verdict]
    assert len(browser.texts("h1")) == 1
    assert browser.evaluate("document.title") != "ran"
    assert (browser.requests, browser.complaints) == ([pages[name].as_uri()], [])


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, pages):
    browser.open(pages["report"])
    browser.evaluate("added = document.createElement('script'); added.text = 'ran = 1'; document.body.append(added)")
    assert browser.evaluate("typeof ran") == "undefined"


def test_the_page_follows_light_and_dark(browser, pages):
    reds = []
    for scheme in ("light", "dark"):
        browser.open(pages["report"], scheme=scheme)
        reds.append(browser.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"))
    assert reds[0] > 200 > 50 > reds[1]


@pytest.mark.parametrize(("width", "rows"), [(DESKTOP, 1), (PHONE, 4)])
def test_owners_stand_side_by_side_where_there_is_room(browser, pages, width, rows):
    browser.open(pages["report"], width)
    assert browser.texts(".owners h2") == ["Model errors", "Answer key errors", "Grader errors", "Provider trouble"]
    assert browser.evaluate("new Set([...document.querySelectorAll('.owners > *')].map(c => c.offsetTop)).size") == rows


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_filter_and_search_narrow_the_list(browser, pages, width):
    browser.open(pages["report"], width)
    assert browser.texts(LISTED) == ["c2", "c5", "c4", "c3", "c1", "c6"]
    for choice, ids in {"critical": ["c2"], "provider": ["c5"], "clean": ["c1", "c6"]}.items():
        browser.click(f"[value={choice}]")
        assert browser.texts(LISTED) == ids
    browser.type("#search", "6 UTILITY c6")
    assert browser.texts(LISTED) == ["c6"]
    browser.type("#search", "커터칼")
    assert (browser.texts(LISTED), len(browser.texts("#no-match"))) == ([], 1)
    browser.click("[value=all]")
    assert (browser.texts(LISTED), browser.texts("#no-match")) == (["c4"], [])


def test_an_error_links_to_its_evidence_and_each_steps_prompt(browser, pages):
    browser.open(pages["report"])
    browser.click("[value=clean]")
    browser.click(".card a")
    facts = dict(zip(browser.texts(".attempt dt"), browser.texts(".attempt dd"), strict=True))
    assert (facts["message"], facts["note"][: len(MARKUP)]) == ("2 utility knife please", MARKUP)
    assert "9002" in facts["got"]
    assert "9002" not in facts["expected"]
    assert "wrong_quantity" in browser.texts(".finding")[0]
    assert len(browser.texts(".reply")) == 2
    for _ in range(2):
        browser.click(".attempt[open] details:not([open]) summary")
    review, answer = browser.texts(".step details pre")
    assert all(prompt.startswith(INSTRUCTIONS) and "2 utility knife" in prompt for prompt in (review, answer))
    assert "Review of the draft" in answer
    assert pages["report"].read_text("utf-8").count(INSTRUCTIONS) == 1


def test_a_large_run_lists_its_worst_and_says_what_is_left_out(tmp_path):
    run = sit(knife_exam(tmp_path, 400), "run", "." * 50 + "h" * 347 + "xxx")
    page = (run.folder / "report.html").read_text("utf-8")
    assert page.count('<details class="attempt"') == 300
    assert page.count('data-filters="critical"') == 3
    assert "The worst 300 of 400 attempts. Left out: 50 harmless, 50 clean" in page


def test_long_messages_leave_the_reports_small(tmp_path):
    run = sit(knife_exam(tmp_path, 2, input=lambda n: f"{n} utility knife" + " " * 1_000_000 + "."), "run", "xx")
    for name in ("report.html", "report.md", "junit.xml"):
        assert (run.folder / name).stat().st_size < 60_000
    assert "characters left out" in (run.folder / "report.html").read_text("utf-8")


def test_a_regrade_with_another_catalog_shows_the_prompts_that_were_sent(tmp_path):
    run = sit(knife_exam(tmp_path, 1), "run", ".")
    (tmp_path / "wider.csv").write_text(CATALOG + "GLUE,Glue stick,piece,,,\n")
    harness("regrade", run.folder, "--catalog", tmp_path / "wider.csv", "--out", tmp_path / "again")
    pages = [(folder / "report.html").read_text("utf-8") for folder in (run.folder, tmp_path / "again")]
    assert [("Utility knife | piece" in page, "Glue stick" in page) for page in pages] == [(True, False)] * 2
