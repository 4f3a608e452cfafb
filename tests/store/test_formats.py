import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import THUNDER, names

import eargrep
from eargrep.store.database import FORMAT_VERSION


def schema(library):
    with closing(sqlite3.connect(library.folder / "library.sqlite")) as connection:
        return {
            name: connection.execute(f"PRAGMA table_info('{name}')").fetchall()
            for (name,) in connection.execute("SELECT name FROM sqlite_master")
        }


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_library_of_each_released_format_opens_whole(folder, library, version):
    shutil.unpack_archive(Path(__file__).parent / f"formats/{version}.zip", folder)
    with eargrep.Library(folder) as old:
        assert schema(old) == schema(library), "the tables have changed: that needs a new format and a migration"
        for query, name in {
            "sound:dog": "ZOOM0042.WAV",
            "rex gate": "ZOOM0042.WAV",
            'said:"please hold"': "memo_004.m4a",
            'said:"feed me"': "take_07.flac",
            "event:rex": "ZOOM0042.WAV",
        }.items():
            assert names(old.search(query))[:1] == [name]
        assert old.index(THUNDER, speech="never").indexed == 1
