"""What a report says, and how: prose, the opening answer, the table, the user's wishes and its length."""

import json
from pathlib import Path

import pytest

from researcher import UsageError
from researcher.events import Planned

from .pages import QUESTION
from .servers import faithful, plan, purpose

CHOICE = "Which ferry should I take to Skarvik, Nordline or Fjordway? Compare price and crossing time."
WEEKDAY = "The price of a Fjordway ferry ticket to Skarvik is $55 for an adult on any weekday, on each of its decks."


@pytest.fixture
def ferries(web, ollama):
    web.listed.clear()
    web.add(
        "/nordline", "Nordline ferry to Skarvik", "The price of a Nordline ferry ticket to Skarvik is $40.",
        "The crossing time of the Nordline ferry to Skarvik is 95 minutes.",
        "The Nordline ferry has a cafeteria, a playroom and heated kennels for dogs.",
    )  # fmt: skip
    web.add("/fjordway", "Fjordway ferry to Skarvik", WEEKDAY, "Fjordway has run its catamarans since 1988.")
    things = {"things": ["Nordline", "Fjordway", "Seabird"], "aspects": ["Price", "Crossing time"]}
    ollama.says |= {
        "wishes": {"wishes": [], "task": "compare", **things},
        "areas": plan("Ferry ticket prices", "Crossing time", "On board the ferry", "Ferry history", "Timetables"),
        "cells": {"Price": "$55 for an adult on weekdays"},
        "advice": "decide",
    }
    return ollama


def section(result, title):
    return next(one for one in result.sections if one.title == title)


def test_a_section_is_prose_written_for_its_heading_and_the_question(make, ollama):
    result = make().research(QUESTION, cycles=1)
    assert all(QUESTION in prompt for prompt in ollama.prompts("section"))
    assert '"Ageing societies"' in "".join(ollama.prompts("section"))
    paragraph = result.report.partition("## Ageing societies\n\n")[2].partition("\n")[0]
    assert paragraph.startswith("Ageing societies spend") and "29% of residents" in paragraph
    assert not any(claim.kind == "quoted" for claim in result.claims) and "rest on one site" not in result.report


def test_a_failed_sentence_gives_way_to_its_source_and_filler_to_nothing(make, ollama):
    ollama.says["areas"] = plan("Ageing societies")
    ollama.says["section"] = [
        "Japan has the oldest population of all ageing societies, with 45% of residents over 65. "
        "It is growing. Societies are ageing. Ageing societies spend more and more on pensions and nursing care.",
        "NOT FOUND",
    ]
    claims = section(make().research(QUESTION, cycles=1), "Ageing societies").claims
    assert [claim.kind for claim in claims] == ["quoted", "written"] and "29%" in claims[0].text


def test_a_flourish_that_the_source_lacks_is_cut(make, ollama):
    fact = "Japan has the oldest population of all ageing societies"
    ollama.says |= {"areas": plan("Ageing societies"), "section": [f"{fact}, showcasing remarkable longevity.", "-"]}
    assert section(make().research(QUESTION, cycles=1), "Ageing societies").claims[0].text == f"{fact}."


def test_a_fact_is_given_the_name_that_only_its_heading_has(make, web, cli):
    web.add(
        "/regions", "Population decline by region", "Censuses show a falling population in Moldavia and in Karelia.",
        "<h2>Karelia</h2>", "The fertility rate of the population has fallen to 1.21 births per woman.",
    )  # fmt: skip
    result = make().research(QUESTION, cycles=1)
    assert "Karelia: The fertility rate of the population has fallen to 1.21" in result.report
    assert make().open_session(result.session_file).report().report == result.report


def test_a_comparison_has_a_table_with_each_cell_cited_or_visibly_empty(make, ferries, cli):
    result = make().research(CHOICE, cycles=1)
    header, _, *rows = (line for line in result.report.split("\n") if line.startswith("|"))
    nordline, fjordway = (next(s.n for s in result.sources if name in s.url) for name in ("nordline", "fjordway"))
    assert header == "|  | Price | Crossing time |"
    assert rows == [
        f"| Nordline | “The price of a Nordline ferry ticket to Skarvik is \\$40.” [{nordline}] "
        f"| “The crossing time of the Nordline ferry to Skarvik is 95 minutes.” [{nordline}] |",
        f"| Fjordway | \\$55 for an adult on weekdays [{fjordway}] | – |",
        "| Seabird | – | – |",
    ]
    assert "Crossing time (Fjordway, Seabird)" in result.unknown[0]
    assert make().open_session(result.session_file).report().report == result.report
    assert result.render("html").count("<tr>") == 4
    cli("audit", result.session_file)


def test_a_cell_with_a_wrong_figure_gives_way_to_its_source(make, ferries):
    ferries.says["cells"] = {"Price": "$35 for an adult on weekdays"}
    report = make().research(CHOICE, cycles=1).report
    assert "35" not in report and f"| Fjordway | “{WEEKDAY}”".replace("$", "\\$") in report


