"""Unpacks archives that strangers made. Nothing lands outside the folder, and nothing grows past its cap."""

import bz2
import errno
import gzip
import lzma
import stat
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bot.model.problems import Problem, ProblemKind
from config.errors import CrashbotError

_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_BROKEN = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
    LookupError,
    struct.error,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_CHUNK = 1 << 20
_MAX_HEADERS = 16 * _CHUNK
_MAX_HEADER_BYTES = 4096  # of one member: a path's longest length
_MAX_HEADERS_OF_A_MEMBER = 8
_MAX_DEPTH = 64
_QUOTED_CHARACTERS = 200
_TAR_MAGIC = slice(257, 262)
_EXTENDED_HEADERS = (
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
)


class DownloadError(CrashbotError):
    """A download or an archive that was refused or is broken. Its `problem` tells whether trying again may help."""

    def __init__(
        self, reason: str, kind: ProblemKind = ProblemKind.NO_BUILD, *, url: str = "", status: int | None = None
    ) -> None:
        super().__init__(f"{url}: {reason}" if url else reason)
        self.reason = reason
        self.problem = Problem(kind)
        self.status = status  # the HTTP status that refused it

    @property
    def interrupted(self) -> bool:
        """Tell whether the transfer failed or timed out."""
        return self.status is None and self.problem.kind is ProblemKind.NETWORK


def is_archive(path: Path) -> bool:
    """Tell by its first bytes whether `unpack` takes a file."""
    with path.open("rb") as file:
        start = file.read(_TAR_MAGIC.stop)
    return start.startswith((b"PK\x03\x04", *_COMPRESSIONS)) or start[_TAR_MAGIC] == b"ustar"


def unpack(archive: Path, to: Path, *, max_bytes: int, max_files: int, allow_links: bool = False) -> None:
    """Unpack a zip, a tar, or gzip, bzip2 or xz around a tar or one file.

    `allow_links` admits the links that stay inside.
    """
    to.mkdir(parents=True, exist_ok=True)
    folder = _Folder(to.resolve(), max_bytes, max_files, allow_links)
    try:
        _unpack_into(archive, folder)
        folder.make_links()
    except DownloadError as error:
        raise DownloadError(f"{archive.name}: {error}") from None
    except _BROKEN as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise DownloadError(f"{archive.name}: the disk is full", ProblemKind.DISK_FULL) from None
        # An OSError's own text names the host's folders.
        cause = getattr(error, "strerror", None) or str(error).replace(str(folder.root), "")
        raise DownloadError(f"{archive.name}: can't be unpacked: {cause[:_QUOTED_CHARACTERS]}") from None


def size_in_words(count: int) -> str:
    """Word a number of bytes."""
    if count >= 1 << 20:
        return f"{count >> 20} MB"
    return f"{count} bytes"


def _quoted(name: str) -> str:
    return f"`{name[:_QUOTED_CHARACTERS]}`"


