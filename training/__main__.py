"""Rebuilds the shipped head, phrase vectors and speech gate from the training data: `python -m training --data DIR`."""

import argparse
import tempfile
from pathlib import Path

from eargrep.models.reduction import WEIGHTS
from eargrep.speech import gate

from . import head, phrases, reduce, speech_gate, text_space
from .clips import debian_clips, shared_clips
from .examples import clip_recipes, hear_all, synthetic_recipes


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, required=True, help="the folder that holds training/")
    arguments.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "eargrep-training"))
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument(
        "--reduction",
        action="store_true",
        help="also refit what libraries store, which means a new trunk version and analysing all audio again",
    )
    options = arguments.parse_args()

    shared = shared_clips(options.data)
    recipes = [*clip_recipes(shared, shared), *clip_recipes(debian_clips(options.cache), shared), *synthetic_recipes()]
    examples = hear_all(recipes, options.cache, options.seed)
    if options.reduction:
        reduce.fit(examples, WEIGHTS / "reduction.npz", options.seed)
    phrases.build()
    text_space.build()
    head.fit(head.Table.of(examples), WEIGHTS / "head.npz", options.seed)
    speech_gate.fit(examples, gate.WEIGHTS, options.seed)


if __name__ == "__main__":
    main()
