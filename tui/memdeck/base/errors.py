"""The errors that memdeck raises on purpose. Each message is written for a person."""


class MemdeckError(Exception):
    """A refusal. Nothing was written."""


class ConflictError(MemdeckError):
    """Another writer changed the very entry that a plan was made for."""


class EncodingError(MemdeckError):
    """The file's encoding cannot hold the new text. Converting it to UTF-8 would."""


class SecretError(MemdeckError):
    """New text holds a secret. A person may override a likely password, never a known key."""

    def __init__(self, message: str, *, overridable: bool) -> None:
        super().__init__(message)
        self.overridable = overridable
