from dilute.clock import Clock


def test_work_runs_out_only_as_it_is_spent():
    clock = Clock.work(8)
    assert (clock.repeatable, clock.left, clock.progress) == (True, 8, 0)
    clock.spend(2)
    assert (clock.left, clock.progress) == (6, 0.25)
    clock.spend(7)
    assert (clock.left, clock.progress) == (0, 1)


def test_seconds_follow_the_timer_and_ignore_work():
    now = 100
    clock = Clock.seconds(8, lambda: now)
    clock.spend(50)
    now += 2
    assert (clock.repeatable, clock.left, clock.progress) == (False, 6, 0.25)


def test_a_part_takes_a_share_of_what_is_left_and_spends_from_the_whole():
    clock = Clock.work(10)
    clock.spend(2)
    part = clock.part(0.5)
    assert (part.left, part.progress, clock.part(0.5, at_most=3).left) == (4, 0, 3)
    part.spend(1)
    assert (part.left, clock.left) == (3, 7)


def test_an_empty_part_is_finished():
    assert Clock.work(0).part(0.5).progress == 1


def test_forks_spend_side_by_side():
    clock = Clock.work(10)
    slow, quick = clock.fork(), clock.fork()
    slow.spend(4)
    quick.spend(1)
    assert (clock.left, slow.left, quick.left) == (10, 6, 9)


def test_a_stop_reaches_parts_and_forks_but_not_a_forks_parent():
    clock = Clock.work(10)
    part, fork, other_fork = clock.part(0.5), clock.fork(), clock.fork()
    fork.stop()
    assert (fork.left, other_fork.left, clock.left) == (0, 10, 10)
    clock.stop()
    assert (part.left, other_fork.left, clock.progress) == (0, 0, 1)
