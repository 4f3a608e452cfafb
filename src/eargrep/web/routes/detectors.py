"""Teaching by ear. A mark is an example of a detector, so it is kept with the detector."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from eargrep.errors import InputError
from eargrep.web.desk import AtDesk, Desk
from eargrep.web.shapes import Seconds, Text, all_printable, span_of

router = APIRouter(prefix="/api", tags=["Detectors"])


class Mark(BaseModel):
    file: int
    start: Seconds
    end: Seconds
    right: bool = Field(description="An example if true, a counter-example if false")


class Lesson(BaseModel):
    detector: str = Field(max_length=200)
    marks: list[Mark] = Field(min_length=1, max_length=1000)


class Detector(BaseModel):
    name: Text
    examples: int
    counter_examples: int


class Taught(Detector):
    marks: list[Mark] = Field(description="Those of its examples whose files are in the library")
    notes: list[Text]


@router.get("/detectors")
async def detectors(desk: AtDesk) -> list[Detector]:
    """Every taught detector."""
    return await desk.run("status", lambda: [Detector(**vars(report)) for report in desk.library.detectors.list()])


@router.get("/marks")
async def marks(desk: AtDesk, detector: str) -> Taught:
    """What a detector was taught from."""
    return await desk.run("status", lambda: _taught(desk, detector))


@router.post("/marks")
async def teach(desk: AtDesk, lesson: Lesson) -> Taught:
    """Add marks to a detector, which may be new, and retrain it. A mark replaces its opposite."""

    def work() -> Taught:
        examples: dict[bool, list[str]] = {True: [], False: []}
        for mark in lesson.marks:
            span = span_of(mark.start, mark.end)
            path = desk.library.media.readable_path(mark.file)
            examples[mark.right].append(f"{path}@{span.start:.6f}-{span.end:.6f}")
        report = desk.library.teach(lesson.detector, examples[True], examples[False])
        return _taught(desk, report.name).model_copy(update={"notes": all_printable(report.notes)})

    return await desk.run("teach", work)


def _taught(desk: Desk, name: str) -> Taught:
    for report in desk.library.detectors.list():
        if report.name.casefold() == name.casefold():
            saved = [
                Mark(file=file, start=example.start, end=example.end, right=example.positive)
                for example in desk.library.detectors.examples(report.name)
                if (file := desk.library.media.find(example.path))
            ]
            return Taught(**vars(report), marks=saved)
    raise InputError(f"there is no detector {name!r}")
