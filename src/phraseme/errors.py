"""The errors that users are meant to read."""


class PhrasemeError(Exception):
    """Something that the user can put right. The message gives the place, the cause and the remedy."""

    def __init__(self, message: str, file: object = None, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.file = None if file is None else str(file)
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message


class InputError(PhrasemeError):
    """A file, a table or an option cannot be used as given."""


class ModelError(PhrasemeError):
    """A model cannot be loaded, or does not suit the job."""
