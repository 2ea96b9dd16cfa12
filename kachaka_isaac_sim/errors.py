"""The exceptions that reach users."""


class KachakaSimError(Exception):
    """The base of every error that the simulator raises on purpose."""


class UnavailableError(KachakaSimError):
    """An optional part is off or missing. The message says how to get it."""


class InputError(KachakaSimError):
    """A file, option or value cannot be used. The message is one line and says what to change."""


class TooLargeError(InputError):
    """An input is over a stated limit."""
