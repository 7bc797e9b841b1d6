"""The network of a build: a namespace with a way out, and relays to the mirrors on the host's loopback."""

import logging
import os
import select
import socket
import socketserver
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from bot.host.programs import tool
from bot.model.problems import UnavailableError
from bot.sandbox.interface import SandboxError
from config.errors import InputError

log = logging.getLogger(__name__)

SLIRP_RESOLVER = "10.0.2.3"
_USUAL_PORTS = {"http": 80, "https": 443}
_CHUNK_BYTES = 1 << 16
_SHUTDOWN_POLL_SECONDS = 0.1
_START_SECONDS = 10

Address = tuple[str, int]


def shares_host_network() -> bool:
    """Tell whether the operator has given builds the host's own network."""
    choice = os.environ.get("CRASHBOT_BUILD_NETWORK") or "own"
    if choice not in ("own", "host"):
        raise InputError(f"CRASHBOT_BUILD_NETWORK is `{choice}`; it must be `own` or `host`")
    return choice == "host"


@contextmanager
def own_namespace() -> Iterator[list[str]]:
    """Make a network namespace with a way out, and yield the command that enters it.

    The command is empty where builds share the host's network, by the operator's choice or for lack of slirp4netns.
    """
    with ExitStack() as stack:
        enter: list[str] = []
        if not shares_host_network():
            try:
                enter = stack.enter_context(slirp_namespace())
            except SandboxError as error:
                log.warning("builds share the host's network: %s", error)
        yield enter


@contextmanager
def slirp_namespace() -> Iterator[list[str]]:
    """Make a network namespace that slirp4netns connects, and yield the command that enters it."""
    try:
        slirp = tool("slirp4netns")
    except UnavailableError as error:
        if error.problem.is_ours:
            raise
        raise SandboxError("slirp4netns is not installed") from None
    unshare, enter = ["unshare", "--net"], ["nsenter", "--net"]
    if os.geteuid() != 0:
        unshare += ["--user", "--map-current-user"]
        enter += ["--user", "--preserve-credentials"]
    # Both helpers end when their input closes, so neither outlasts us.
    with _start_helper([*unshare, "sh", "-c", "echo; exec cat"], b"\n") as holder:
        options = ["--configure", "--mtu=65520", "--disable-host-loopback", "--exit-fd=3", "--ready-fd=4"]
        with_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh"]
        with _start_helper([*with_pipes, str(slirp), *options, str(holder.pid), "tap0"], b"1"):
            yield [*enter, f"--target={holder.pid}"]


@contextmanager
def _start_helper(argv: list[str], ready: bytes) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    try:
        helper = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except FileNotFoundError:
        raise SandboxError(f"`{argv[0]}` is not installed") from None
    with helper:
        try:
            assert helper.stdout
            has_answered = select.select([helper.stdout], [], [], _START_SECONDS)[0]
            if not has_answered or helper.stdout.read(len(ready)) != ready:
                helper.kill()
                raise SandboxError(" ".join(helper.communicate()[1].decode(errors="replace").split()))
            yield helper
        finally:
            helper.kill()


def loopback_addresses(urls: Iterable[str]) -> list[Address]:
    """Return the host and port of each URL that points at this machine's loopback."""
    addresses = set()
    for url in urls:
        with suppress(ValueError):
            parts = urlsplit(url) if "//" in url else urlsplit(f"http://{url}")
            host = parts.hostname or ""
            if host == "localhost" or ip_address(host).is_loopback:
                addresses.add((host, parts.port or _USUAL_PORTS.get(parts.scheme, _USUAL_PORTS["http"])))
    return sorted(addresses)


@contextmanager
def relay(address: Address, path: Path) -> Iterator[None]:
    """Pass each connection to the Unix socket at `path` on to a TCP address, until the block ends."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            """Copy both ways until both sides are done."""
            with suppress(OSError), socket.create_connection(address) as server:
                upload = threading.Thread(target=_copy, args=(self.request, server), daemon=True)
                upload.start()
                _copy(server, self.request)
                upload.join()

    # A socket's path may have only about 100 bytes, which the cache's own path can take.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        listener = socketserver.ThreadingUnixStreamServer(f"/proc/self/fd/{folder}/{path.name}", Handler)
    finally:
        os.close(folder)
    with listener:
        listener.daemon_threads = True
        path.chmod(0o666)
        threading.Thread(target=listener.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown()


def relay_command(socat: str, address: Address, path: str) -> str:
    """Return shell lines for the sandbox, which listen at a loopback address and pass connections to `path`."""
    host, port = address
    listen = f"TCP4-LISTEN:{port},bind={host}"
    if ":" in host:
        listen = f"TCP6-LISTEN:{port},bind=[{host}]"
    return (
        f"({socat} -t 60 '{listen},fork,reuseaddr,backlog=128' UNIX-CONNECT:{path} > /dev/null 2>&1 &)\n"
        f"for _ in $(seq 200); do grep -qs ':{port:04X} 0*:0000 0A' /proc/net/tcp* && break; sleep 0.02; done\n"
    )


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(_CHUNK_BYTES):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
