"""A first partition, which ignores the rules."""

import numpy as np

from dilute.solver.groups.layout import Layout
from mining.compiled import Codes


def first_groups(layout: Layout) -> Codes:
    """Each row's group. Every stratum must be a valid group.

    Identical rows start as a group. Those that lack something pair up again and again: first with
    others that differ in one column, then in two, and so on. The last joins the group beside it.
    """
    problem, groups, population = layout.problem, layout.groups, layout.population
    by_size = np.argsort(layout.labelling.sizes, kind="stable")
    keys = np.vstack([population.stratum, layout.codes[by_size]])
    group_of = population.kind.astype(np.int64)  # a group goes by its first kind
    short = np.flatnonzero(groups.lacking(problem, group_of))
    for shared in range(len(keys) - 1, 0, -1):
        while len(short):
            waiting = np.unique(group_of[short])
            follows = (keys[:shared, waiting[1:]] == keys[:shared, waiting[:-1]]).all(axis=0)
            if not follows.any():
                break
            place = np.arange(len(waiting))
            in_run = place - np.maximum.accumulate(place * np.r_[False, ~follows])
            group_of[short] = waiting[place - in_run % 2][np.searchsorted(waiting, group_of[short])]
            short = short[groups.lacking(problem, group_of[short], short)]
    valid = np.unique(np.delete(group_of, short))
    after = np.minimum(np.searchsorted(valid, group_of[short]), len(valid) - 1)
    group_of[short] = valid[after - (keys[0, valid[after]] != keys[0, group_of[short]])]
    return np.unique(group_of, return_inverse=True)[1].astype(np.int32)
