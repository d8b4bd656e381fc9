"""A model's final answer is told from its drafts."""

import json

import pytest

from memdeck.model.answers import list_in

FINAL, DRAFT = '{"all": ["final"]}', '{"all": []}'


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure!\n```json\n{FINAL}\n```\nAnything else?",
        f"The answer is {FINAL}, I think.",
        f"<think>{DRAFT}</think>{FINAL}",
        f"{DRAFT}\n</think>\nHere: {FINAL}.",
        f"<thought>If there is nothing I answer {DRAFT}. There is.</thought>\n{FINAL}",
        f"[THINK]{DRAFT}[/THINK]{FINAL}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{FINAL}",
        f"Thinking...\n{DRAFT}\n...done thinking.\n\n{FINAL}",
        f"<answer>{FINAL}</answer>",
        f"{FINAL}\nWith nothing to say I would have answered `{DRAFT}`.",
        'The form is {"all": [...]}. ' + '{"text": "a draft"} ' * 500 + FINAL,
        f'{{"result": {FINAL}}}',
    ],
    ids=lambda answer: answer[:30],
)
def test_the_final_answer_is_found(answer):
    assert list_in(answer, "all") == ["final"]


@pytest.mark.parametrize(
    "answer",
    [
        f"<think>Perhaps\n{DRAFT}\nbut wait",
        f"<thought>{DRAFT}</thought>I cannot help with that.",
        f'First try:\n{DRAFT}\nBetter:\n{{"all": ["fin',
        '{"all": "none"}',
        '{"all": [' * 100_000,
    ],
    ids=lambda answer: answer[:30],
)
def test_a_draft_does_not_stand_in_for_a_missing_answer(answer):
    assert list_in(answer, "all") is None


def test_an_answer_may_quote_tags_and_json():
    items = ["Strip </think> from replies", DRAFT]
    assert list_in(json.dumps({"all": items}), "all") == items
