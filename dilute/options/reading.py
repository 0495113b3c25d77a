"""The options that say how a file is laid out."""

from dataclasses import dataclass

from dilute.options.definition import Options


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(Options):
    pass
