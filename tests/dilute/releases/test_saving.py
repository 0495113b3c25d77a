"""A full disk, a read-only folder or a kill leaves no partial release and harms no earlier one."""

import errno
import os
import resource
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

import pytest

import dilute
from dilute.errors import InputError
from dilute.releases.saving import check_release_target, save_release
from tests.files import TABLE_1, TABLE_5, publish_as_is, table_of

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

ORIGINAL, WIDE = table_of(TABLE_1), table_of(TABLE_5)
NOBODY = 65534
NAMES = ["release.csv", "release.manifest.json", "release.readme.html", "report.html"]


@pytest.fixture(params=["first release", "earlier release"])
def out(request, tmp_path):
    (tmp_path / "original.csv").write_text(TABLE_1)
    (tmp_path / "public").mkdir()
    out = tmp_path / "public" / "release.csv"
    publish_as_is(ORIGINAL, ORIGINAL, out if request.param == "earlier release" else None)
    wide()
    return out


@cache
def wide():
    return publish_as_is(ORIGINAL, WIDE, budget=10)


def publish(out):
    save_release(wide(), out, force=True, report=(out.with_name("report.html"), b"private"))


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


@pytest.mark.parametrize("has_links", [True, False])
def test_a_disk_that_is_full_at_any_step(out, has_links, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    if not has_links:
        monkeypatch.setattr(os, "link", fail)
    before = contents(out.parent)
    for step in count():
        with monkeypatch.context() as patch:
            before_call(["open", "fsync", "replace"], step, fail, patch.setattr)
            try:
                publish(out)
                break
            except InputError as error:
                assert "No space left on device; make room" in str(error)
        assert contents(out.parent) == before
    assert step > 20
    assert sorted(contents(out.parent)) == NAMES


def test_a_report_that_cannot_be_written_stops_the_release(out):
    before = contents(out.parent)
    with pytest.raises(InputError, match="cannot write"):
        save_release(wide(), out, force=True, report=(out.with_name("r" * 250), b"private"))
    assert contents(out.parent) == before


def test_every_name_is_on_disk_before_saving_ends(out, monkeypatch):
    report, synced, fsync = out.parent.parent / "report.html", {}, os.fsync

    def record(descriptor):
        status = os.fstat(descriptor)
        is_folder = stat.S_ISDIR(status.st_mode)
        synced[status.st_ino] = is_folder and {e.name: e.inode() for e in os.scandir(descriptor)}
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", record)
    for path in save_release(wide(), out, force=True, report=(report, b"private")):
        assert path.stat().st_ino in synced
        assert synced[path.parent.stat().st_ino][path.name] == path.stat().st_ino


@pytest.mark.parametrize("force", [False, True])
def test_two_runs_to_one_output_never_mix_their_files(force, tmp_path, monkeypatch):
    def run(release):
        try:
            return save_release(release, tmp_path / "release.csv", force=force)
        except InputError:
            return None

    replace, releases = os.replace, [wide(), publish_as_is(ORIGINAL, ORIGINAL)]
    monkeypatch.setattr(os, "replace", lambda *paths: (time.sleep(0.02), replace(*paths)))
    with ThreadPoolExecutor(2) as pool:
        saved = [r for r, paths in zip(releases, pool.map(run, releases), strict=True) if paths]
    assert len(saved) == (2 if force else 1)
    assert contents(tmp_path) in [release.public_files("release.csv") for release in saved]


@pytest.mark.parametrize("keep_order", [False, True])
def test_only_the_owner_can_read_private_files(out, keep_order):
    release, mask = publish_as_is(ORIGINAL, ORIGINAL, keep_order=keep_order), os.umask(0o022)
    paths = save_release(release, out, force=True, report=(out.with_name("report.html"), b""))
    os.umask(mask)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in paths]
    assert modes == [0o600 if keep_order else 0o644] * 3 + [0o600]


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


@pytest.mark.parametrize("step", range(12))
def test_a_kill_at_any_step(out, step):
    def work():
        before_call(
            ["fsync", "replace"], step, lambda: os.kill(os.getpid(), signal.SIGKILL), setattr
        )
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
    assert sorted(contents(out.parent)) == NAMES
