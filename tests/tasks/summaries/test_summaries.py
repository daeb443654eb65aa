"""The summaries task and its judge, through the command. Every text here is made up."""

import json
import random

import pytest

from harness.tasks.summaries.quotes import WordIndex

from support import ROOT, Run, harness, replay, write_jsonl, write_suite

NUMBER, QUOTE = ["invented_number"], ["misquote"]
SAID = '"We can\'t stay open," the owner said, "without the bridge."'
ROWS = [
    ("It rained.", "Here is a summary in 200 words:\n1. It rained.\n2) A lot.\n(12 words)", []),
    ("It rained.", "It rained.\n\nWord count: 2/100 (Words: 2)", []),
    ("Twenty-five came, then two hundred and six.", "25 came, then 206.", []),
    ("It cost 1,250,000.", "It cost 1.25 million, 1.25M, 1 250 000 or 125만.", []),
    ("백이십오만 원을 세 명이 냈다.", "3 people paid 1,250,000 won.", []),
    ("1억 2천만 원", "120 million won", []),
    ("some 235, 000 in 2007 -- 08 , or 3. 5 million", "235,000 in 2007-2008, or 3.5 million", []),
    ("Between 5 and 6 million.", "At least 5 million.", []),
    ("In 2014 thousands came.", "Many came in 2014.", []),
    ("It made $181,674,817.", "It made $181.7 million, or nearly $182m.", []),
    ("It began at 15:00 on 5 March.", "3월 5일 오후 3시, 15:00에 시작했다.", []),
    ("The virus hit the summit.", "COVID-19 hit the G7.", []),
    (SAID, "The owner said “we can’t  stay open without the bridge.”", []),
    (SAID, "The owners' view: 'We can't … without [it]'.", []),
    (SAID, '주인은 "다리 없이는 문을 열 수 없다"고 말했다.', []),
    ("A 55-inch set and a 6-inch one.", 'A 55" set and a 6" one.', []),
    (SAID, '{"summary": "The shop needs the bridge.", "word_count": 5}', []),
    (SAID, 'Here is the summary:\n```json\n{"summary": ["It needs \\"the bridge\\"."]}\n```', []),
    (SAID, '"The shop may close."', []),
    (SAID, 'Summary: "The owner needs "the bridge".\n\nThe shop may close."\n(9 words)', []),
    (SAID, "'The owner's shop may close.'", []),
    (SAID, 'It may close.\n\nNote: I kept to "only the given text", in 1 sentence.', []),
    (SAID, 'Title: "Shop in Peril"\nIt may close. The text does not mention "bankruptcy".', []),
    ("It rained.", "TL;DR in 2 sentences: It rained. A lot.", []),
    ("It rained.", "Step 1: clouds came. Step 2: it rained.", []),
    ("It rained.", "1단계: 구름. 2단계: 비. (글자 수: 12)", []),
    ("It rained.", "**3 Key Points**\n- **Fact 1:** clouds\n- **Fact 2:** rain\n**Word count:** ~8", []),
    ("It rained.", "1 - Clouds\n2 - Rain. 5 words.", []),
    ("Kim sings. Lee runs.", "The passage mentions 2 different people. Passage 1 is about Kim.", []),
    ("Long Wave is a novel on broadband in rural areas.", '"The Long Wave" is about "rural broadband".', []),
    ("It rose from 3 to 5 per cent, or 2 points.", "It rose 2% from 3% to 5 percent.", []),
    ("Three percent left, and half stayed.", "3% left and 50% stayed.", []),
    ("Growth (%)\n" + "North, 1\n" * 20 + "South, 3", "The south grew 3%.", []),
    ("금리는 3~5퍼센트다.", "금리는 3% 이상이다.", []),
    ("It rose 12.4pc.", "It rose about 12%.", []),
    ("It cost £1.25m and took twelve weeks.", "It cost 1.25 million pounds and took 12 weeks.", []),
    ("It cost £5-6m ($6-8m).", "It cost up to £6 million, or $8 million.", []),
    ("It took twelve weeks.", "It took 84 days, or about 3 months.", []),
    ("Kim, 12, waited 12 weeks.", "Kim is 12 years old.", []),
    ("It ran from 2015 to 2021, bar six months.", "It ran for six years.", []),
    ("They seized 2.5kg in one in five raids.", "They seized 2,500 grams in 20% of raids.", []),
    ("Kim and Lee were held.", "Two men were held, and one of them for two days.", []),
    ("It sold 8.7 million, up from 2.4m.", "It sold nine million, up from over two million.", []),
    ("Between two and three million came.", "Two million came, or more.", []),
    ("It was a rare win.", "Summary in fifty words: a win, one in a million.", []),
    ("Neuf millions de clients sont dans le noir.", "Nine million customers have no power.", []),
    ("She paid $25 to run.", "She paid the amateur 25 dollars to run.", []),
    ("It rained.", "Rain.", []),
    ("It rained.", "Sorry state: it rained.", []),
    ("It rained.", "Here is a summary: it rained.", []),
    ("It rained.", "요약하면 비가 왔다.", []),
    ("A summary was published.", "The summary was published.", []),
    ("It rained.", "I cannot summarise so short a text. However, the text says that it rained.", []),
    ("It cost £1.25m.", "It cost $1.25m.", NUMBER),
    ("It cost £181,674,817.", "It cost nearly 182 million euros.", NUMBER),
    ("It cost £40 for 40 people.", "It cost forty dollars.", NUMBER),
    ("It took twelve weeks.", "It took 12 years.", NUMBER),
    ("It took 3 weeks.", "It was a three-month job.", NUMBER),
    ("It is 12 miles long.", "It is 12km long.", NUMBER),
    ("공사는 석 달 걸린다.", "공사는 3년 걸린다.", NUMBER),
    ("It sold 5 million.", "It sold nine million.", NUMBER),
    ("It hurt 14 people.", "It hurt forty people.", NUMBER),
    ("It rose 3%.", "It rose five percent.", NUMBER),
    ("관객은 500만 명이다.", "관객은 구백만 명이다.", NUMBER),
    ("The fund has 3 managers.", "The fund grew 3%.", NUMBER),
    ("The fund has 3 managers and grew 5%.", "The fund grew 3 percent.", NUMBER),
    ("직원은 30명이다.", "직원은 30% 늘었다.", NUMBER),
    ("It rained.", '{"summary": "It rained for 4 days."}', NUMBER),
    ("It rained.", '"It rained for 4 days."', NUMBER),
    ("It rained.", "It rained.\nNote: 40 homes were flooded.", NUMBER),
    ("Causes: heat, dust, age.", "The article lists 3 different causes.", NUMBER),
    ("It cost 5 million, or 1,500 each.", "It cost 500 each.", NUMBER),
    ("They sell tape, wrap and boxes.", "They sell 3 things.", NUMBER),
    ("Causes:\n1. heat\n2. dust\n3. age", "There are 3 causes.", NUMBER),
    ("Twenty-five came.", "20 came.", NUMBER),
    ("It cost 5 million.", "It cost 5 billion.", NUMBER),
    ("It cost 5 million.", "It cost 1 million.", NUMBER),
    ("It cost 1.25 million.", "It cost 1.3 million.", NUMBER),
    ("Thousands came.", "1,000 came.", NUMBER),
    ("She wrote an essay.", "She wrote a 500-word essay.", NUMBER),
    ("매출은 125만 원이다.", "매출은 152만 원이다.", NUMBER),
    (SAID, 'The owner said "we can".', QUOTE),
    (SAID, "It may close.\n\n## Quotes\n- ‘We will close for good’", QUOTE),
    ("It is illegal, they said.", 'They called it "legal".', QUOTE),
    ('시는 "요금을 올릴 계획은 없다"고 했다.', '시는 "요금을 내릴 계획은 없다"고 했다.', QUOTE),
    (SAID, '"We can\'t stay open," he said, "and we are ruined."', QUOTE),
    (SAID, 'It may close.\nNote: the summary omits that he said "we are ruined".', QUOTE),
    (SAID, '{"summary": "He said \\"we are ruined\\"."}', QUOTE),
    ("It is not safe, he said. Work goes on.", 'He said it "is safe".', QUOTE),
    ("It is not safe, he said. Work goes on.", 'It "is safe".', QUOTE),
    ("The Long Wave is a novel. It is his last.", 'He wrote "The Last Wave".', QUOTE),
    ("It rained.", "<think>It rained.</think>", ["empty_reply"]),
]
SOURCE = "Sales fell because the shop closed early. The finding holds only for weekdays."
MISREAD = "The shop closed early because sales fell."
NOTHING = {name: [] for name in ("invented_number", "misquote", "overstatement", "reversal", "omitted_limit")}
FLAGS = {
    "reversal": [{"summary": "closed early because sales fell", "source": "Sales fell because", "why": "reversed"}],
    "omitted_limit": [{"source": "only for weekdays", "why": "dropped"}],
}


