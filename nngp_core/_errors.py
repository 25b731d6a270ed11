"""Refusals. Each is a ValueError, like any bad argument, and also the built-in for its cause."""


class TooLargeError(ValueError, MemoryError):
    """The job needs more memory than this process can have."""


class OutOfRangeError(ValueError, OverflowError):
    """The answer exists but float64 cannot hold it."""
