"""The errors that users are meant to see. Each message names the cause and the fix."""


class DiluteError(Exception):
    """Anything that dilute refuses or cannot do."""

    exit_status = 1


class InputError(DiluteError, ValueError):
    """A bad file or option."""

    exit_status = 2


class CheckError(DiluteError):
    """A release failed its check, so it was not written."""


class RequirementError(DiluteError):
    """No release that meets the requirements was found. `proved` says that none exists."""

    def __init__(self, message: str, proved: bool = False) -> None:
        super().__init__(message)
        self.proved = proved
