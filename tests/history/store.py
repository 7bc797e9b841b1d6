"""A small project with a crash in `Table::rehash`, and a report of it."""

from bot.model.crash import Crash, Frame
from bot.model.report import Report


def source(**bodies):
    """A C++ file with a function of twenty lines for each keyword, whose value is its eleventh line."""
    steps = [f"  step({number});\n" for number in range(18)]
    return "".join(
        f"void Table::{name}(int count) {{\n{''.join(steps[:9])}  {line}\n{''.join(steps[9:])}}}\n"
        for name, line in bodies.items()
    )


BEFORE = source(insert="put(count);", rehash="move(slots[count]);", erase="drop(count);")
AFTER = source(insert="put(count);", rehash="if (count) move(slots[count]);", erase="drop(count);")
NEIGHBOUR = source(insert="put(count + 0);", rehash="move(slots[count]);", erase="drop(count);")
SITE = Frame("store::Table::rehash", "/home/someone/store/src/table.cc", 32)
CRASH = Crash("segfault", frames=(SITE, Frame("main", "/home/someone/store/src/main.cc", 1)), top_frame=SITE)
REPORT = Report("Segfault at start-up", "Segfault at start-up\nIt dies every time.", CRASH)
