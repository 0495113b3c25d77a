"""`dilute.read_release`."""

from dilute.releases.opening import ReleaseSource, open_release
from dilute.releases.release import Release


def read_release(release: ReleaseSource) -> Release:
    """Open a release with its manifest, for use in pandas or scikit-learn.

    `release` is a path, the result of `optimize`, or its `release`. What is returned holds only
    what is public, and `mine`, `sample` and `estimate` take it in place of a path.

    >>> _ = dilute.optimize("models/paper.toml", out="paper-release.csv", publish_counts=True)
    >>> release = dilute.read_release("paper-release.csv")
    >>> release.domains["A"], str(release.rules[0])
    (('1', '2', '3'), 'A=3 => 1')
    >>> release.sets().shape, release.member_weights().drop(columns="D", level=0).shape
    ((8, 4), (8, 7))
    """
    return open_release(release)
