"""The one-line result of `/verify`."""

from bot.comment.phrases import commit_link, kind_name, listed, outcome_phrase
from bot.comment.quoting import plain
from bot.model.case import Project
from bot.model.findings import VariantCheck, Verification
from bot.model.outcome import Outcome, Result


def verification_line(verification: Verification, project: Project) -> str:
    """Say whether a proposed fix stops the crash and, if not, why not."""
    subject = commit_link(verification.head, project)
    if verification.pull_request:
        subject = f"#{verification.pull_request} at {subject}"
    crash = f"the crash of #{verification.issue}" if verification.issue else "the crash"
    base, checks = commit_link(verification.base, project), verification.judged
    crashed_before = [check for check in checks if check.base.result is Result.SAME_CRASH]

    if not crashed_before:
        outcome = outcome_phrase(verification.results[0].base) if verification.results else "not run"
        return (
            f"**Not verified:** the merge base {base} does not show {crash} ({outcome}), so {subject} can't be judged."
        )
    if verification.fixes:
        line = f"**Verified:** {subject} stops {crash}, which its merge base {base} shows"
        if unbuilt := [plain(check.variant) for check in verification.results if check.builds_on_neither_side]:
            line += f". Neither builds under {listed(unbuilt)}, so nothing was checked there."
        else:
            line += f", in all {len(checks)} variants." if len(checks) > 1 else "."
        if any(check.head.result is Result.FAILS for check in crashed_before):
            line += " It now ends with an ordinary error."
        return line

    faults = listed([_fault_in(check) for check in checks if not check.head.shows_no_crash])
    stops_it_somewhere = any(check.head.shows_no_crash for check in crashed_before)
    if stops_it_somewhere and all(check.head.result is not Result.SAME_CRASH for check in checks):
        return f"**Not a full fix:** {subject} stops {crash}, but {faults}."
    return f"**Not verified:** {subject} {faults}."


def _fault_in(check: VariantCheck) -> str:
    if check.variant == "default":
        return _fault(check.head)
    return f"{_fault(check.head)} under {plain(check.variant)}"


def _fault(head: Outcome) -> str:
    if head.result is Result.SAME_CRASH:
        return "still crashes"
    if head.inconclusive:
        return f"does not crash, which proves nothing ({plain(head.inconclusive)})"
    if head.crash:
        return "leaks" if head.crash.kind == "leak" else f"crashes another way ({kind_name(head.crash)})"
    if head.result is Result.UNAVAILABLE:
        return "can't run the repro" if head.runs else "does not build"
    return f"is {outcome_phrase(head)}"
