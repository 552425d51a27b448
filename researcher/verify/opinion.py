"""The user's own model as a second judge. It can refuse what the entailment model passed, but never the reverse.

Each of these raises ModelError.
"""

from ..models.base import Request
from ..models.metered import MeteredModel
from ..retrieve.language import words

_SUPPORTS = (
    "Does the text state everything in the claim? Say no if the claim adds or changes anything, or drops a doubt or "
    "a limit. Reply yes or no."
)


async def supports(model: MeteredModel, premise: str, claim: str) -> bool:
    return await agrees(model, f"Text: {premise}\n\nClaim: {claim}\n\n{_SUPPORTS}", "check a sentence")


async def follows(model: MeteredModel, facts: str, question: str, conclusion: str) -> bool:
    asked = "Is this answer a sound conclusion from the facts alone? Reply yes or no."
    return await agrees(
        model, f"Facts: {facts}\n\nQuestion: {question}\nAnswer: {conclusion}\n\n{asked}", "check a conclusion"
    )


async def answers(model: MeteredModel, text: str, question: str) -> bool:
    asked = "Does the text give the answer to exactly this question? Reply yes or no."
    return await agrees(model, f"Text: {text}\n\nQuestion: {question}\n\n{asked}", "check a quote")


async def yes_or_no(model: MeteredModel, facts: str, question: str) -> str:
    asked = "Going by the text alone, is the answer unclear, yes or no? Reply with one word."
    return await _first_word(model, f"Text: {facts}\n\nQuestion: {question}\n\n{asked}", "check a conclusion")


async def agrees(model: MeteredModel, prompt: str, purpose: str) -> bool:
    """Anything but a plain yes is a no."""
    return await _first_word(model, prompt, purpose) == "yes"


async def _first_word(model: MeteredModel, prompt: str, purpose: str) -> str:
    reply = await model.reply(Request("You check facts strictly.", prompt, 2), purpose)
    return "".join(words(reply)[:1])
