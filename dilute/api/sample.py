"""`dilute.sample`."""

from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from dilute.errors import InputError
from dilute.options.keywords import SampleKeywords
from dilute.options.sample import SampleOptions
from dilute.options.signatures import with_keywords
from dilute.releases.opening import is_release, open_release
from dilute.releases.sampling import draw_table
from dilute.tables import writing
from dilute.tables.reading import Source, read_table
from dilute.tables.sidecars import manifest_path


@with_keywords(SampleOptions)
def sample(release: Source, **options: Unpack[SampleKeywords]) -> pd.DataFrame:
    """Draw one derived table of a release: a member of each cell. With `out`, write it too."""
    chosen = SampleOptions.parse(options)
    if chosen.out is not None:
        _check_sample_target(chosen.out, release, chosen.force)
    opened = open_release(release) if is_release(release) else read_table(release, chosen)
    drawn = draw_table(opened.table, np.random.default_rng(chosen.seed))
    if chosen.out is not None:
        writing.write_atomically(chosen.out, writing.table_csv(drawn))
    return writing.to_frame(drawn)


def _check_sample_target(out: Path, release: Source, force: bool) -> None:
    writing.check_target(out, inputs=[release], force=force)
    writing.check_csv_name(out)
    if is_release(out):
        raise InputError(f"{manifest_path(out)} marks {out} as a release; choose another --out")
