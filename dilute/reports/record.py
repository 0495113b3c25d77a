"""What ties a report to one release, so that it can be signed: files, date and requirements."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import dilute
from dilute.audits import wording
from dilute.audits.results import Audit
from dilute.audits.wording import counted


class Requirement(NamedTuple):
    asked: str
    result: str
    met: bool


class HashedFile(NamedTuple):
    """`sha256` is None for what was never a file."""

    name: str
    is_public: bool
    sha256: str | None


@dataclass(frozen=True)
class Record:
    date: str
    version: str
    files: tuple[HashedFile, ...]
    requirements: tuple[Requirement, ...]

    @classmethod
    def of(
        cls,
        audit: Audit,
        inputs: Sequence[object],
        public: Mapping[str, bytes],
        requirements: Sequence[Requirement],
    ) -> Record:
        outputs = [
            HashedFile(n, True, hashlib.sha256(data).hexdigest()) for n, data in public.items()
        ]
        return cls(
            datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
            dilute.__version__,
            (*dict.fromkeys(map(_input_file, inputs)), *outputs),
            (*_promises(audit), *requirements),
        )


def _input_file(source: object) -> HashedFile:
    if not isinstance(source, str | os.PathLike):
        return HashedFile("a table in memory", False, None)
    if not Path(source).is_file():  # such as a pipe, which cannot be read again
        return HashedFile(str(source), False, None)
    with Path(source).open("rb") as file:
        return HashedFile(str(source), False, hashlib.file_digest(file, "sha256").hexdigest())


def _promises(audit: Audit) -> Iterator[Requirement]:
    """The requirements that the manifest states, as the audit finds them."""
    kept, budget, groups = audit.utility, audit.verdict.budget, audit.manifest.groups
    others = f"at most {budget:,} more" if budget else "no others"
    yield Requirement(
        f"The original's rules and {others}, at {wording.thresholds(audit)}",
        f"{kept.rules_kept:,} of {kept.rules:,} kept, {kept.unexpected_rules:,} unexpected",
        audit.rules_hold,
    )
    if groups and (found := audit.stated_groups):
        noun = "person" if groups.counts_people else "row"
        yield Requirement(
            f"Groups of at least {counted(groups.min_group, noun)} on {', '.join(groups.quasi)}",
            f"the smallest has {found.smallest:,}",
            found.smallest >= groups.min_group,
        )
        for name, least in found.least_diversity.items() if groups.min_diversity > 1 else ():
            yield Requirement(
                f"At least {groups.min_diversity:,} different values of {name} in each group",
                f"the least diverse has {least:,}",
                least >= groups.min_diversity,
            )
    if audit.manifest.no_deducible_cells:
        cells = audit.undeniable_cells
        yield Requirement(
            "No hidden value can be deduced from the public files",
            f"{cells:,} may be" if cells else "none can",
            not cells,
        )
