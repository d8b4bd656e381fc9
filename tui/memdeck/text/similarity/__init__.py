"""How two entries relate: a repeat, a part, a contradiction, or nothing.

A verdict that lets a caller drop text (SAME, LESS, MORE, DUPLICATE) rests on the exact wording.
Scores and synonyms only ever suggest (SIMILAR, CONFLICT).
"""

from memdeck.text.similarity.nearest import best_match, closest
from memdeck.text.similarity.normal import normalise
from memdeck.text.similarity.pairs import related_pairs
from memdeck.text.similarity.relation import Relation, relate

__all__ = ["Relation", "best_match", "closest", "normalise", "relate", "related_pairs"]
