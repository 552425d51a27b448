"""The kinds of reply that a message can ask for, and what each needs."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "fact", "yes/no", "comparison", "calculation", "list", "steps", "explanation", "latest", "summary", "rework",
    "steer", "greeting", "thanks",
]  # fmt: skip


@dataclass(frozen=True)
class Form:
    meaning: str  # told to the model when it chooses a kind, if the name alone is unclear
    instruction: str = ""  # for writing the answer
    evidence: float = 1.0  # in evidence budgets. More finds more, and a slow model takes as much longer to read it.
    tokens: int = 90  # the longest reply from a slow model; a fast one gets several times that
    most: int = 0  # sentences, after which a slow model is stopped; a fast one gets three times as many
    wide: bool = False  # the answer is spread over a section, and not in one passage


FORMS: dict[Kind, Form] = {
    "fact": Form("", "Answer fully in two to four short sentences, the main point first.", 1.3, 140, most=5),
    "yes/no": Form("", "Start with Yes or No, then explain in one or two short sentences.", 1.3, 110, 4),
    "comparison": Form(
        "between named options",
        "Say which in one short sentence. Then write one sentence on each of them.",
        1.5,
        130,
        4,
    ),
    "calculation": Form("a difference, sum or age", "Answer in one full sentence.", 1.5, most=3),
    "list": Form("", "Name all the items asked for, in one sentence or as a short list.", 1.7, 200, wide=True),
    "steps": Form("", "Give short numbered steps, and any code exactly as it is.", 2, 220, wide=True),
    "explanation": Form("", "Explain in up to four short sentences, the main point first.", 1.6, 160, wide=True),
    "latest": Form("", "Answer in one sentence, from the newest note.", most=2),
    "summary": Form("of the page", "Sum up the main points in order, as a list of full sentences.", 4, 300),
    "rework": Form("the last answer again but shorter, simpler, or as a table or list", "", 1.7, 260),
    "steer": Form("an order to focus the research on something"),
    "greeting": Form(""),
    "thanks": Form(""),
}
# For a first message whose fact one passage plainly gives.
LOOK_UP = Form("", "Answer in one full sentence.", 0.6, most=2)
# For a fact that is asked in a conversation, where people expect more than the bare fact.
IN_CONVERSATION = Form(
    "", "Answer in one paragraph, the main point first, then the details that the notes give.", 1.8, 170, 6
)
# A fast model is told this for a wide answer, since its length needn't be rationed.
AT_LENGTH = "Answer fully, the main point first, as prose, a list, numbered steps or a table. Give code exactly."
WORKED: tuple[Kind, ...] = ("comparison", "calculation")  # each thing in the question is looked up by itself
SEVERAL = "Answer each question in a full sentence."
ANSWERS: tuple[Kind, ...] = ("fact", "yes/no", "comparison", "calculation", "list", "steps", "explanation", "latest")
SMALL_TALK: dict[Kind, str] = {
    "greeting": "Hello. Ask a question, and you get an answer with its sources.",
    "thanks": "You're welcome.",
}