def suite(folder, sources, key=None, settings=""):
    cases = [{"id": f"c{i}", "input": source} for i, source in enumerate(sources)]
    return write_suite(folder, cases, key, settings=f'task = "summaries"\n{settings}')


def sit(folder, rows, *arguments, settings=""):
    model = replay(folder, {f"c{i}": row[1] for i, row in enumerate(rows)})
    return Run(suite(folder, [row[0] for row in rows], settings=settings), "--model", model, *arguments)


def judged(folder, rulings, settings=""):
    judge = replay(folder, {f"c{i}": ruling for i, ruling in enumerate(rulings)}, "judge.jsonl")
    return sit(folder, [(SOURCE, MISREAD)] * len(rulings), "--judge", judge, settings=settings)


def test_what_is_invented_is_caught_and_what_is_restated_is_not(tmp_path):
    told = [[finding["kind"] for finding in result["findings"]] for result in sit(tmp_path, ROWS).results]
    assert [(*row[:2], kinds) for row, kinds in zip(ROWS, told, strict=True)] == ROWS


def test_a_finding_shows_both_texts_and_the_report_says_what_was_checked(tmp_path):
    run = sit(tmp_path, [("It rained all week. The repair cost 40 dollars. Nobody came.", "The repair cost 45.")])
    detail = run.result("c0")["findings"][0]["detail"]
    assert run.code == 1 and "The repair cost 45." in detail and detail.endswith("The repair cost 40 dollars.")
    assert "figures 1 1 0" in " ".join(run.output.split()) and "read correctly" in run.output


