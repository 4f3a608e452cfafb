"""Fetches model files once, and caches what is converted from them."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from eargrep.errors import ModelError


def cache_folder() -> Path:
    return Path(os.environ.get("EARGREP_CACHE") or platformdirs.user_cache_dir("eargrep"))


def canonical(model: str) -> str:
    """A model's name as a library records it: a hub id, or a folder's absolute path."""
    folder = os.path.expanduser(model)
    return os.path.abspath(folder) if os.path.isdir(folder) else model


def fetch(model: str, filename: str) -> Path:
    """A file of a hub model or of a model folder. The network is used only if it isn't cached."""
    if os.path.isdir(model):
        if not (path := Path(model, filename)).is_file():
            raise ModelError(f"the model folder {model} has no {filename}")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, filename)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, filename))
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ModelError(f"can't download {filename} of the model {model}: {cause}") from error


def converted(model: str, recipe: str, convert: Callable[[Path], None]) -> Path:
    """The folder that `convert` fills for this model, made on first use. Change `recipe` to redo it."""
    identity = model
    if os.path.isdir(model):
        identity += str(sorted((entry.name, entry.stat().st_mtime_ns) for entry in os.scandir(model)))
    name = re.sub(r"[^\w.-]+", "-", Path(model).name)
    folder = cache_folder() / f"{name}-{recipe}-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:8]}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
        try:
            convert(scratch)
            scratch.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process got there first.
                raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return folder
