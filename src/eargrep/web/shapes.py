"""What several routes take and give."""

import base64
from typing import Annotated, Any

import numpy as np
from fastapi import Depends, Query
from pydantic import BaseModel, BeforeValidator, Field

from eargrep.errors import InputError
from eargrep.export.text import printable
from eargrep.timeline import Segment

MAX_SECONDS = 10_000_000

Text = Annotated[str, BeforeValidator(printable)]
"""A user's text: one line of valid Unicode, whatever bytes a name holds."""
Bytes = Annotated[str, Field(description="Unsigned bytes, in Base64")]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Searched = Annotated[str, Query(description="A query. `like:` takes `#ID`, an upload or an indexed path")]
MinScore = Annotated[float | None, Query(ge=0, le=1, description="0 ranks everything")]


class Problem(BaseModel):
    error: Text
    position: int | None = Field(None, description="Where in the query the mistake is")


def packed(values: np.ndarray) -> str:
    return base64.b64encode(values.tobytes()).decode()


def all_printable(value: Any) -> Any:
    """Nested lists and dicts, with every string made printable."""
    if isinstance(value, dict):
        return {printable(key): all_printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [all_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value


def span_of(start: float, end: float) -> Segment:
    if end <= start:
        raise InputError("a span must end after it starts")
    return Segment(start, end)


async def _span(start: Seconds, end: Seconds) -> Segment:
    return span_of(start, end)


Span = Annotated[Segment, Depends(_span)]
