"""What a sandbox looks like from inside, alike in both back ends."""

import os
import platform
import shutil
import ssl
from collections.abc import Mapping
from pathlib import Path

from bot.sandbox.interface import INPUT, SYSTEM_PATH, WORK, Mount, SandboxSpec, sandbox_user
from config.errors import InputError

TEMPORARY_FOLDERS = (WORK, "/tmp", "/dev/shm")
_SYSTEM_ROOTS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/os-release")
_CERTIFICATES = "/etc/crashbot-ca.crt"
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")

# Reporters type for bash; a slim image may have only sh.
LAUNCH = (
    f"ulimit -c 0; cp -R {INPUT}/files/. {WORK} || exit 125; cd {WORK}; "
    f'"$(command -v bash || command -v sh)" {INPUT}/script'
)


def host_system() -> tuple[list[Mount], dict[str, str]]:
    """The host's programs and libraries as read-only mounts and as links: the base system when no image is named."""
    links = {root: str(Path(root).readlink()) for root in _SYSTEM_ROOTS if Path(root).is_symlink()}
    paths = [path for path in (*_SYSTEM_ROOTS, *_SYSTEM_FILES) if path not in links and Path(path).exists()]
    return [Mount(Path(path).resolve(), path) for path in paths], links


def host_identity() -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    return "-".join(["host", release.get("ID", "linux"), release.get("VERSION_ID", ""), *platform.libc_ver()])


def furnish(setting: SandboxSpec, scratch: Path) -> tuple[list[Mount], dict[str, str]]:
    """All mounts and variables of a sandbox. None of the host's own variables gets in but its proxy, for builds."""
    user, group = sandbox_user()
    _write(scratch / "passwd", f"nobody:x:{user}:{group}::/tmp:/bin/sh\n".encode())
    _write(scratch / "group", f"nobody:x:{group}:\n".encode())
    _write(scratch / "input/hosts", b"127.0.0.1 localhost sandbox\n::1 localhost\n")
    mounts = [Mount(scratch / "input", INPUT), *(Mount(scratch / name, f"/etc/{name}") for name in ("passwd", "group"))]
    env = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "USER": "nobody", "LANG": "C.UTF-8", "TERM": "dumb"}
    if setting.guards.network:
        _write(scratch / "ca.crt", _trusted_certificates())
        mounts.append(Mount(scratch / "ca.crt", _CERTIFICATES))
        env |= dict.fromkeys(_CERTIFICATE_VARIABLES, _CERTIFICATES)
        env |= {name: os.environ[name] for name in _PROXY_VARIABLES if name in os.environ}
    return [*mounts, *setting.mounts], env | dict(setting.env)


def stage(scratch: Path, script: str, files: Mapping[str, bytes]) -> None:
    """Put the next command and its files where LAUNCH finds them."""
    folder = scratch / "input/files"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    folder.chmod(0o755)
    # The last line keeps the shell from replacing itself with the command, so that it can report a signal.
    _write(scratch / "input/script", f"{script}\n\nexit $?\n".encode(errors="replace"))
    for name, data in files.items():
        try:
            if not (folder / name).resolve().is_relative_to(folder.resolve()):
                raise ValueError("it leads out of the repro's folder")
            _write(folder / name, data, 0o755)
        except (FileExistsError, IsADirectoryError, NotADirectoryError, ValueError) as error:
            raise InputError(
                f"the repro can't have a file named {name!r}: {getattr(error, 'strerror', error)}"
            ) from None


def _write(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Readable by the sandbox's user whatever our umask."""
    for folder in reversed([parent for parent in path.parents if not parent.is_dir()]):
        folder.mkdir()
        folder.chmod(0o755)
    path.write_bytes(data)
    path.chmod(mode)


def _trusted_certificates() -> bytes:
    import certifi

    return Path(ssl.get_default_verify_paths().cafile or certifi.where()).read_bytes()
