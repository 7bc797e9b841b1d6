"""Short replies. Each has a key, and a thread gets one reply for a key however often it is offered."""

import re
from dataclasses import dataclass

from bot.github.public import MARKER
from bot.service.store import Bucket

_MARKED = re.compile(rf"{MARKER}:reply ([\w-]+) -->")
_FIELD = "reply:"

WORKING = "working"  # a field of the thread's state, and the key of the reply that shows it while it is set


@dataclass(frozen=True)
class Outbox:
    state: Bucket

    def offer(self, key: str, text: str, *, repeats_comment: bool = False) -> None:
        self.state.setdefault(_FIELD + key, ("?" if repeats_comment else "!") + text)

    def settle(self, key: str) -> None:
        self.state[_FIELD + key] = ""

    def keys(self) -> set[str]:
        """Waiting or settled."""
        return {field.removeprefix(_FIELD) for field in self.state if field.startswith(_FIELD)}

    def waiting(self) -> list[tuple[str, str, bool]]:
        """Key, text, and whether it only repeats the main comment."""
        return [
            (field.removeprefix(_FIELD), value[1:], value[0] == "?")
            for field, value in self.state.snapshot().items()
            if field.startswith(_FIELD) and value
        ]


def reply_body(key: str, text: str) -> str:
    return f"{MARKER}:reply {key} -->\n{text}"


def key_of(body: str) -> str | None:
    marked = _MARKED.match(body)
    return marked[1] if marked else None


def refusal_key(order_key: str) -> str:
    """A command that was refused stays void when the thread is read again."""
    return f"{order_key}-refused"
