"""Whether a thread reports a crash, whatever words it uses."""

from dataclasses import dataclass, replace

from bot.model.crash import Crash, Kind
from bot.report.crash import wording
from bot.report.crash.occurrences import Occurrence
from bot.report.crash.ownership import is_an_exhibit, is_in_a_build, is_its_way_to_fail, is_staged, is_the_projects
from bot.report.crash.symbols import exception_class
from bot.report.crash.wording import ALL_KINDS, MAX_PROSE, PROSE, UNMISTAKABLE, names_a_crash, says_crash, spoken_crash
from bot.report.identity import Identity
from bot.report.rules import Rules
from bot.report.traces.clue import Weight

RULES = Rules("crash/intent")

OPENING = 1_500  # characters; a thread says what it is for before its logs and tables

_LOOSELY_NAMED: tuple[Kind, ...] = ("assertion", "panic", "fatal-error", "abort")


@dataclass(frozen=True)
class ThreadText:
    """The parts of a thread that say what it is about."""

    title: str
    prose: str  # the first post without its code
    body: str  # all of the first post
    replies: str  # the comments' prose
    replies_with_code: str  # of those that hold code
    has_code: bool  # the first post holds code or a command
    is_about_a_library: bool = False  # so a failed check in a run of that code is the project's own

    def title_has(self, rule: str) -> bool:
        """Tell whether a rule is found in the title. A message that it quotes is not the reporter's own wording."""
        return _has(rule, RULES["quoted_message"].sub(r"\1", self.title))

    @property
    def shows_code(self) -> bool:
        """Tell whether any of the posts holds code or a command."""
        return self.has_code or bool(self.replies_with_code)

    @property
    def is_a_wish(self) -> bool:
        """Tell whether the title asks for something new, and tells of nothing that happens."""
        return self.title_has("asks_for_an_option") or (self.title_has("wish") and not self.title_has("happens"))


def _has(rule: str, text: str) -> bool:
    return bool(RULES[rule].search(text))


def reported_crash(text: ThreadText, found: Occurrence | None, project: Identity) -> Crash | None:
    """Return the crash that a thread reports, if it reports one. `found` is the best crash in all its logs."""
    if _is_declared_something_else(text, found, project):
        return None
    if found and found.is_accident and is_the_projects(found.crash, text.body, project):
        if _is_beside_the_point(found, text, project):
            return None
        return found.crash
    if text.is_a_wish or text.title_has("question") or text.title_has("build_failure"):
        return None
    # Below a title that plainly names a crash, a wrong value is more likely its cause.
    is_titled_a_crash = says_crash(text.title) or spoken_crash(text.title, UNMISTAKABLE)
    if _has("wrong_result", text.prose[:MAX_PROSE]) and not is_titled_a_crash:
        return None
    if text.title_has("wrong_result") and not _names_a_crash_as_well(text.title):
        return None
    return _from_words(text, found)


def _names_a_crash_as_well(title: str) -> bool:
    """Tell whether a title lists a crash before a wrong result. A word such as "false" covers all that follows it."""
    first = RULES["between_symptoms"].split(title)[0]
    return bool(spoken_crash(first, UNMISTAKABLE)) and not _has("wrong_result", first)


def _is_declared_something_else(text: ThreadText, found: Occurrence | None, project: Identity) -> bool:
    """Tell whether a label, a form or the reporter says outright that this is no report of the project's crash."""
    if text.title_has("labelled") and not (found and text.title_has("happens")):
        return True
    if _has("wish_form", text.prose[:OPENING]) or _has("staged", text.prose[:OPENING]):
        return True
    unharmed = RULES["unharmed"].findall(text.prose[:MAX_PROSE]) if " itself " in text.prose else []
    return any(name == "compiler" or project.is_name(name) for name in unharmed)


def _is_beside_the_point(found: Occurrence, text: ThreadText, project: Identity) -> bool:
    """Tell whether a crash in a log is an example, the reporter's own doing, or what a wrong result leads to."""
    crash = found.crash
    if found.weight < Weight.EXCEPTION:  # no more than a signal
        if _has("hang", f"{text.title}\n{text.prose[:MAX_PROSE]}") and _has("sent_by_hand", text.body):
            return True
        if not crash.frames:
            return _is_a_passing_signal(found, text, project) or _is_only_talked_of(crash, text)
    if _illustrates_a_request(crash, text) or _is_a_refusal(crash, text, project):
        return True
    is_shown_for_another_reason = _is_a_wrong_result(crash, text) or is_an_exhibit(
        crash, text.body, text.prose, project
    )
    if is_shown_for_another_reason and not names_a_crash(text.title):
        return True
    return is_in_a_build(crash, text.body, project, says_build_fails=text.title_has("build_failure"))


def _is_a_wrong_result(crash: Crash, text: ThreadText) -> bool:
    return not crash.internal and text.title_has("wrong_result")


def _is_a_passing_signal(found: Occurrence, text: ThreadText, project: Identity) -> bool:
    """Tell whether a signal without a stack is a compiled program's, was asked for, or only illustrates a question."""
    compiles_c = ".c" in project.config.input_endings and not found.crash.internal
    if (compiles_c and "./a.out" in text.body) or _is_a_wrong_result(found.crash, text):
        return True
    if is_staged(text.body) and not spoken_crash(text.title):
        return True
    only_asks = text.title_has("question") and found.weight != Weight.BANNER and not _has("happens", text.prose)
    return not text.has_code and (text.is_a_wish or only_asks)


