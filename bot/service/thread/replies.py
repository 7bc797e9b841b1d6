"""What waits to be written to a thread besides its main comment. Each reply has a key, and is posted once."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from bot.github.model import CheckRun, Part
from bot.github.public import MARKER
from bot.service.store import Bucket

PROGRESS_KEY = "working"  # of the reply that shows a command's progress

_MARKED = re.compile(rf"{MARKER}:reply ([\w-]+) -->")
_REPLY_FIELD = "reply:"
_WITHHELD_FIELD = "withheld:"
_EFFECTS_FIELD = "effects:"
# A waiting reply is stored after one of these signs. A settled one is empty.
_REPEATS_COMMENT = "?"
_STANDS_ALONE = "!"


class Reply(NamedTuple):
    """A reply that waits to be posted."""

    key: str
    text: str
    repeats_comment: bool


class Effects(Part):
    """What a command does on GitHub besides replying."""

    check_run: CheckRun | None = None
    close_as_duplicate_of: int | None = None  # the original's id


@dataclass(frozen=True)
class Outbox:
    """Holds replies and effects until the publish job has carried them out."""

    bucket: Bucket

    def offer(self, key: str, text: str, *, repeats_comment: bool = False) -> None:
        """Add a reply, unless one with that key was offered before."""
        sign = _REPEATS_COMMENT if repeats_comment else _STANDS_ALONE
        self.bucket.setdefault(_REPLY_FIELD + key, sign + text)

    def settle(self, key: str) -> None:
        """Note that a reply was posted, or needs none."""
        self.bucket[_REPLY_FIELD + key] = ""

    def withhold(self, reply: Reply) -> None:
        """Keep the text of a reply that a dry run did not post."""
        self.bucket[_WITHHELD_FIELD + reply.key] = reply.text

    def withheld(self) -> list[str]:
        """List the replies that a dry run did not post."""
        return list(self._fields(_WITHHELD_FIELD).values())

    def keys(self) -> set[str]:
        """List the keys of all replies, waiting or settled."""
        return set(self._fields(_REPLY_FIELD))

    def waiting(self) -> list[Reply]:
        """List the replies that are still to be posted."""
        offered = self._fields(_REPLY_FIELD)
        return [Reply(key, value[1:], value[0] == _REPEATS_COMMENT) for key, value in offered.items() if value]

    def offer_effects(self, key: str, effects: Effects) -> None:
        """Add a command's effects."""
        self.bucket[_EFFECTS_FIELD + key] = effects.model_dump_json()

    def settle_effects(self, key: str) -> None:
        """Note that a command's effects were carried out."""
        del self.bucket[_EFFECTS_FIELD + key]

    def waiting_effects(self) -> dict[str, Effects]:
        """Map each command's key to the effects that are still to be carried out."""
        return {key: Effects.model_validate_json(text) for key, text in self._fields(_EFFECTS_FIELD).items()}

    def _fields(self, prefix: str) -> dict[str, str]:
        fields = self.bucket.snapshot()
        return {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix)}


def reply_body(key: str, text: str) -> str:
    """Put a reply's key before its text, hidden."""
    return f"{MARKER}:reply {key} -->\n{text}"


def key_of(body: str) -> str | None:
    """Read a reply's key."""
    marked = _MARKED.match(body)
    if marked:
        return marked[1]
    return None


def refusal_key(call_key: str) -> str:
    """Name the reply that refuses a command. By it, the command stays void when the thread is read again."""
    return f"{call_key}-refused"
