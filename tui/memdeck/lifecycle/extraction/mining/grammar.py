"""English forms that tell how things always are from how they go wrong, whatever the verb."""

from itertools import pairwise

from memdeck.lifecycle.extraction.mining.phrases import EDGE

_ADVERBS = frozenset({"all", "also", "always", "never", "only", "not", "usually", "still"})
# After "we", these begin a plan, a wish or a story, and not a habit.
_NOT_HABITS = frozenset(
    """
    already are arent broke built can cant could did didnt forgot found get got had have havent
    just know left lost made may might need ran said saw see seem sent should spoke think took want
    went were will wont would wrote began bought came chose gave heard kept met paid sold spent
    told won
    """.split()  # noqa: SIM905
)
_MEANS = frozenset({"as", "by", "from", "in", "per", "through", "under", "via", "with"})
_PARTICULAR = frozenset({"both", "its", "my", "some", "the", "these", "this", "those", "your"})
_TIMELESS = frozenset({"are", "arent", "go", "never", "only", "stay"})


def states_a_habit(key: str) -> bool:
    """Whether a clause opens like "we tag releases"."""
    return any(
        subject == "we" and verb.isascii() and verb not in _NOT_HABITS and not verb.endswith("ed")
        for clause in key.split(EDGE)
        for subject, verb in pairwise(_words(clause)[:2])
    )


def states_a_method(key: str) -> bool:
    """Whether it has a present passive with its means, like "totals are weighted by region"."""
    words = _words(key)
    return any(
        copula in ("is", "are") and verb.endswith("ed") and preposition in _MEANS
        for copula, verb, preposition in zip(words, words[1:], words[2:], strict=False)
    )


def states_a_generality(key: str) -> bool:
    """Whether a clause is about a whole class of things, like "angles are radians"."""
    for clause in key.split(EDGE):
        words = clause.split()[:5]
        if not words or words[0] in _PARTICULAR:
            continue
        for noun, verb, rest in zip(words, words[1:], words[2:], strict=False):
            if noun.endswith("s") and verb in _TIMELESS and not rest.endswith("ing"):
                return True
    return False


def reports_a_symptom(key: str) -> bool:
    """Whether it says what a thing keeps doing, like "the timer always jumps"."""
    return any(
        adverb in ("always", "never") and verb.endswith("s") and not verb.endswith("ss")
        for adverb, verb in pairwise(key.split())
    )


def _words(key: str) -> list[str]:
    return [word for word in key.split() if word not in _ADVERBS]
