"""Find what is worth remembering in a person's chat messages, in Chinese or English.

`read_message` turns one message into remarks. `consolidate` turns the remarks of many messages
into findings. Both work offline, from wording alone, and would rather miss than guess.
"""

from .reading import is_personal, read_message
from .recurrence import consolidate
from .remarks import Finding, Remark
from .sign_off import is_sign_off

__all__ = ["Finding", "Remark", "consolidate", "is_personal", "is_sign_off", "read_message"]
