"""Unpacks archives that strangers made. Nothing lands outside the folder, and nothing grows past its cap."""

import bz2
import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

from config.errors import CrashbotError

_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_BROKEN = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_CHUNK = 1 << 20
_MAX_HEADERS = 16 * _CHUNK


class DownloadError(CrashbotError):
    """A download or an archive that was refused or is broken."""


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(262)
    return start.startswith((b"PK\x03\x04", *_COMPRESSIONS)) or start[257:] == b"ustar"


def unpack(archive: Path, to: Path, *, max_bytes: int, max_files: int, allow_links: bool = False) -> None:
    """Takes zip, tar, and gzip, bzip2 or xz around a tar or one file. `allow_links` admits those that stay inside."""
    to.mkdir(parents=True, exist_ok=True)
    folder = _Folder(to.resolve(), max_bytes, max_files, allow_links)
    try:
        with archive.open("rb") as file:
            start = file.read(6)
        if start.startswith(b"PK"):
            _unzip(archive, folder)
        else:
            opener = next((opener for magic, opener in _COMPRESSIONS.items() if start.startswith(magic)), None)
            with opener(archive) if opener else archive.open("rb") as stream:
                is_tar = stream.read(262)[257:] == b"ustar"
                stream.seek(0)
                if is_tar:
                    _untar(stream, folder)
                elif opener:
                    folder.write(archive.stem, stream, 0)
                else:
                    raise DownloadError("not a zip, tar, gzip, bzip2 or xz file")
        folder.make_links()
    except DownloadError as error:
        raise DownloadError(f"{archive.name}: {error}") from None
    except _BROKEN as error:
        raise DownloadError(f"{archive.name}: can't be unpacked: {error}") from None


def size_in_words(count: int) -> str:
    return f"{count >> 20} MB" if count >= 1 << 20 else f"{count} bytes"


@dataclass
class _Folder:
    root: Path
    max_bytes: int
    max_files: int
    allow_links: bool
    written: int = 0
    entries: int = 0
    links: dict[Path, str] = field(default_factory=dict)

    def place(self, name: str) -> Path:
        self.entries += 1
        if self.entries > self.max_files:
            raise DownloadError(f"holds more than {self.max_files} files")
        path = self.inside(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def inside(self, name: str) -> Path:
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or len(path.parts) > 64:
            raise DownloadError(f"the path `{name[:200]}` leaves the folder or is too deep")
        return self.root / path

    def write(self, name: str, source: IO[bytes], mode: int) -> None:
        path = self.place(name)
        with path.open("wb") as file:
            while chunk := source.read(_CHUNK):
                self.written += len(chunk)
                if self.written > self.max_bytes:
                    raise DownloadError(f"unpacks to more than {size_in_words(self.max_bytes)}")
                file.write(chunk)
        path.chmod(0o755 if mode & 0o111 else 0o644)

    def link(self, name: str, target: str, *, hard: bool = False) -> None:
        if not self.allow_links:
            raise DownloadError(f"`{name[:200]}` is a link")
        if hard:
            self.place(name).hardlink_to(self.inside(target))
        else:
            self.links[self.place(name)] = target

    def make_links(self) -> None:
        """Last, so that no file is written through one, and checked together, since one may lead through another."""
        # `place` has made each link's folders, so a link can't take a folder's place and hold another link.
        for path, target in self.links.items():
            path.symlink_to(target)
        for path, target in self.links.items():
            if target.startswith("/") or not path.resolve().is_relative_to(self.root):
                for made in self.links:
                    made.unlink()
                raise DownloadError(f"the link `{path.relative_to(self.root)}` leaves the folder")


def _unzip(archive: Path, folder: _Folder) -> None:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            mode = member.external_attr >> 16
            # `zipfile` expands bzip2 and LZMA members without any bound.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                raise DownloadError(f"`{member.filename[:200]}` is encrypted, or not compressed with deflate")
            with members.open(member) as source:
                if member.is_dir():
                    folder.place(member.filename).mkdir(exist_ok=True)
                elif stat.S_ISLNK(mode):
                    folder.link(member.filename, source.read(4096).decode())
                else:
                    folder.write(member.filename, source, mode)


class _Metered:
    """`tarfile` reads a long name or a pax header whole, whatever size it claims."""

    def __init__(self, stream: IO[bytes], folder: _Folder) -> None:
        self._stream, self._folder, self._count = stream, folder, 0

    def read(self, size: int) -> bytes:
        self._count += size
        if self._count > self._folder.written + self._folder.entries * 4096 + _MAX_HEADERS:
            raise DownloadError(f"its headers take more than {size_in_words(_MAX_HEADERS)}")
        return self._stream.read(size)


def _untar(stream: IO[bytes], folder: _Folder) -> None:
    with tarfile.open(fileobj=_Metered(stream, folder), mode="r|") as members:  # type: ignore[call-overload]
        for member in members:
            if member.isdir():
                folder.place(member.name).mkdir(exist_ok=True)
            elif member.issym() or member.islnk():
                folder.link(member.name, member.linkname, hard=member.islnk())
            elif member.isfile():
                folder.write(member.name, members.extractfile(member), member.mode)
            else:
                raise DownloadError(f"`{member.name[:200]}` is a device or a pipe")
