"""What a sandbox looks like from inside, alike in both back ends."""

import os
import platform
import shutil
import ssl
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.host.programs import conda_program
from bot.host.scratch import scratch_folder
from bot.sandbox.interface import INPUT, SYSTEM_PATH, WORK, Mount, SandboxSpec, sandbox_user
from bot.sandbox.network import loopback_addresses, relay, relay_command
from config.errors import InputError

TEMPORARY_FOLDERS = (WORK, "/tmp", "/dev/shm")
_SYSTEM_ROOTS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/os-release")
_CERTIFICATES = "/etc/crashbot-ca.crt"
_CERTIFICATE_VARIABLES = (
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
)
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
_NO_PROXY_VARIABLES = ("no_proxy", "NO_PROXY")
_SOCAT_PREFIX = "/opt/crashbot-relay"
_BASE_VARIABLES = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "USER": "nobody", "LANG": "C.UTF-8", "TERM": "dumb"}

# Reporters type for bash; a slim image may have only sh.
LAUNCH = (
    f"ulimit -c 0; . {INPUT}/relays; cp -R {INPUT}/files/. {WORK} || exit 125; cd {WORK}; "
    f'"$(command -v bash || command -v sh)" {INPUT}/script'
)


@dataclass(frozen=True)
class Interior:
    """All mounts and variables of one sandbox, and the folder of the host that holds its own files."""

    folder: Path
    mounts: list[Mount]
    env: dict[str, str]

    def add_file(self, target: str, text: str) -> None:
        """Let commands see a file with this text at the path `target`."""
        source = self.folder / Path(target).name
        _write(source, text.encode())
        self.mounts.append(Mount(source, target))

    def stage(self, script: str, files: Mapping[str, bytes]) -> None:
        """Put the next command and its files where LAUNCH finds them."""
        folder = self.folder / "input/files"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        folder.chmod(0o755)
        # The last line keeps the shell from replacing itself with the command, so that it can report a signal.
        _write(self.folder / "input/script", f"{script}\n\nexit $?\n".encode(errors="replace"))
        for name, data in files.items():
            try:
                if not (folder / name).resolve().is_relative_to(folder.resolve()):
                    raise ValueError("it leads out of the repro's folder")
                _write(folder / name, data, 0o755)
            except (FileExistsError, IsADirectoryError, NotADirectoryError, ValueError) as error:
                reason = getattr(error, "strerror", error)
                raise InputError(f"the repro can't have a file named {name!r}: {reason}") from None


@contextmanager
def prepare_interior(spec: SandboxSpec, cache: Path, *, own_network: bool) -> Iterator[Interior]:
    """Prepare a sandbox's files. None of the host's own variables gets in but its proxy, for builds."""
    with scratch_folder(cache) as folder, ExitStack() as relays:
        user, group = sandbox_user()
        interior = Interior(folder, [Mount(folder / "input", INPUT)], dict(_BASE_VARIABLES))
        interior.add_file("/etc/passwd", f"nobody:x:{user}:{group}::/tmp:/bin/sh\n")
        interior.add_file("/etc/group", f"nobody:x:{group}:\n")
        _write(folder / "input/relays", b"")
        if spec.guards.network:
            _add_network_settings(interior)
            if own_network and sys.platform == "linux":
                _start_relays(interior, spec, relays)
        interior.mounts.extend(spec.mounts)
        interior.env.update(spec.env)
        yield interior


def host_system() -> tuple[list[Mount], dict[str, str]]:
    """Return the host's programs and libraries, as mounts and as links: the base system when no image is named."""
    mounts, links = [], {}
    for path in map(Path, (*_SYSTEM_ROOTS, *_SYSTEM_FILES)):
        if str(path) in _SYSTEM_ROOTS and path.is_symlink():
            links[str(path)] = str(path.readlink())
        elif path.exists():
            mounts.append(Mount(path.resolve(), str(path)))
    return mounts, links


def host_identity() -> str:
    """Name the host's distribution and C library."""
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    return "-".join(["host", release.get("ID", "linux"), release.get("VERSION_ID", ""), *platform.libc_ver()])


def _add_network_settings(interior: Interior) -> None:
    import certifi

    bundle = Path(ssl.get_default_verify_paths().cafile or certifi.where())
    interior.add_file(_CERTIFICATES, bundle.read_text("utf-8", "replace"))
    interior.env.update(dict.fromkeys(_CERTIFICATE_VARIABLES, _CERTIFICATES))
    for name in (*_PROXY_VARIABLES, *_NO_PROXY_VARIABLES):
        if name in os.environ:
            interior.env[name] = os.environ[name]


def _start_relays(interior: Interior, spec: SandboxSpec, relays: ExitStack) -> None:
    """Let the sandbox reach each configured mirror and proxy that listens on the host's loopback."""
    proxies = [os.environ.get(name, "") for name in _PROXY_VARIABLES]
    addresses = loopback_addresses([*proxies, *spec.mirrors])
    if not addresses:
        return
    interior.mounts.append(Mount(conda_program("socat").parents[1], _SOCAT_PREFIX))
    commands = []
    for number, address in enumerate(addresses):
        name = f"relay-{number}"
        relays.enter_context(relay(address, interior.folder / "input" / name))
        commands.append(relay_command(f"{_SOCAT_PREFIX}/bin/socat", address, f"{INPUT}/{name}"))
    _write(interior.folder / "input/relays", "".join(commands).encode())


def _write(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Write a file that the sandbox's user can read whatever our umask."""
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir()
            folder.chmod(0o755)
    path.write_bytes(data)
    path.chmod(mode)
