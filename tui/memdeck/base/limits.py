"""How much memdeck reads or writes before it refuses. Each is far above real use."""

MIB = 1 << 20

FILE_BYTES = 8 * MIB
FILE_LINES = 200_000
FILES_PER_FOLDER = 2_000
TOTAL_BYTES = 32 * MIB
TOTAL_LINES = 400_000
# At four bytes each, an entry still fits the shortest line that an agent allows, 64 KiB.
ENTRY_CHARS = 16_000
HOOK_INPUT_BYTES = 4 * MIB
TRANSCRIPT_ROW_BYTES = 4 * MIB
ANSWER_BYTES = 4 * MIB
CHANGES_PER_ACTOR = 2_000
JOURNAL_FILE_BYTES = MIB
JOURNAL_BYTES = 32 * MIB
"""Of each project's changes from outside; and, times four, of all the copies of files."""
WAITING_PROPOSALS = 2_000
COMMITS = 5_000
"""How far back the checks look for what the project has lost."""
COMMITS_MEASURED = 12
"""How many of the commits that wrote a figure the checks measure the project at."""
CODE_BYTES = 256 * MIB
"""Of the project's code, in which the checks look for names."""
OLD_CODE_BYTES = 24 * MIB
"""Of the code's earlier versions, of which the checks read an even sample."""
OLD_FILE_BYTES = MIB // 2
IMPORTED_FILES = 200
FOLDERS_SEARCHED = 5_000
"""For instruction files below the project's root."""
PAST_VERSIONS = 1_000
PAST_BYTES = 64 * MIB
"""Of the earlier versions of files behind the budget's history: from git, and again from undo."""
