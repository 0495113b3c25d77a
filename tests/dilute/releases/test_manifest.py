"""Whatever is wrong with a manifest, each command that reads it ends in words."""

import json
from contextlib import suppress
from random import Random

import pytest

import dilute
from dilute.options.optimize import OptimizeOptions
from dilute.preparation.prepared import load
from dilute.releases.manifest import Manifest
from dilute.releases.pairing import RowPairs
from dilute.releases.release import MANIFEST_ATTRIBUTE
from tests.files import STORED, publish

SEEDS = 140
GROUPS = {"quasi": ["smoker"], "min_group": 5, "sensitive": ["job"], "min_diversity": 2}
ENTRIES = {"groups": GROUPS | {"counts_people": False}, "no_deducible_cells": True}
ODD = [None, True, -1, 0, 0.5, 10**30, float("nan"), "", "age", "\ud800", [], [[]], {}, {"a": 1}]


@pytest.fixture(scope="module")
def release():
    table, options = OptimizeOptions.load(STORED / "clinic.toml", {})
    prepared, stored = load(table, options), dilute.read_release(STORED / "release.csv").table
    widened = stored.take(RowPairs(prepared.table, stored).pair_most().argsort())
    return publish(prepared, widened, options.thresholds(), entries=ENTRIES, publish_counts=True)


def test_format_2_is_read_back_whole(release):
    manifest = Manifest.from_bytes(release.manifest.to_bytes(), "it")
    assert manifest == release.manifest
    assert manifest.counts.tables
    promises = manifest.promises()
    assert (promises.quasi, promises.sensitive, promises.min_diversity) == (
        ("smoker",),
        ("job",),
        2,
    )
    assert (promises.least_counts["job"]["nurse"], promises.had_sets) == (5, False)


def damage(document, random):
    """Replace or remove one part, at any depth."""
    key = random.choice(list(document) if isinstance(document, dict) else range(len(document)))
    if isinstance(document[key], dict | list) and document[key] and random.random() < 0.8:
        damage(document[key], random)
    elif random.random() < 0.2:
        del document[key]
    else:
        document[key] = random.choice(ODD)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_manifest_gives_no_traceback(release):
    frame, opened = release.to_frame(), 0
    for seed in range(SEEDS):
        document = json.loads(release.manifest.to_bytes())
        damage(document, Random(seed))
        frame.attrs[MANIFEST_ATTRIBUTE] = json.dumps(document)
        with suppress(dilute.DiluteError):
            dilute.read_release(frame).to_frame()
            opened += 1
            if opened <= 12:  # these take longer
                dilute.mine(frame)
                dilute.verify(STORED / "clinic.csv", frame)
    assert 0 < opened < SEEDS / 2
