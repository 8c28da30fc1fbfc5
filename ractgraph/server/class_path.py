"""The jars that Java runs. Two of them come signed, and run as copies without the signature.

Java would spend a second of every start on those signatures, and would leave their classes out of
the archive. They add nothing: each jar has been checked against its SHA-256 sum.
"""

from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock

from ractgraph.server.jars import library, listed_jars
from ractgraph.settings import Settings

_SIGNED_GROUP = "org.eclipse.collections"
# The manifest goes too: it holds a digest of every class.
_SIGNATURE_SUFFIXES = (".SF", ".RSA", "MANIFEST.MF")


def class_path(settings: Settings) -> list[Path]:
    """Fetches what is missing. The order is fixed, since the archive depends on it."""
    folder = library(settings)
    with FileLock(folder / "fetch.lock"):
        jars = [
            unsigned(folder / jar.filename) if jar.group == _SIGNED_GROUP else folder / jar.filename
            for jar in listed_jars()
        ]
    # Java looks for each class in jar after jar, and finds most of them in the large ones.
    return sorted(jars, key=lambda jar: -jar.stat().st_size)


def unsigned(jar: Path) -> Path:
    """A copy is named after its own sum, so a damaged one is noticed and made again."""
    folder = jar.parent / "unsigned" / jar.stem
    for copy in folder.glob("*.jar"):
        if copy.stem == sha256(copy.read_bytes()).hexdigest():
            return copy
        copy.unlink()
    content = BytesIO()
    with ZipFile(jar) as signed, ZipFile(content, "w") as plain:
        for name in signed.namelist():
            if not name.endswith(_SIGNATURE_SUFFIXES):
                plain.writestr(name, signed.read(name))
    folder.mkdir(parents=True, exist_ok=True)
    copy = folder / f"{sha256(content.getvalue()).hexdigest()}.jar"
    copy.write_bytes(content.getvalue())
    return copy
