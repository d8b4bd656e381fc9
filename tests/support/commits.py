"""Giving a project a history, and asking what has become stale in it."""


def commit(box, files, subject="Change the shop"):
    if not (box.project / ".git").exists():
        box.git("init")
    for path, text in files.items():
        if text is None:
            (box.project / path).unlink()
            if not any((box.project / path).parent.iterdir()):
                (box.project / path).parent.rmdir()
        else:
            box.write(path, text)
    box.git("add", "-A")
    box.git("commit", "-m", subject)
    return box.git("rev-parse", "HEAD")[:7]


def stale(box):
    return [problem for problem in box.deck().check() if problem.kind == "stale"]


def fixed(box, path="CLAUDE.md"):
    deck = box.deck()
    deck.commit(deck.plans.fixes(stale(box)))
    assert not stale(box)
    return (box.project / path).read_text("utf-8")
