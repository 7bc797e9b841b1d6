"""Files a real crash of a real package, and shows what the real service makes of it."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from bot.apps.cli.terminal import show
from bot.model.findings import Verdict
from bot.sandbox.choose import choose_sandbox
from config.errors import CrashbotError
from config.loading import CONFIG_PATH
from tests.support.repos import Repo
from tests.support.service import Service, findings_of, main_comment, visible_text

HERE = Path(__file__).parent
MAX_SECONDS = 1800

console = Console(highlight=False, markup=False)


def main() -> int:
    """Run the demo, and return its exit status."""
    console.print("Checking the sandbox. What is missing comes from conda-forge, so the first run takes longer.")
    choose_sandbox()
    console.print("Starting Redis, the receiver, the workers, the scheduler and a stand-in for GitHub.")
    with TemporaryDirectory(prefix="crashbot-", dir="/tmp") as folder, Service(folder, heartbeat_seconds=10) as service:
        git = Repo(Path(folder, "ujson"))
        git.commit("Configure Crashbot", {CONFIG_PATH: (HERE / "crashbot.yml").read_text()})
        repo = service.github.add_repository("demo/ujson", git.path)
        title, _, body = (HERE / "issue.md").read_text().partition("\n\n")

        console.rule("The issue")
        show(f"**{title}**\n\n{body}")
        console.rule("The service")
        with service.deliveries_held(lost=True):
            issue = repo.open_issue(title, body)
        status = service.github.send(service.github.deliveries[-1])
        console.print(f"GitHub  sends a signed webhook; the receiver answers {status}")
        follow(service, issue)

        comment, findings = main_comment(issue), findings_of(issue)
        if comment:
            console.rule("The comment, as it arrived at GitHub")
            show(visible_text(comment))
            console.print(f"\nLabels: {', '.join(issue.labels)}", style="bold")
        if findings and findings.verdict is Verdict.REPRODUCED:
            return 0
        for line in service.log(issue):
            if line["level"] != "info":
                console.print(line["message"], line.get("traceback", ""))
        console.print("The demo did not reproduce the crash.", style="bold red")
        return 1


def follow(service, issue) -> None:
    """Print the worker's steps and its writes to GitHub until no work is left."""
    steps_shown = calls_shown = 0
    deadline = time.monotonic() + MAX_SECONDS
    while time.monotonic() < deadline and all(process.poll() is None for process in service.processes.values()):
        is_done = all(job["kind"] == "preview" or job["number"] != issue.number for job in service.jobs())
        calls = [call for call in service.github.calls if call.verb != "GET" and "/issues/" in call.path]
        steps = [line["message"] for line in service.log(issue) if line["message"].startswith("step: ")]
        for call in calls[calls_shown:]:
            console.print(f"GitHub  gets {call.verb} {call.path.split('/', 3)[3]}")
        for step in steps[steps_shown:]:
            console.print(f"worker  {step.removeprefix('step: ')}", style="dim")
        steps_shown, calls_shown = len(steps), len(calls)
        if is_done:
            return
        time.sleep(0.1)


try:
    sys.exit(main())
except CrashbotError as error:
    sys.exit(f"demo: {error}")
except KeyboardInterrupt:
    sys.exit(130)
