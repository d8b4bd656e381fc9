"""A made-up agent that uses all of the interface. This package and `ROW` are all it takes."""

from memdeck.agents.registry import Registration

ROW = Registration("Toy", "toy", has_hooks=True, variables=("TOY_HOME",), clients=("toy",))