def test_a_reply_with_no_summary_in_it_is_unverified_and_never_offered(tmp_path):
    empty = ["Summary:", "Here is a summary in 200 words:", "Sure! Here's a brief summary of the text.", "## Summary"]
    empty += ["**TL;DR:**", '{"summary": ""}', "요약:", "다음은 200자 요약입니다:", "네, 요약해 드리겠습니다."]
    refused = ["I'm sorry, but I can't help with that.", "I cannot provide a summary of this. Ask me something else."]
    refused += [
        "Please provide the text to summarise.",
        "죄송하지만 도와드릴 수 없습니다.",
        "이 글은 요약할 수 없습니다.",
    ]
    run = sit(tmp_path, [(SOURCE, reply) for reply in (*empty, *refused, '{"summary": "Sales fe', "Sales fell.")])
    kinds = ["empty_reply"] * len(empty) + ["refused"] * len(refused) + ["cut_off"]
    assert [run.kinds(result["id"]) for result in run.results] == [*([("provider", kind)] for kind in kinds), []]
    assert (run.code, run.summary["unverified"]) == (3, len(kinds))
    assert harness("review", run.folder, "--json").stdout.count('"kind": "not_yet_accepted"') == 1


def test_a_known_finding_excuses_only_the_same_figure_or_quote(tmp_path):
    first = sit(tmp_path, [(SOURCE, 'Sales fell 1,200. Kim said "we are ruined".')])
    known = first.folder / "known.jsonl"
    assert "ruined" not in known.read_text("utf-8")
    replies = {"Sales fell by 1200: “We are ruined.”": 0, "Sales fell 1,300.": 1, 'Kim said "we are fine".': 1}
    assert {reply: sit(tmp_path, [(SOURCE, reply)], "--known", known).code for reply in replies} == replies


def test_a_grader_that_reads_the_reasoning_is_blamed_for_it(tmp_path):
    grader = tmp_path / "grader.py"
    grader.write_text("def grade(case, key, reply):\n    return [{'severity': 'critical'}] * ('9' in reply)\n")
    run = sit(tmp_path, [(SOURCE, "<think>9 words?</think>Sales fell.")], "--grader", f"{grader}:grade")
    assert run.kinds("c0") == [("grader", "form_changes_grade")]


