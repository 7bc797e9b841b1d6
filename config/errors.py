"""The errors that reach a user as a message, not as a traceback."""


class CrashbotError(Exception):
    """A fault outside the caller's input; the command line ends with status 1."""


class InputError(CrashbotError):
    """A wrong call, config or input; the command line ends with status 2."""


class ConfigError(InputError):
    """A repository config or service setting that can't be used."""
