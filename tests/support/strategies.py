"""Inputs for property tests, made of the pieces that a parser looks for."""

import json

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


ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        10**400,
        1e308,
        float("nan"),
        "",
        "\0",
        "\ud800",
        "\x1b[2J",
        "../..",
        "/",
        [],
        {},
    ]
) | st.sampled_from(
    [[None], [[]], {"type": []}, "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"]
)


@st.composite
def damaged(draw, value):
    """Draw a valid JSON value in which up to three parts are replaced by odd ones.

    A value that is random throughout would seldom get past a reader's first test.
    """
    value = json.loads(json.dumps(value))
    for _each in range(draw(st.integers(1, 3))):
        parent, key = draw(st.sampled_from(list(_places_in(value))))
        parent[key] = json.loads(json.dumps(draw(ODD_VALUES)))
    return value


def _places_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places_in(value[key])
