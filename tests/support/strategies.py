"""Inputs for property tests, made of the pieces that a parser looks for."""

from hypothesis import settings
from hypothesis import strategies as st

from sandbox import STRESS

FEW = settings(max_examples=1000 if STRESS else 25)
"""For a test that opens a whole project for each example."""


def made_of(*pieces):
    # Repeated, so that they are drawn more often than arbitrary text is.
    piece = st.one_of(*(st.sampled_from(pieces) for _ in range(3)), st.text(max_size=3))
    return st.lists(piece, max_size=25).map("".join)


def json_with(keys, words):
    odd = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
    return st.recursive(
        st.sampled_from([*words, "\0", "\ud800"]) | odd,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(keys.split()), inner, max_size=4)
        ),
        max_leaves=8,
    )
