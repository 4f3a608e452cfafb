"""Labelled sounds, speech and music from Debian packages, as listed in debian_sounds.tsv."""

import subprocess
import tempfile
from pathlib import Path

TABLE = Path(__file__).with_suffix(".tsv")


def unpack(package: str, cache: Path) -> Path:
    """Return the folder that holds a package's files, downloading it if need be."""
    root = cache.resolve() / package
    if not root.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as work:
            subprocess.run(["apt-get", "download", package], cwd=work, check=True)
            (deb,) = Path(work).glob("*.deb")
            subprocess.run(["dpkg-deb", "-x", deb.name, "files"], cwd=work, check=True)
            Path(work, "files").rename(root)
    return root


def collect(cache: Path) -> list[tuple[Path, str, list[str]]]:
    """Return (audio file, source name, labels with the main one first) for every clip."""
    clips = []
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        package, pattern, most, labels = line.split("\t")
        files = sorted(unpack(package, cache).glob(pattern))
        if not files:
            raise FileNotFoundError(f"nothing in {package} matches {pattern}")
        count = min(int(most), len(files))
        for i in range(count):
            clips.append((files[i * len(files) // count], f"deb-{package}", labels.split("; ")))
    return clips
