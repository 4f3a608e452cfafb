"""The errors that eargrep raises. Each message names the cause, ready to show to a user."""


class EargrepError(Exception):
    """The base of every error that eargrep raises on purpose."""


class InputError(EargrepError):
    """A path, option or text file from the user can't be used."""


class QueryError(InputError):
    """A query has a mistake, at `position` in its text."""

    def __init__(self, problem: str, query: str, position: int) -> None:
        super().__init__(problem, query, position)
        self.problem, self.query, self.position = problem, query, position

    def __str__(self) -> str:
        return f"{self.problem}\n  {self.query}\n  {' ' * self.position}^"


class AudioError(EargrepError):
    """A file holds no audio that can be decoded."""


class ModelError(EargrepError):
    """A model can't be fetched, converted or run."""


class LibraryError(EargrepError):
    """The library can't be opened or written."""


class BusyError(LibraryError):
    """Another process is indexing the library, for longer than the caller would wait."""


def cause_of(error: BaseException) -> str:
    """The message, without the number and the path that the system's errors add."""
    return str(getattr(error, "strerror", None) or error)


def cannot_read(error: OSError) -> str:
    return f"it can't be read ({error.strerror})"
