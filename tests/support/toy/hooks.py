from memdeck.agents.hooks import Cap, Event, EventKind, Hooks


class ToyHooks(Hooks):
    cap = Cap(3000, measure=lambda text: len(text.encode()))

    def parse(self, raw):
        name, session, transcript = raw.decode().split("\n")
        kind = {"hello": EventKind.START, "bye": EventKind.END}[name]
        return Event(kind, name, session, transcript=transcript)

    def render(self, event, context):
        return f"CONTEXT\n{context}"


HOOKS = ToyHooks()
