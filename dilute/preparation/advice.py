"""Refusing thresholds at which the guarantee would say nothing, and naming better ones."""

from dilute.errors import InputError, named
from dilute.options.thresholds import ThresholdOptions
from dilute.preparation.limits import refusing_too_many
from dilute.preparation.prepared import Prepared
from dilute.preparation.suggestions import commonest_decision, suggest
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.thresholds import Thresholds


def check_thresholds(prepared: Prepared, options: ThresholdOptions) -> None:
    """Refuse a default accuracy that guessing meets, too many implications, and no rules."""
    thresholds = options.thresholds()
    value, share = commonest_decision(prepared.table[prepared.decision])
    if "accuracy" not in options.given and not thresholds.min_z and share >= thresholds.accuracy:
        raise InputError(
            f"{float(share):.0%} of rows have {prepared.decision}={value}, so nearly any condition "
            f"meets the default accuracy of {float(thresholds.accuracy):g}; give "
            f"{named('accuracy')} or {named('min_z')}: {_better(prepared, thresholds)}"
        )
    with refusing_too_many():
        rules = minimal_rules(Blocks.of(prepared.mined, prepared.decision), thresholds)
    if not len(rules):
        raise InputError(
            "the table has no rules at these thresholds, so the guarantee would be empty; "
            + _better(prepared, thresholds)
        )


def _better(prepared: Prepared, thresholds: Thresholds) -> str:
    found = suggest(prepared.mined, prepared.decision, thresholds)
    if found is None:
        return f"nothing here seems to predict the decision, so check {named('decision')}"
    drop_z = " (with no threshold on z)" if thresholds.min_z and not found.thresholds.min_z else ""
    return f"{found}{drop_z}"
