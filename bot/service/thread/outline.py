"""What a list of issues shows of a change that needs our attention."""

from itertools import product

from bot.github.model import Issue
from bot.model.released_forms import stored_key
from config.schema import RepoConfig


def outline(issue: Issue, config: RepoConfig) -> str:
    """Fingerprint an issue's text and state. Our own writes leave this as it is."""
    return stored_key((issue.title, issue.body, issue.state, issue.locked, has_trigger(issue, config)))


def has_same_text(issue: Issue, earlier_outline: str) -> bool:
    """Tell whether an issue's title and body are those of an earlier outline, whatever else has changed."""
    states = product(("open", "closed"), (False, True), (False, True))
    return any(stored_key((issue.title, issue.body, *state)) == earlier_outline for state in states)


def has_trigger(issue: Issue, config: RepoConfig) -> bool:
    """Tell whether a label or the issue's type asks for a triage."""
    return any(map(issue.has_label, config.trigger_labels)) or any(map(issue.has_type, config.trigger_types))