@dataclass
class _Folder:
    """The folder that is being filled, with what it has taken so far."""

    root: Path
    max_bytes: int
    max_files: int
    allow_links: bool
    written: int = 0
    entries: int = 0
    links: dict[Path, str] = field(default_factory=dict)

    def place(self, name: str) -> Path:
        """Count a member, make its folders, and return its path."""
        self.entries += 1
        if self.entries > self.max_files:
            raise DownloadError(f"holds more than {self.max_files} files")
        path = self.inside(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def inside(self, name: str) -> Path:
        """Return the path of a member, which must lie in the folder."""
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or len(path.parts) > _MAX_DEPTH:
            raise DownloadError(f"the path {_quoted(name)} leaves the folder or is too deep")
        return self.root / path

    def write(self, name: str, source: IO[bytes], mode: int) -> None:
        """Write a file, keeping of its mode only whether it is executable."""
        path = self.place(name)
        with path.open("wb") as file:
            while chunk := source.read(_CHUNK):
                self.written += len(chunk)
                if self.written > self.max_bytes:
                    raise DownloadError(f"unpacks to more than {size_in_words(self.max_bytes)}")
                file.write(chunk)
        path.chmod(0o755 if mode & 0o111 else 0o644)

    def link(self, name: str, target: str, *, hard: bool = False) -> None:
        """Make a hard link now, or note a symbolic one for `make_links`."""
        if not self.allow_links:
            raise DownloadError(f"{_quoted(name)} is a link")
        if hard:
            self.place(name).hardlink_to(self.inside(target))
        else:
            self.links[self.place(name)] = target

    def make_links(self) -> None:
        """Make the symbolic links: last, so that no file is written through one.

        They are checked together, since one may lead through another.
        """
        # `place` has made each link's folders, so a link can't take a folder's place and hold another link.
        for path, target in self.links.items():
            path.symlink_to(target)
        for path, target in self.links.items():
            if target.startswith("/") or not _stays_inside(path, self.root):
                for made in self.links:
                    made.unlink()
                raise DownloadError(f"the link `{path.relative_to(self.root)}` leaves the folder")


def _stays_inside(link: Path, root: Path) -> bool:
    # The kernel gives up on a loop or a long chain of links at once, where `resolve` would follow each to its end.
    try:
        link.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            return False
    return link.resolve().is_relative_to(root)


def _unpack_into(archive: Path, folder: _Folder) -> None:
    with archive.open("rb") as file:
        start = file.read(_TAR_MAGIC.stop)
        if start.startswith(b"PK"):
            return _unzip(archive, folder)
        if start[_TAR_MAGIC] == b"ustar":
            file.seek(0)
            return _untar(file, folder)
    for magic, opener in _COMPRESSIONS.items():
        if start.startswith(magic):
            with opener(archive) as stream:
                is_tar = stream.read(_TAR_MAGIC.stop)[_TAR_MAGIC] == b"ustar"
                stream.seek(0)
                if is_tar:
                    return _untar(stream, folder)
                return folder.write(archive.stem, stream, 0)
    raise DownloadError("not a zip, tar, gzip, bzip2 or xz file")


def _unzip(archive: Path, folder: _Folder) -> None:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            mode = member.external_attr >> 16
            # `zipfile` expands bzip2 and LZMA members without any bound.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                raise DownloadError(f"{_quoted(member.filename)} is encrypted, or not compressed with deflate")
            with members.open(member) as source:
                if member.is_dir():
                    folder.place(member.filename).mkdir(exist_ok=True)
                elif stat.S_ISLNK(mode):
                    folder.link(member.filename, source.read(_MAX_HEADER_BYTES).decode())
                else:
                    folder.write(member.filename, source, mode)


class _Metered:
    """A stream that refuses to give much more than was written, such as an endless map of a sparse file."""

    def __init__(self, stream: IO[bytes], folder: _Folder) -> None:
        self._stream, self._folder, self._count = stream, folder, 0

    def read(self, size: int) -> bytes:
        """Read the next bytes."""
        self._count += size
        if self._count > self._folder.written + self._folder.entries * _MAX_HEADER_BYTES + _MAX_HEADERS:
            raise DownloadError(f"its headers take more than {size_in_words(_MAX_HEADERS)}")
        return self._stream.read(size)


def _bounded_member_type(folder: _Folder) -> type[tarfile.TarInfo]:
    """Return a member class that refuses long extended headers. `tarfile` parses a pax header in quadratic time."""
    headers_by_member: Counter[int] = Counter()

    class BoundedMember(tarfile.TarInfo):
        def _proc_member(self, archive: tarfile.TarFile) -> Any:  # `tarfile` names this as the hook for subclasses
            headers_by_member[folder.entries] += 1
            if headers_by_member[folder.entries] > _MAX_HEADERS_OF_A_MEMBER:
                raise DownloadError(f"a member has more than {_MAX_HEADERS_OF_A_MEMBER} headers")
            if self.type in _EXTENDED_HEADERS and not 0 <= self.size <= _MAX_HEADER_BYTES:
                raise DownloadError(f"a member's headers take more than {size_in_words(_MAX_HEADER_BYTES)}")
            if len(archive.pax_headers) > _MAX_HEADERS_OF_A_MEMBER:  # each member gets a copy of these
                raise DownloadError(f"has more than {_MAX_HEADERS_OF_A_MEMBER} global headers")
            return super()._proc_member(archive)  # type: ignore[misc]

    return BoundedMember


def _untar(stream: IO[bytes], folder: _Folder) -> None:
    metered = _Metered(stream, folder)
    with tarfile.open(fileobj=metered, mode="r|", tarinfo=_bounded_member_type(folder)) as members:  # type: ignore[call-overload]
        for member in members:
            if member.isdir():
                folder.place(member.name).mkdir(exist_ok=True)
            elif member.issym() or member.islnk():
                folder.link(member.name, member.linkname, hard=member.islnk())
            elif member.isfile():
                folder.write(member.name, members.extractfile(member), member.mode)
            else:
                raise DownloadError(f"{_quoted(member.name)} is a device or a pipe")
