"""Reports in Korean: how it is chosen, what it words, and what it leaves alone."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from knife_exam import knife_exam, sit

import harness as library

from stub_server import StubServer, error
from support import CATALOG, ROOT, Run, at_terminal, harness, unwrapped

SAMPLES = sorted(path.stem for path in (ROOT / "cases").glob("*.toml"))
PASSED = {"ko": "합격 (PASS)", "en": "\nPASS  "}


@pytest.fixture
def samples(tmp_path):
    for folder in ("cases", "catalogs", "answer_keys"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def left_in_english(text, root, suite):
    """Each English word that follows a word or a number, unless the suite has the two, or they are in a command."""
    own = " ".join(path.read_text("utf-8").lower() for path in root.glob(f"[ac]*/{suite}.*")).replace("\\n", " ")
    known = set(re.findall(r"[a-z]+|\d+", own))
    text = re.sub(r"harness [a-z]+.*", "", text).lower()
    pairs = re.findall(r"(?<![\w/.-])([a-z]+|\d+)%? (?=([a-z]+)(?![\w/-]))", text)

    def is_its_own(first, second):
        if {first, second} & {"of", "the", "to", "is", "and", "or", "in", "not"}:
            return re.search(rf"{first}\W+{second}", own)
        return second in known and (first in known or first.isdigit())

    return [pair for pair in pairs if not is_its_own(*pair)]


@pytest.mark.parametrize("suite", SAMPLES)
def test_no_english_is_left_on_a_sample(samples, suite):
    cases = f"cases/{suite}.jsonl"
    commands = [
        ("run", "--cases", cases, "--out", "reports/a", "--fail-on", "harmless"),
        ("regrade", "reports/a", "--out", "reports/b", "--against", "reports/a"),
        ("check", "--cases", cases),
        ("review", "reports/b"),
        ("ledger",),
        ("try", "커터칼 5개 주세요", "--cases", cases, "--model", "baseline"),
    ]
    texts = [done.stdout + done.stderr for done in (harness(*words, "--lang", "ko", cwd=samples) for words in commands)]
    texts += [(samples / "reports/b" / name).read_text("utf-8") for name in ("report.md", "summary.md")]
    assert [left_in_english(text, samples, suite) for text in texts] == [[]] * len(texts)
    assert left_in_english(harness(*commands[2], cwd=samples).stdout, samples, suite)


@pytest.mark.parametrize(
    ("flag", "setting", "locale", "lang"),
    [
        ("", "", {"LC_ALL": "", "LC_MESSAGES": "", "LANG": "ko_KR.UTF-8"}, "ko"),
        ("", "", {"LC_ALL": "", "LC_MESSAGES": "en_GB.UTF-8", "LANG": "ko_KR.UTF-8"}, "en"),
        ("", "", {"LC_ALL": "kok_IN.UTF-8"}, "en"),
        ("", "en", {"LC_ALL": "ko_KR.UTF-8"}, "en"),
        ("", "ko", {}, "ko"),
        ("en", "ko", {}, "en"),
    ],
)
def test_the_flag_beats_the_setting_which_beats_the_locale(tmp_path, flag, setting, locale, lang):
    cases = knife_exam(tmp_path, 2)
    cases.with_suffix(".toml").write_text(setting and f'lang = "{setting}"')
    named = ["--lang", flag] if flag else []
    run = Run(cases, "--model", "baseline", *named, env=locale)
    assert PASSED[lang] in run.output
    assert PASSED[lang] in harness("regrade", run.folder, *named, cwd=tmp_path, env=locale).stdout


def test_an_unknown_language_is_refused(tmp_path):
    cases = knife_exam(tmp_path, 1)
    cases.with_suffix(".toml").write_text('lang = "kr"')
    done = harness("check", "--cases", cases)
    assert (done.returncode, '"lang" cannot be "kr"' in done.stderr) == (2, True)


def test_what_programs_read_is_the_same_in_both_languages(tmp_path):
    cases = knife_exam(tmp_path, 5)
    english = sit(cases, "run", ".xhmu").folder.rename(tmp_path / "english")
    cases.with_suffix(".toml").write_text('lang = "ko"')
    korean = sit(cases, "run", ".xhmu").folder
    assert "불합격 (FAIL)" in (korean / "report.md").read_text("utf-8")
    for name in ("results.jsonl", "summary.json", "junit.xml", "known.jsonl"):
        assert (korean / name).read_bytes() == (english / name).read_bytes()
    assert len({str(json.loads((one / "run.json").read_bytes())["hashes"]) for one in (english, korean)}) == 1
    for words in (("check", "--cases", cases), ("review", korean), ("ledger", korean)):
        assert harness(*words, "--json").stdout == harness(*words, "--json", "--lang", "en").stdout


def test_a_report_keeps_its_language_in_any_thread(tmp_path):
    cases = knife_exam(tmp_path, 2)
    with ThreadPoolExecutor(2) as pool:
        made = pool.map(lambda lang: library.run(cases, model="baseline", out=tmp_path / lang, lang=lang), PASSED)
        reports = dict(zip(PASSED, made, strict=True))
        texts = dict(zip(PASSED, pool.map(str, reports.values()), strict=True))
    assert all(PASSED[lang] in texts[lang] for lang in PASSED)
    assert str(library.load(tmp_path / "ko", lang="ko")) == texts["ko"]
    assert "모든 답변을 채점했고" in str(library.load(tmp_path / "en", lang="ko"))
    assert PASSED["ko"] in str(library.check(cases, lang="ko"))


def test_why_a_run_stopped_is_told_in_korean_with_the_providers_own_words(tmp_path):
    cases, options = knife_exam(tmp_path, 2), ["--model", "openai:m", "--lang", "ko"]
    with StubServer([error(404, "no such model")]) as server:
        refused = Run(cases, *options, "--base-url", server.url)
        spent = Run(cases, *options, "--base-url", server.url, "--max-calls", 0)
    assert "멈췄습니다: HTTP 404: no such model; 모델 이름과 주소를 확인하세요." in unwrapped(refused.output)
    assert "호출 한도(--max-calls 0)에 이르렀습니다" in unwrapped(spent.output)
    assert "--max-calls 0 was reached" in spent.summary["reasons"][0]


def test_a_note_on_the_catalog_is_in_korean(tmp_path):
    cases = knife_exam(tmp_path, 1)
    (tmp_path / "catalogs/exam.csv").write_text(CATALOG + "KNIFE-2,Utility knife,piece,,box cutter,\n")
    assert "exam.csv 4, 6행: 상품 코드 말고는" in harness("check", "--cases", cases, "--lang", "ko").stdout


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_review_asks_in_korean_and_records_in_english(samples):
    run = Run(samples / "cases/first-draft.jsonl")
    dialogue = [("[k] 정답지가 틀림", "k"), ("반영할까요? [y] 예", "y"), ("[q] 끝내기", "q")]
    code, shown = at_terminal(["review", run.folder, "--lang", "ko", "--by", "Kim"], dialogue)
    assert (code, "투명테이프 48mm (TAPE-48)" in shown) == (0, True)
    assert "proven: ambiguous_item" in (samples / "answer_keys/first-draft.timeline.jsonl").read_text("utf-8")
