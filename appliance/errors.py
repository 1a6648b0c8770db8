"""The root of every fault that a person can put right."""


class ApplianceError(Exception):
    """Its message is one line: the cause, then the remedy. It is shown with no traceback."""


class NotFoundError(ApplianceError):
    """The thing asked for does not exist, or is not the caller's to see."""


class ForbiddenError(ApplianceError):
    """The caller is known, and may not do this."""


class ConflictError(ApplianceError):
    """Something else changed the same record first."""


class UnavailableError(ApplianceError):
    """A passing fault on the server's side; the same request may work later."""
