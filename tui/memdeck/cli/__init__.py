"""The commands. Each builds on `Deck`, and prints lines or JSON."""

import gc
import io
import os
import sys
from contextlib import suppress

from memdeck.agents import registry
from memdeck.base.errors import MemdeckError
from memdeck.base.i18n import use_language
from memdeck.cli.screen import has_terminal, open_screen
from memdeck.store.settings import Folders, load_settings
from memdeck.text.display import visible


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # For JSON, an undecodable byte then comes out as a valid escape.
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    # Help texts are translated as their modules are imported, so the language comes first.
    use_language("auto")
    with suppress(MemdeckError):  # The command reports it, once click is there to do so.
        use_language(load_settings(Folders.find().settings, registry.options()).language)
    if len(sys.argv) == 1 and has_terminal() and "_MEMDECK_COMPLETE" not in os.environ:
        try:
            open_screen()
        except MemdeckError as error:
            sys.exit(visible(str(error)))
    else:
        # A command builds much and drops little, so frequent collections would find nothing.
        gc.set_threshold(50_000)
        from memdeck.cli.root import memdeck  # The first frame does not wait for click.

        gc.freeze()  # The collections at exit then need not go through every module.
        memdeck(prog_name="memdeck")
