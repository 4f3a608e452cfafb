from pathlib import Path

import pytest

from eargrep.errors import InputError
from eargrep.text.catalogue import CatalogueRow, match_files, read_catalogue

FOLDER = Path("/sfx").absolute()


def indexed(name):
    return str(FOLDER / name)


def match(files, names):
    result = match_files([CatalogueRow(file, "x", "", "") for file in files], FOLDER, map(indexed, names))
    owners = {
        row.file: Path(path).relative_to(FOLDER).as_posix() for path, rows in result.matched.items() for row in rows
    }
    return owners, result.ambiguous, result.unmatched


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("location,description,category\n1.wav,Engine.,Cars", ("1.wav", "Engine.", "Cars", "")),
        ("file_name,keywords\na.wav,rain;roof\nTotal,", ("a.wav", "rain;roof", "", "")),
        ("label,onomatopoeia\nFrog,ribbit", ("", "", "Frog", "ribbit")),
        ("file,onomatopoeia\na.wav,wuff", ("a.wav", "", "", "wuff")),
        ("name,location,notes\ntake1,Paris,Bells", ("take1", "Bells", "", "")),
        ("file,name,tags\n1.wav,Old door,wood", ("1.wav", "Old door. wood", "", "")),
        (
            "Filename\tPathname\tDescription\tCategory\tSubCategory\tLocation\na.wav\tD:\\fx\\\tSlam\tDOORS\tWOOD\tOslo",
            ("D:\\fx/a.wav", "Slam. WOOD", "DOORS", ""),
        ),
        ("Filename,FilePath,Title,Notes\na,/fx/a.wav,Slam,Slam", ("/fx/a.wav", "Slam", "", "")),
        (
            'SOUND REPORT\rProject:,"Film"\r\rFile Name,Take,Notes\r"a.wav",1,Cloth',
            ("a.wav", "Cloth", "", ""),
        ),
    ],
)
def test_read_catalogue(tmp_path, text, expected):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_catalogue(tmp_path / "a.csv") == [CatalogueRow(*expected)]


def test_a_table_that_describes_nothing_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("file,seconds\na.wav,3")
    with pytest.raises(InputError, match=r"line 1: no description column.*category"):
        read_catalogue(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "file",
    [
        indexed("in/doors/Café.wav"),
        "in/doors/Café.wav",
        "../sfx/in/./doors/Café.wav",
        "doors/Café.wav",
        "Café.wav",
        "D:\\Old\\Doors\\Café.wav",
        "CAFE\u0301.WAV",
        "Café.flac",
        "café",
    ],
)
def test_ways_to_name_a_file(file):
    assert match([file], ["in/doors/Café.wav", "other.wav"]) == ({file: "in/doors/Café.wav"}, [], [])


def test_the_most_specific_match_wins():
    names = ["a.wav", "x/a.wav", "x/a.mp3", "y/b.wav", "y/B.wav", "take.1.wav", "take.2.wav"]
    expected = {name: name for name in names} | {"b.wav": "y/b.wav", "take.2": "take.2.wav"}
    assert match(expected, names) == (expected, [], [])


def test_doubtful_names_are_reported():
    files = ["a.wav", "z/a.wav", "gone.wav", ""]
    assert match(files, ["x/a.wav", "y/a.wav"]) == ({}, ["a.wav"], ["z/a.wav", "gone.wav"])


def test_rows_about_other_files_of_the_same_name_give_way():
    files = ["E:/day1/a.wav", "E:/day2/a.wav"]
    assert match(files, ["day1/a.wav"]) == ({files[0]: "day1/a.wav"}, [], [files[1]])
    assert match(files, ["day3/a.wav"]) == ({}, files, [])


def test_many_files_of_one_name():
    names = [f"cards/{number}/ZOOM0001.WAV" for number in range(3000)]
    files = [f"E:\\{number}\\zoom0001.wav" for number in range(3000)]
    assert match(files, names) == (dict(zip(files, names, strict=True)), [], [])
