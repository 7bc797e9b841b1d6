"""Wheels and sdists of made-up Python packages."""

import io
import tarfile
import zipfile

BACK_END = """
import shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    shutil.copy("WHEEL", folder)
    return "WHEEL"
"""


def wheel(name, version, code, needs, script):
    info, data = f"{name}-{version}.dist-info", io.BytesIO()
    files = {
        f"{name}.py": code,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {need}\n" for need in needs),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if script:
        files[f"{name}-{version}.data/scripts/{script}"] = "#!/bin/sh\necho started\n"
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in (files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in files)}).items():
            archive.writestr(path, text)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
    return data.getvalue()


def distribution(name, version, code, needs=(), script=None, *, sdist=False):
    """Return a file's name and bytes. An sdist holds its wheel, and a back end that hands that out."""
    file, data = f"{name}-{version}-py3-none-any.whl", wheel(name, version, code, needs, script)
    if not sdist:
        return file, data
    project = b'[build-system]\nrequires = []\nbuild-backend = "back_end"\nbackend-path = ["."]\n'
    files = {file: data, "back_end.py": BACK_END.replace("WHEEL", file).encode(), "pyproject.toml": project}
    return f"{name}-{version}.tar.gz", tarred({f"{name}/{path}": files[path] for path in files})
