"""The exceptions that reach users."""


class KachakaSimError(Exception):
    """The base of every error that the simulator raises on purpose."""


class InputError(KachakaSimError):
    """A file, option or value cannot be used. The message is one line and says what to change."""
