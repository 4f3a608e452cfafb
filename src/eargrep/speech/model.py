"""Which Whisper is used, and where its converted files lie."""

import json
from dataclasses import dataclass
from pathlib import Path

from eargrep.models import hub

DEFAULT_SPEECH_MODEL = "openai/whisper-base"
DETECT = "auto"
LANGUAGES = frozenset(
    """af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht hu hy id
    is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd si
    sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Shape:
    """What the code needs to know about a converted model."""

    width: int
    bands: int
    layers: int
    """Of the decoder, as are `heads`."""
    heads: int
    shares: list[float]
    """The share of the frames that each stage of the encoder works on."""
    alignment_heads: list[list[int]]
    """(layer, head) of those whose attention follows the words through time."""
    suppressed: list[int]
    languages: dict[str, int]
    """The token of each language's code. Empty in a model that knows only English."""

    @classmethod
    def of(cls, folder: Path) -> "Shape":
        return cls(**json.loads((folder / "shape.json").read_bytes()))


def language_code(written: str) -> str:
    """`pt` for `pt-BR` or `PT_br`."""
    return written.strip().lower().replace("_", "-").partition("-")[0]


def prepare(model: str) -> Path:
    """Download and convert a model if that hasn't been done, and give its folder."""

    def convert(folder: Path) -> None:
        from eargrep.speech import conversion

        conversion.convert(model, folder)

    return hub.converted(model, "speech2", convert)