def _is_only_talked_of(crash: Crash, text: ThreadText) -> bool:
    """Hold an exit status or a signal inside a sentence to what goes for any other words."""
    is_in_a_sentence = _has("talk", crash.text) and crash.text in f"{text.prose}\n{text.replies}"
    if not is_in_a_sentence or names_a_crash(text.title):
        return False
    return _only_the_title_counts(text) or crash.text not in wording.testimony(crash.text, any_line=True)


def _illustrates_a_request(crash: Crash, text: ThreadText) -> bool:
    """Tell whether the thread is about how crashes are reported, or quotes a message in a request for some work."""
    if (text.is_a_wish or text.title_has("should_tell")) and text.title_has("about_reporting"):
        return True
    is_shown = any((crash.frames, crash.top_frame, text.has_code))
    if is_shown or text.title_has("happens"):
        return False
    return text.is_a_wish or text.title_has("chore")


def _is_a_refusal(crash: Crash, text: ThreadText, project: Identity) -> bool:
    """Tell whether a failed check, or an exception left uncaught, is how the project refuses a misuse."""
    was_thrown = crash.kind == "exception" or (crash.kind == "assertion" and "Traceback" in crash.text)
    if not was_thrown:
        return False
    error = exception_class(crash.message or "") or ""
    blames_the_user = project.names and _has("users_error", error)
    if blames_the_user or _has("dismissed", text.replies):
        return True
    if crash.kind != "exception" or crash.internal:
        return False
    return text.is_a_wish or _has("intended", text.replies) or is_its_way_to_fail(crash, project)


def _from_words(text: ThreadText, found: Occurrence | None) -> Crash | None:
    """Return the crash that the words tell of, where no log shows a death."""
    shows_another_error = found.weight > Weight.STACK if found else _has("failed_comparison", text.body)
    is_a_hang = text.title_has("hang") and not names_a_crash(text.title)
    is_only_in_a_reply = found is not None and (found.crash.message or "") not in text.body
    # A reply may show the error that a fix gives in the place of the crash.
    if shows_another_error and is_only_in_a_reply and says_crash(text.title):
        return spoken_crash(text.title, UNMISTAKABLE) or spoken_crash(wording.testimony(text.body), UNMISTAKABLE)
    if shows_another_error or is_a_hang:
        return spoken_crash(text.title, UNMISTAKABLE)  # other words describe that error or hang, which is no crash
    if _is_other_business(text, has_a_stack=found is not None):
        return None
    spoken = _spoken(text, has_a_stack=found is not None)
    if not (spoken and found):
        return spoken
    if found.guessed:  # a stack without its signal
        return replace(found.crash, kind=spoken.kind)
    return found.crash


def _is_other_business(text: ThreadText, *, has_a_stack: bool) -> bool:
    """Tell whether a thread without a log is a list of issues, a chore, a suspicion, or was dismissed."""
    if _has("sent_by_hand", text.body) or len(RULES["tracked_issue"].findall(text.body)) > 1:
        return True
    if not has_a_stack and _has("dismissed", text.replies):
        return True
    if text.title_has("happens"):
        return False
    is_shown = text.has_code or has_a_stack
    if not is_shown and (text.title_has("about_tooling") or text.title_has("suspected")):
        return True
    return text.title_has("chore") and not (is_shown and _has("happens", text.prose))


def _spoken(text: ThreadText, *, has_a_stack: bool) -> Crash | None:
    shows_an_error = _has("ordinary_error", text.body)
    if not (has_a_stack or says_crash(text.title)) and _only_the_title_counts(text):
        return spoken_crash(text.title, UNMISTAKABLE if shows_an_error else ALL_KINDS)
    # Beside a diagnostic, "assertion" and "fails" speak of the code that the tool was given.
    is_about_the_input = not has_a_stack and _has("diagnostic", text.body)
    kinds = set(ALL_KINDS) - {"assertion"} if is_about_the_input else set(ALL_KINDS)
    told = wording.testimony(text.prose, any_line=has_a_stack)
    spoken = spoken_crash(text.title, kinds) or spoken_crash(told, UNMISTAKABLE)
    if text.is_about_a_library and text.has_code and not (spoken or shows_an_error):
        spoken = spoken_crash(told, _LOOSELY_NAMED)
    if text.shows_code and not (spoken or shows_an_error):
        has_a_traceback = "Traceback (most recent call last)" in text.body
        spoken = wording.spoken_slip(f"{text.title}\n{told}", beside_a_traceback=has_a_traceback)
    if not (spoken or shows_an_error):
        spoken = _in_loose_words(text, told, has_a_stack=has_a_stack and not _has("stopped_by_hand", text.body))
    return spoken or spoken_crash(wording.testimony(text.replies_with_code), UNMISTAKABLE)


def _only_the_title_counts(text: ThreadText) -> bool:
    """Tell whether the thread is about something else, or bears no mark of a bug report."""
    if text.title_has("other_complaint"):
        return True
    if text.shows_code:
        return False
    looks_like_a_report = text.title_has("trouble") or _has("form_or_file", text.body)
    return not looks_like_a_report or _has("asks_for_work", text.prose[:MAX_PROSE])


def _in_loose_words(text: ThreadText, told: str, *, has_a_stack: bool) -> Crash | None:
    """Read "crashes" and "aborts", which people say of any error, and so count only where none is shown."""
    if wording.says_it_aborts(text.title, text.prose):
        return Crash("abort", "aborts", format=PROSE)
    in_the_post = text.has_code and wording.says_it_dies(told)
    if has_a_stack:
        in_the_post = says_crash(told)
    only_asks = _has("asks_for_work", text.prose[:OPENING]) and not text.title_has("happens")
    if in_the_post or (says_crash(text.title) and not only_asks):
        return spoken_crash(told, _LOOSELY_NAMED) or Crash("signal", format=PROSE)
    return None
