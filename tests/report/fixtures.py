"""The threads in threads/. Beside each NAME.md, NAME.json holds its repository and all that must be read from it.

After a deliberate change, `python -m tests.report.fixtures` writes the results anew; read the diff.
"""

import json
from pathlib import Path

from bot.report.export import report_json
from bot.report.reader import read_report
from bot.report.text.saved_thread import split_thread
from config.loading import load_config

FOLDER = Path(__file__).parent / "threads"
NAMES = sorted(path.stem for path in FOLDER.glob("*.md"))


def text_of(name):
    return (FOLDER / f"{name}.md").read_text("utf-8")


def expected(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def read(text, repo=None, **options):
    return read_report(split_thread(text), load_config("", repo), repo, **options)


def crash_of(name):
    return read(text_of(name), expected(name).get("repo")).crash


def summary(text, repo):
    """What `crashbot parse` gives, without empty values, and with the number of frames for their list."""
    found = report_json(read(text, repo))
    if not found["is_crash"]:
        return {"repo": repo, "is_crash": False}
    del found["candidates"], found["rival_versions"]
    found["files"] = [file for file in found["files"] if file["name"] != "echo_values.py"]
    found["frames"] = len(found["frames"])
    return {"repo": repo} | {key: value for key, value in found.items() if value}


if __name__ == "__main__":
    for name in NAMES:
        result = summary(text_of(name), expected(name).get("repo"))
        (FOLDER / f"{name}.json").write_text(json.dumps(result, indent=2) + "\n", "utf-8")
