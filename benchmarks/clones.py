"""The histories that pairs are measured on."""

from pathlib import Path

from bot.git.process import environment, run_git
from bot.git.repository import Repository
from bot.host.cache_entries import entry_for


def ending_at(head: str, clone: Path, cache: Path) -> Path:
    """A repository that borrows the clone's objects and ends at `head`, so that newer commits change no figure."""
    source = Repository(clone)
    commit = source.commit(head)
    view = entry_for(cache / "benchmarks", f"{source.path}-{head}")
    run_git(["init", "--quiet", "--bare", "--template=", str(view)], environment({}))
    objects = source.run("rev-parse", "--path-format=absolute", "--git-path", "objects")
    (view / "objects/info/alternates").write_text(f"{objects}\n", encoding="utf-8")
    Repository(view).run("update-ref", "HEAD", commit)
    return view
