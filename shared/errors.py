"""The two ways a command ends badly. The command line prints either as one line."""


class BadInputError(Exception):
    """An option, file or address that the user gave cannot be used. Exit status 2."""


class RunFailedError(Exception):
    """The input was fine, but the run or a check in it failed. Exit status 1."""
