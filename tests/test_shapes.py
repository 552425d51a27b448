"""Answers in the shape asked for: yes or no, a choice, a calculation, lists, tables and code."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from researcher.answer.reply import pieces
from researcher.render import layout, terminal
from researcher.research.audit import audit
from researcher.retrieve.language import language
from researcher.verify.calculate import calculate, operand

from .servers import html

WEIGHTS = "The Petrel kayak weighs 21 kg. The Skua kayak weighs 17.5 kg."
OPERANDS = [{"name": "Petrel", "figure": "21 kg"}, {"name": "Skua", "figure": "17.5 kg"}]
CODE = "class Job:\n    def __init__(self, numbers):\n        # the first\n        self.first = numbers[0] * 2"


@pytest.fixture
def ask(make, web, ollama):
    web.add("/kayaks", "Kayak range", WEIGHTS, "The Petrel kayak has a rudder. The Skua kayak costs $900.")

    def ask(question, kind, answer, **says):
        ollama.says |= {"kind": kind, "answer": answer, **says}
        return make().quick_search(question)

    return ask


def test_yes_comes_first_and_stands_only_on_a_fact_that_passed(ask):
    question = "Does the Petrel kayak have a rudder?"
    result = ask(question, "yes/no", "Yes, the Petrel kayak has a rudder.")
    assert result.report == "Yes. (inference) The Petrel kayak has a rudder. [1]"
    wrong = "No, the Petrel kayak is steered by sail."
    assert ask(question, "yes/no", wrong, opinion="Yes").answer == "The Petrel kayak has a rudder."
    assert not ask(question, "yes/no", wrong, opinion="Unclear").answered


def test_code_does_the_comparing_whatever_the_model_concludes(ask):
    says = {"operands": {"operands": OPERANDS}, "operation": "smallest"}
    result = ask("Is the Petrel or the Skua kayak lighter?", "comparison", f"The Petrel is lighter. {WEIGHTS}", **says)
    assert (
        result.answer.startswith("Skua: 17.5 kg (Skua) < 21 kg (Petrel).") and "Petrel is lighter" not in result.report
    )
    assert result.lead[0].kind == "calculation" and len(result.lead[0].quotes) == 2


def test_a_difference_is_computed_from_cited_figures_only(ask, ollama):
    question, ollama.says["operation"] = "How much heavier is the Petrel kayak than the Skua?", "difference"
    result = ask(question, "calculation", f"{WEIGHTS} The difference is 5 kg.", operands={"operands": OPERANDS})
    assert result.answer.startswith("3.5 kg: 21 kg (Petrel) − 17.5 kg (Skua).") and " 5 kg" not in result.answer
    unasked = ask(question, "fact", "The Petrel kayak is 5 kg heavier than the Skua.")
    assert unasked.answer == result.answer
    invented = [OPERANDS[0], {"name": "Skua", "figure": "12 kg"}]
    swapped = [{"name": "Petrel", "figure": "17.5 kg"}, {"name": "Skua", "figure": "21 kg"}]
    twice = [OPERANDS[0], {"name": "Skua", "figure": "21 kg"}]
    for operands in (invented, swapped, twice):
        assert ask(question, "calculation", WEIGHTS, operands={"operands": operands}).answer == WEIGHTS


@pytest.mark.parametrize(
    ("conclusion", "opinion", "shown"),
    [
        ("I would pick the Skua.", "Yes", True),
        ("I would pick the Skua.", "No", False),
        ("Pick the Skua, at $50.", "Yes", False),
    ],
)
def test_a_conclusion_is_marked_follows_from_facts_and_adds_none(ask, conclusion, opinion, shown):
    result = ask(
        "Which kayak should I carry, Petrel or Skua?", "comparison", f"{conclusion} {WEIGHTS}", opinion=opinion
    )
    assert result.report.startswith("I would pick the Skua. (inference)") == shown and "$50" not in result.report


@pytest.mark.parametrize(
    ("operation", "texts", "start"),
    [
        ("difference", ["19.6%", "15.9%"], "3.7 percentage points"),
        ("difference", ["$1.2 million", "$900,000"], "$300,000"),
        ("difference", ["2 hours 5 minutes", "110 minutes"], "15 min"),
        ("smallest", ["2h 29m", "2h 5m"], "b:"),
        ("sum", ["$12.50", "$4.99"], "$17.49"),
        ("ratio", ["3 kg", "500 g"], "6 times"),
        ("largest", ["20 lb", "10 kg"], "b:"),
        ("age", ["7 November 1867", "July 4, 1934"], "66 years"),
        ("age", ["1867", "1934"], "About 67 years"),
        ("earliest", ["November 17, 2006", "November 22, 2005"], "b:"),
        ("earliest", ["2006", "March 2006"], ""),
        ("difference", ["$10 a month", "$100 a year"], ""),
        ("sum", ["3 kg", "5 m"], ""),
    ],
)
def test_arithmetic(operation, texts, start):
    operands = [
        operand(name, text, " and then ".join(texts), language("en")) for name, text in zip("ab", texts, strict=True)
    ]
    result = calculate(operation, operands)
    assert result.startswith(start) and bool(result) == bool(start)


@given(st.integers(1, 10**7), st.integers(1, 10**7))
def test_sums_are_exact(one, two):
    texts = [f"${Decimal(cents) / 100:,.2f}" for cents in (one, two)]
    total = calculate("sum", [operand("x", text, " plus ".join(texts), language("en")) for text in texts])
    assert Decimal(total[1:].partition(":")[0].replace(",", "")) == Decimal(one + two) / 100


def test_a_list_reaches_the_model_whole_and_its_steps_keep_their_order(ask, web, ollama):
    steps = [
        f"{verb} the hull with care, and then leave it to rest for a while."
        for verb in "Rinse Dry Sand Wax Buff".split()
    ]
    items = "".join(f"<li>{step}</li>" for step in steps)
    web.add("/care", "Kayak care", "To winterise a kayak, follow these steps.", f"<ol>{items}</ol>")
    result = ask("How do I winterise a kayak?", "steps", "\n".join(f"{n}. {step}" for n, step in enumerate(steps, 1)))
    assert steps[-1] in ollama.prompts("answer")[0]
    assert result.answer.split("\n") == [f"{n}. {step}" for n, step in enumerate(steps, 1)]


def test_each_cell_of_a_table_is_checked_and_the_table_is_one_everywhere(ask):
    table = "| Kayak | Weight | Price |\n|---|---|---|\n| Petrel | 21 kg | $400 |\n| Skua | 17.5 kg | $900 |"
    result = ask("Table of the Petrel and Skua kayaks: weight and price", "list", table)
    assert "| Petrel | 21 kg | – |\n| Skua | 17.5 kg | $900 |" in result.answer
    assert "<td>17.5 kg</td>" in MarkdownIt().enable("table").render(result.report)
    assert "<th>Weight</th>" in result.render("html")
    with (console := Console(width=60)).capture() as shown:
        console.print(*terminal.draw(layout.lead(result)))
    assert ["Skua", "17.5", "kg", "$900", "[1]"] in [line.split() for line in shown.get().split("\n")]


def test_code_is_the_sources_own_whole_and_unaltered(ask, web):
    web.add("/job", "Making a Job class", "To make a Job class that keeps the first number, write this:")
    web.routes["/job"] = html(*web.listed["/job"], f"<pre><code>{CODE}</code></pre>")
    altered = CODE.replace("* 2", "* 3").replace("        # the first\n", "")
    result = ask("How do I make a Job class?", "steps", f"```python\n{altered}\n```")
    assert result.answer == f"```\n{CODE}\n```"
    assert [token.content for token in MarkdownIt().parse(result.report) if token.type == "fence"] == [f"{CODE}\n"]


def test_the_latest_is_taken_from_the_newest_page_and_dated(ask, web, ollama):
    for path, date, text in [
        ("/old", "2023-03-01", "The latest version of Zephyr is 2.1."),
        ("/new", "2026-11-20", "Zephyr version 5.0 is out today."),
    ]:
        web.add(path, "Zephyr news", text)
        web.routes[path] = web.routes[path].replace("<head>", f'<head><meta name="date" content="{date}">')
    result = ask("What is the latest version of Zephyr?", "latest", "Zephyr version 5.0 is out today.")
    assert ollama.prompts("answer")[0].startswith("Notes:\n[Zephyr news, 2026-11-20]")
    assert result.answer == "Zephyr version 5.0 is out today. (published 2026-11-20)"
    assert "2.1" not in ollama.prompts("answer")[0]
    older = ask(
        "What is the latest version of Zephyr?", "latest", ["NOT FOUND", "The latest version of Zephyr is 2.1."]
    )
    assert older.answer.endswith("2.1. (published 2023-03-01)")


def test_inline_code_keeps_its_marks():
    [piece] = pieces("**Call** `__init__` with numbers[0] and *args, **kwargs [2].")
    assert piece.text == "Call __init__ with numbers[0] and *args, **kwargs."


@given(st.lists(st.sampled_from(["One. ", "Two words", "\n", "- ", "1. ", "| a ", "```\n", ":", "# "])).map("".join))
def test_a_growing_reply_never_takes_back_a_piece(reply):
    whole = pieces(reply)
    for end in range(len(reply)):
        settled = pieces(reply[:end])[:-1]
        assert settled == whole[: len(settled)]


@pytest.mark.parametrize(
    ("kind", "answer", "edit"),
    [
        ("calculation", "", ("3.5 kg:", "4.5 kg:")),
        ("list", "| Kayak | Weight |\n| Petrel | 21 kg |", ("| 21 kg |", "| 17.5 kg |")),
        ("list", "The Petrel kayak has:\n- a rudder", ("* a rudder", "* a sail")),
    ],
)
def test_each_shape_is_stored_and_audited(ask, make, ollama, kind, answer, edit):
    ollama.says |= {"kind": kind, "answer": answer}
    ollama.says |= {"operands": {"operands": OPERANDS}, "operation": "difference"}
    with make().new_session("Kayaks") as research:
        research.ask("Tell me the weight of the Petrel and Skua kayaks, and about any rudder", web=True)
    stored = research.path.read_text("utf-8")
    assert edit[0] in stored and not any(claim.problem for claim in audit(research.path))
    research.path.write_text(stored.replace(*edit), "utf-8")
    assert any(claim.problem for claim in audit(research.path))


def test_a_comparison_needs_a_fact_on_each_side(ask):
    says = {"look_ups": {"look_ups": ["Petrel kayak weight", "Tern kayak weight"]}}
    result = ask("Is the Petrel or the Tern lighter?", "comparison", f"The Petrel is lighter. {WEIGHTS}", **says)
    assert "lighter" not in result.answer


def test_one_word_items_keep_their_place_in_a_list(ask, web):
    web.add("/kit", "Kayak kit", "The kit includes a paddle, a pump, a whistle and a sponge.")
    result = ask("What is in the kayak kit?", "list", "- Paddle\n- Pump\n- Sail\n- Sponge")
    assert all(item in result.answer.lower() for item in ("paddle", "pump", "sponge")) and "Sail" not in result.answer


def test_a_yes_or_no_question_is_known_by_the_models_offhand_answer(ask, ollama):
    ask("Is the Petrel kayak heavier than the Skua?", "fact", WEIGHTS, offhand="No.")
    assert "Start with Yes or No" in ollama.prompts("answer")[0]


def test_figures_that_the_model_muddles_are_asked_for_one_at_a_time(ask):
    muddled = {"operands": [OPERANDS[0], {"name": "Skua", "figure": "21 kg"}]}
    says = {"operands": [muddled, *({"operands": [one]} for one in OPERANDS)], "operation": "difference"}
    result = ask("How much heavier is the Petrel kayak than the Skua?", "calculation", WEIGHTS, **says)
    assert result.answer.startswith("3.5 kg:")


def test_a_pages_own_question_is_never_quoted_as_its_answer(ask, web):
    question, answer = "Why does the Petrel kayak leak?", "Its hatch seal dries out and cracks in the sun."
    web.add("/faq", "Petrel kayak help", question, answer)
    result = ask(question, "fact", "The Petrel kayak does leak, as all cheap boats do.")
    assert result.claims and question not in [claim.text for claim in result.claims]


def test_a_right_figure_in_a_freely_worded_opening_is_answered_in_the_sources_words(ask):
    question = "We are saving up. How dear is the Skua kayak?"
    result = ask(question, "fact", "The Skua kayak costs $900 with free delivery.", opinion="No")
    assert result.answer == "The Skua kayak costs $900." and result.lead[0].kind == "quoted"
    assert not ask(question, "fact", "The Skua kayak costs $700 with free delivery.", opinion="No").answered


def test_the_models_own_sum_late_in_a_reply_is_done_again_by_code(ask):
    says = {"operands": {"operands": OPERANDS}, "operation": "The question asks for the difference, I think"}
    result = ask("Weight gap, Petrel kayak and Skua?", "fact", "The Petrel kayak weighs 21 kg and the Skua 17.5 kg. "
                 "The gap is 3.5 kg.", **says)  # fmt: skip
    assert result.answer.startswith("3.5 kg: 21 kg (Petrel) − 17.5 kg (Skua).")


def test_a_choice_is_known_by_an_offhand_answer_that_is_one_of_its_names(ask):
    says = {"operands": {"operands": OPERANDS}, "operation": "smallest", "offhand": "Petrel"}
    assert ask("what's lighter, the Petrel or the Skua?", "fact", "The Petrel.", **says).answer.startswith("Skua: 17.5")


def test_a_year_beside_a_measure_is_no_date():
    english, facts = language("en"), "Heron: 2025 2h 5m. Crane: 2025 2h 29m."
    films = [operand(name, text, facts, english) for name, text in (("Heron", "2025 2h 5m"), ("Crane", "2025 2h 29m"))]
    assert calculate("smallest", films) == "Heron: 2h 5m (Heron) < 2h 29m (Crane)."


def test_figures_that_code_cannot_compare_give_no_conclusion(ask):
    says = {"operands": {"operands": [OPERANDS[0], {"name": "Skua", "figure": "12 kg"}]}, "operation": "smallest"}
    question = "Is the Petrel or the Skua kayak lighter?"
    result = ask(question, "comparison", f"I would pick the Petrel. {WEIGHTS}", **says)
    assert result.answer == WEIGHTS, result.report


def test_a_tables_totals_are_not_added_to_one_another(make, ollama, tmp_path):
    (sheet := tmp_path / "repairs.csv").write_text("Item,Cost\nPaint,42\nLadder,80\nTiles,315\n")
    named = [{"name": "total Cost", "figure": "437"}, {"name": "highest Cost", "figure": "315"}]
    ollama.says |= {"kind": "calculation", "operation": "sum", "operands": {"operands": named}}
    ollama.says["answer"] = "The total Cost of all rows is 437."
    result = make(docs=str(sheet)).quick_search("What is the total cost of the repairs, and the highest?")
    assert ollama.prompts("operands") and "437" in result.answer and "752" not in result.answer
