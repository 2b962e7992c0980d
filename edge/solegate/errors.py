"""The errors that are meant for people."""


class SolegateError(Exception):
    """Something that the user can put right. Its message is one line, with the cause and the cure."""


class PoorCapture(SolegateError):
    """A readable recording or scan that holds no usable foot. `reason` is the word that a verdict carries."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])
