import io
import tarfile
import zipfile


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """`files` maps names to bytes, or to a pair of bytes and a mode."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            data, mode = content if isinstance(content, tuple) else (content, 0o100644)
            member = zipfile.ZipInfo(name)
            member.external_attr = mode << 16
            archive.writestr(member, data, compression)
    return buffer.getvalue()


def tarred(*members):
    """Each member is a name, its bytes, and further fields of its header."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for name, data, fields in members:
            member = tarfile.TarInfo(name)
            for field, value in {"size": len(data), **fields}.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def link(name, target, kind=tarfile.SYMTYPE):
    return name, b"", {"type": kind, "linkname": target}
