"""memdeck's command line, with the toy agent registered."""

from memdeck.__main__ import main
from memdeck.agents.registry import REGISTRY
from toy import ROW

REGISTRY["toy"] = ROW
main()
