"""The options of `audit`."""

from dataclasses import dataclass
from pathlib import Path

from dilute.options import values
from dilute.options.definition import flag, option
from dilute.options.verify import VerifyOptions


@dataclass(frozen=True, kw_only=True)
class AuditOptions(VerifyOptions):
    quasi: tuple[str, ...] = option(
        (),
        values.texts,
        "A column that a reader may know about a person; by default, the manifest's.",
        "COL",
        many=True,
    )
    sensitive: tuple[str, ...] = option(
        (),
        values.texts,
        "A column that this reader should not learn; by default, the manifest's.",
        "COL",
        many=True,
    )
    report: Path | None = option(
        None, values.path, "Also write a private report to sign off.", "FILE.html"
    )
    force: bool = flag("Replace an existing report.")
    seed: int = option(0, values.seed, "Seed of the pairing, the samples and the learner.", "N")
