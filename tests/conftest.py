import shutil

import pytest
from hypothesis import settings
from support import SAMPLES

import eargrep

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test touches the user's own library, or depends on which models the hub serves."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARGREP_LIBRARY", str(tmp_path_factory.mktemp("default")))
        patch.setenv("EARGREP_SOUND_MODEL", "builtin")
        yield


@pytest.fixture(scope="session")
def indexed_samples(tmp_path_factory, _isolated):
    """The folder of a library that holds samples/, without transcripts. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("indexed")
    with eargrep.Library(folder) as library:
        library.index(SAMPLES, speech="never")
    return folder


@pytest.fixture
def samples(indexed_samples, tmp_path_factory):
    """A library of samples/ that the test may change."""
    folder = shutil.copytree(indexed_samples, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
    with eargrep.Library(folder) as library:
        yield library


@pytest.fixture
def library(tmp_path_factory):
    with eargrep.Library(tmp_path_factory.mktemp("library")) as library:
        yield library


@pytest.fixture
def folder(tmp_path_factory):
    """An empty folder whose name says nothing, unlike `tmp_path`, which is named after the test."""
    return tmp_path_factory.mktemp("x")
