"""What a run of the indexer is asked to do."""

from dataclasses import dataclass

from eargrep.paths import PathLike


@dataclass(frozen=True)
class Options:
    """None keeps what the library has."""

    speech: str = "auto"
    language: str | None = None
    catalogue: PathLike | None = None
    sound_model: str | None = None
    speech_model: str | None = None
    text_model: str | None = None
    cluster: str | None = None
    wait: float | None = None

    @property
    def only_follow_files(self) -> bool:
        """Whether they ask for nothing to be done to the files that are unchanged."""
        more = (self.catalogue, self.sound_model not in (None, "auto"), self.speech_model, self.text_model)
        return self.speech != "always" and not any(more) and not self.cluster