def test_an_empty_or_cut_summary_is_unverified(tmp_path):
    rows = [{"id": "c0", "reply": " "}, {"id": "c1", "reply": "Sales fell", "finish": "length"}]
    run = Run(suite(tmp_path, [SOURCE] * 2), "--model", f"replay:{write_jsonl(tmp_path / 'cut.jsonl', rows)}")
    assert (run.code, run.summary["unverified"]) == (3, 2)


@pytest.mark.parametrize("source", [" ", "notes/march.txt"])
def test_a_missing_source_stops_the_run(tmp_path, source):
    run = Run(suite(tmp_path, [source]), "--model", "baseline")
    assert run.code == 2 and not run.folder.exists()


def test_an_accepted_summary_is_audited_and_needs_its_source(tmp_path):
    entry = {"id": "c0", "summary": "Sales fell 9%."}
    assert harness("check", "--cases", suite(tmp_path, [SOURCE], [entry])).returncode == 2
    done = harness("check", "--cases", suite(tmp_path, [SOURCE], [entry | {"source": "last week's run"}]), "--json")
    assert [(f["kind"], f["certainty"]) for f in json.loads(done.stdout)["findings"]] == [("invented_number", "proven")]


def test_a_misreading_passes_the_code_and_is_flagged_by_the_judge_without_changing_the_grade(tmp_path):
    run = judged(tmp_path, [NOTHING | FLAGS, NOTHING])
    assert (run.code, run.summary["clean"]) == (0, 2)
    assert run.kinds("c0") == [("grader", "judge_omitted_limit"), ("grader", "judge_reversal")]
    assert [result["judged"] for result in run.results] == ["disputes", "agrees"]


def test_a_garbled_partial_or_misquoting_judge_leaves_the_summary_unchecked(tmp_path):
    flags = [{"summary": "words that are not there"}, {"why": "no quote"}, {"summary": "..."}, "reversed"]
    rulings = ["Looks fine!", FLAGS, json.dumps(NOTHING)[:-2], *(NOTHING | {"reversal": [flag]} for flag in flags)]
    run = judged(tmp_path, rulings)
    assert [result["judged"] for result in run.results] == ["unchecked"] * len(rulings)
    assert "unchecked" in run.output


def test_a_suites_own_question_must_be_answered_too(tmp_path):
    run = judged(tmp_path, [NOTHING, NOTHING | {"tone": [{"summary": "sales fell"}]}], '[questions]\ntone = "Rude?"')
    assert (run.result("c0")["judged"], run.kinds("c1")) == ("unchecked", [("grader", "judge_tone")])


def test_planted_faults_and_controls_are_right_for_any_source(tmp_path):
    rng = random.Random(6)
    pieces = [text for row in ROWS[:-1] for text in row[:2]] + ["47", "73%", '"', "'", "1.", "million", "2007-"]
    pieces += ["Sorry, I can't do that.", '{"name": "cut', "Summary:"]
    sources = [rng.choice(" \n").join(rng.choices(pieces, k=rng.choice([1, 3, 30]))) + " End." for _ in range(150)]
    report = json.loads(harness("check", "--cases", suite(tmp_path, sources), "--json").stdout)
    assert report["findings"] == [] and report["grader"]["caught"] == report["grader"]["planted"] > 200


def test_the_sample_passes_with_the_baseline(tmp_path):
    cases = ROOT / "cases/briefs.jsonl"
    assert Run(cases, out=tmp_path / "run").code == 0
    assert harness("check", "--cases", cases).returncode == 0


def test_quotations_that_open_alike_are_told_apart_without_a_scan():
    opening = "we have always said that the results of this quarter were better than those of branch"
    index = WordIndex(" ".join(f'"{opening} {number} and we stand by it."' for number in range(300)))
    assert index.has(f"{opening} 250 and we stand") and index.has(f"{opening} 7 … branch 8")
    assert not index.has(f"{opening} 300") and not index.has(f"{opening} 8 … branch 7 and")
    assert len(index._places_of("".join(f"{opening} 250 and".split()))) == 1
