"""The tree of linkstone's errors. The engine raises these too."""


class LinkstoneError(Exception):
    """The base of the errors that linkstone raises on purpose."""

    __module__ = "linkstone"


class InputError(LinkstoneError, ValueError):
    """An argument, a setting or a file's content is not allowed. It is a `ValueError`."""

    __module__ = "linkstone"


class InputTypeError(LinkstoneError, TypeError):
    """An argument has the wrong type. It is a `TypeError`."""

    __module__ = "linkstone"


class InvalidMoveError(InputError):
    """The rules refuse a move. It is a `ValueError`."""

    __module__ = "linkstone"


class ColumnFullError(InvalidMoveError):
    """The column has no room."""

    __module__ = "linkstone"


class GameOverError(InvalidMoveError):
    """The game has already ended."""

    __module__ = "linkstone"


class MissingExtraError(LinkstoneError, ModuleNotFoundError):
    """A feature needs a package that is not installed."""