def test_the_next_cycle_looks_for_an_empty_cell_even_after_reopening(make, ferries, web, events):
    path = make().research(CHOICE, cycles=1).session_file
    web.add("/times", "Fjordway crossing time to Skarvik", "The crossing time of the Fjordway ferry is 50 minutes.")
    report = make(cache=False).open_session(path).run(cycles=1).report
    assert [event for event in events if isinstance(event, Planned)][1].areas[0].title == "Fjordway: crossing time"
    assert "| “The crossing time of the Fjordway ferry is 50 minutes.” [" in report
    assert len(ferries.prompts("cells")) == 1


def test_a_recommendation_is_marked_as_a_conclusion_and_an_invented_reason_is_not_shown(make, ferries):
    ferries.says["answer"] = "Nordline is the best choice on price. Nordline won the Baltic Star award in 2019."
    result = make().research(CHOICE, cycles=1)
    assert 'Begin with "Choose"' in ferries.prompts("answer")[0]
    assert result.answer.startswith("Nordline is the best choice on price. (inference)")
    assert "award" not in result.report


def test_only_wishes_in_the_users_own_words_are_followed(make, ollama):
    ollama.says["wishes"] = {"wishes": ["as a timeline", "in German", "start"], "task": "explain"}
    result = make().research(f"{QUESTION} Give it as a timeline.", cycles=1)
    prompts = ollama.prompts("section") + ollama.prompts("answer")
    assert all("as the reader asks: as a timeline." in prompt and "German" not in prompt for prompt in prompts)
    assert "\n1. " in result.report


def test_a_report_can_be_asked_for_in_another_language(make, ollama, cli):
    german = "Die Weltbevölkerung beginnt nach einem Höchststand von 10,3 Milliarden Menschen im Jahr 2084 zu sinken."
    ollama.says |= {"wishes": {"wishes": ["in German"], "task": "explain"}, "answer": german}
    result = make().research(f"{QUESTION} Answer in German.", cycles=1)
    assert (
        not result.left_out
        and result.answer == german
        and all("Write in German." in one for one in ollama.prompts("section"))
    )


def test_a_report_grows_with_the_research_unless_its_length_is_set(make, cli):
    research = make().new_session(QUESTION)
    one, two = research.run(cycles=1), research.run(cycles=1)
    assert {part.title for part in one.sections} < {part.title for part in two.sections}
    short = json.loads(cli("export", research.path, "--length", "Short", "--json").stdout)
    assert short["answer"] == two.answer and short["report"].partition("## What remains")[0].count("## ") <= 3
    with pytest.raises(UsageError, match="length must be one of short, standard, long"):
        make(length="tiny")


def test_nothing_is_written_again_without_new_findings(make, ollama):
    research = make().new_session(QUESTION)
    first, calls = research.run(cycles=1), len(ollama.chats)
    assert research.stop().report == first.report and len(ollama.chats) == calls


def test_an_export_can_have_the_questions_asked_afterwards(make, cli):
    research = make().new_session(QUESTION)
    research.run(cycles=1)
    research.ask("What is the fertility rate of South Korea?")
    assert "Asked:" not in cli("export", research.path).stdout
    asked = cli("export", research.path, "--questions").stdout.partition("## Asked: What is the fertility rate")[2]
    assert "0.72" in asked.partition("## ")[0]


def test_a_page_on_another_subject_is_not_stored(make, web):
    tune = "Its ballads fall between folk and jazz, and the band will start a world tour in the spring."
    web.add("/band", "Population: the new album", tune, "The drummer recorded it in a barn.")
    web.listed["/band"] = ("When will the world's population start to fall?", "World population will fall.")
    stored = Path(make().research(QUESTION, cycles=1).session_file).read_text("utf-8")
    assert "drummer" not in stored and f"Address: {web.url}/band\nReason: it is on another subject" in stored


def test_an_area_on_a_name_gets_no_facts_about_others(make, ollama):
    ollama.says["areas"] = plan("Population decline in Japan")
    ollama.script = lambda body: ollama.scripted(body) if purpose(body) == "areas" else faithful(body)
    claims = section(make().research(QUESTION, cycles=1), "Population decline in Japan").claims
    assert claims and all("Japan" in claim.text for claim in claims)


def test_a_resumed_plan_keeps_the_models_queries(make, ollama, web):
    areas = [
        {"title": f"Aspect {word}", "query": f"world population {word}"} for word in "ash birch cedar elm fir".split()
    ]
    ollama.says["areas"] = {"areas": areas}
    path = Path(make().research(QUESTION, cycles=1).session_file)
    rule = "=" * 80 + "\n"
    path.write_text(rule.join(one for one in path.read_text("utf-8").split(rule) if not one.startswith("SECTION")))
    web.seen.clear()
    make(cache=False).open_session(path).run(cycles=1)
    assert [seen.query["q"] for seen in web.hits("/search")] == [area["query"] for area in areas]
