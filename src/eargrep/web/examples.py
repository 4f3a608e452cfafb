"""What `like:` may mean in a query from the page: an indexed file or an upload, and nothing else on the disk."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from eargrep.errors import InputError
from eargrep.examples import Example, parse_span
from eargrep.export.text import legal_name
from eargrep.library import Library
from eargrep.paths import absolute

KEPT_UPLOADS = 10


class Examples:
    def __init__(self, library: Library, folder: Path) -> None:
        self._library, self._folder = library, folder
        self._uploads: dict[str, Path] = {}

    def resolve(self, written: str) -> Example:
        """`#12` is a file by its id, `#u…` an upload, and anything else an indexed path. Each may have a span."""
        if path := self._known(written):
            return Example(path)
        name, _, times = written.rpartition("@")
        if not (path := self._known(name)):
            if written.startswith("#u"):
                raise InputError("that upload is no longer kept: drop or record it again")
            raise InputError("like: takes a file of the library here. To search by any other, drop it on the page")
        return Example(path, parse_span(times))

    def new_upload(self, name: str) -> tuple[str, Path]:
        """An id, and where to write the file."""
        upload = "#u" + secrets.token_hex(8)
        stem, suffix = os.path.splitext(name)
        folder = self._folder / upload[1:]
        folder.mkdir()
        return upload, folder / legal_name(legal_name(stem) + suffix[:8], 200)

    def keep(self, upload: str, path: Path) -> None:
        self._uploads[upload] = path
        while len(self._uploads) > KEPT_UPLOADS:
            self.discard(self._uploads.pop(next(iter(self._uploads))))

    def discard(self, path: Path) -> None:
        shutil.rmtree(path.parent, ignore_errors=True)

    def without_folder(self, message: str) -> str:
        """A message with uploads called by their names alone."""
        return re.sub(re.escape(str(self._folder)) + r".u[0-9a-f]{16}.", "", message)

    def _known(self, name: str) -> str | None:
        if name in self._uploads:
            return str(self._uploads[name])
        if re.fullmatch(r"#[0-9]{1,18}", name):
            return self._library.media.path(int(name[1:]))
        with suppress(UnicodeError):
            if name and self._library.media.find(path := absolute(name)):
                return path
        return None
