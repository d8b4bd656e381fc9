"""Benchmarks. They share the tests' throwaway home, pty driver and made-up secrets."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/support"))
