from collections import defaultdict

from memdeck.ui.bindings import ACTIONS
from memdeck.ui.keys import Keymap

# The actions that do one kind of thing, each on its own page.
MEANINGS = {
    "add it to memory": {"add", "accept"},
    "change the text": {"edit", "revise", "merge"},
    "get rid of it": {"forget", "reject", "keep", "switch_off"},
    "refuse another's change": {"reject", "revert"},
    "fix": {"fix", "fix_here"},
    "the first of the numbered things": {"pane_global", "fix"},
    "choose where it goes": {"move", "retarget", "destination"},
    "open it where it is": {"open", "locate", "go", "go_to_use"},
    "write": {"write", "write_ticked"},
    "mark several": {"mark_range", "mark_kind"},
    "take all": {"accept_all", "mark_all", "tick_all", "mark_unused"},
    "ask the model": {"verify", "rank"},
    "fold": {"fold", "maybe"},
    "sort": {"sort", "sort_steps"},
    "details": {"details", "spending"},
    "type to find": {"filter", "find", "type_path"},
    "search every project": {"search", "search_again"},
    "switch": {"switch", "switch_off"},
}


def test_a_letter_or_a_sign_keeps_one_meaning_across_pages():
    by_key = defaultdict(set)
    for action in ACTIONS.values():
        for key in action.keys:
            by_key[key].add(action.id)
    shared = {key: names for key, names in by_key.items() if len(key) == 1 and len(names) > 1}
    for key, names in shared.items():
        assert any(names <= alike for alike in MEANINGS.values()), (key, names)


def test_the_settings_bring_back_the_keys_of_earlier_releases(box):
    released = {"write": "w", "accept_all": "A", "maybe": "z", "retarget": "t", "later": "l"}
    box.settings("[keys]\n" + "".join(f'{name} = "{key}"\n' for name, key in released.items()))
    keymap = Keymap(box.deck().settings)
    assert {keymap.lookup(["review"])[key]: key for key in released.values()} == released
    assert keymap.lookup(["views"])["w"] == "news"
