"""A full disk, a read-only folder or a kill leaves no partial release and harms no earlier one."""

import errno
import os
import resource
import signal
from itertools import count

import pytest

import dilute
from dilute.errors import InputError
from dilute.releases.saving import check_release_target
from tests.files import TABLE_1, TABLE_5, publish_as_is, table_of

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

ORIGINAL, WIDE = table_of(TABLE_1), table_of(TABLE_5)
NOBODY = 65534


@pytest.fixture(params=["first release", "earlier release"])
def out(request, tmp_path):
    (tmp_path / "original.csv").write_text(TABLE_1)
    (tmp_path / "public").mkdir()
    out = tmp_path / "public" / "release.csv"
    publish_as_is(ORIGINAL, ORIGINAL, out if request.param == "earlier release" else None)
    return out


def publish(out):
    publish_as_is(ORIGINAL, WIDE, out, budget=10, force=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_child(work):
    """The exit code of a process that does `work`: 0, 2 for an InputError, or minus a signal."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    status = 1
    try:
        work()
        status = 0
    except InputError:
        status = 2
    finally:
        os._exit(status)


def before_call(names, number, action, patch):
    """Run `action` before the given call, counting those to all the named functions of `os`."""
    calls = count()

    def wrap(function):
        def wrapped(*args, **keywords):
            if next(calls) == number:
                action()
            return function(*args, **keywords)

        return wrapped

    for name in names:
        patch(os, name, wrap(getattr(os, name)))


@pytest.mark.parametrize("room", [50, 500], ids=["in the release", "in the manifest"])
def test_a_write_that_runs_out_of_room(out, room):
    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        publish(out)

    before = contents(out.parent)
    assert in_child(work) == 2
    assert contents(out.parent) == before


@pytest.mark.parametrize("step", range(6))
def test_a_disk_that_is_full_at_any_step(out, step, monkeypatch):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(out.parent)
    before_call(["open", "fsync", "replace"], step, fail, monkeypatch.setattr)
    with pytest.raises(InputError, match="No space left on device; make room"):
        publish(out)
    assert contents(out.parent) == before


@pytest.mark.parametrize("attempt", [publish, lambda out: check_release_target(out, [], True)])
def test_a_read_only_folder(out, attempt):
    def work():
        os.chdir(out.parent)
        if os.getuid() == 0:  # whom permissions do not bind
            os.setuid(NOBODY)
        attempt(out.relative_to(out.parent))

    before = contents(out.parent)
    out.parent.chmod(0o555)
    status = in_child(work)
    out.parent.chmod(0o755)
    assert status == 2
    assert contents(out.parent) == before


@pytest.mark.parametrize("step", range(8))
def test_a_kill_at_any_step(out, step):
    def work():
        steps = ["open", "fsync", "replace", "unlink"]
        before_call(steps, step, lambda: os.kill(os.getpid(), signal.SIGKILL), setattr)
        publish(out)

    original, before = out.parent.parent / "original.csv", contents(out.parent)
    assert in_child(work) == -signal.SIGKILL
    after = contents(out.parent)
    if after.get(out.name) == before.get(out.name):
        assert before.items() <= after.items()
    else:
        verdict = dilute.verify(original, out)
        assert (verdict.valid, verdict.budget, len(verdict.unexpected)) == (True, 10, 10)
    publish(out)
    assert sorted(contents(out.parent)) == [
        "release.csv",
        "release.manifest.json",
        "release.readme.html",
    ]
