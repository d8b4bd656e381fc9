"""How entries relate by their words alone. What they mean is for a model to judge, in `tidy`."""

from memdeck.text.similarity.relation import Relation, may_deny, normalise, relate
from memdeck.text.similarity.search import best_match, related_pairs

__all__ = [
    "Relation",
    "best_match",
    "may_deny",
    "normalise",
    "relate",
    "related_pairs",
]
