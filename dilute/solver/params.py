"""The solver's tuning values. A pair runs geometrically from the start of a schedule to its end."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Schedule:
    """How an anneal cools. Costs are in units of a typical cell's score."""

    temperature: tuple[float, float] = (0.045, 0.01)  # only enough to break ties between decoys
    stiffness: tuple[float, float] = (2.5, 40.0)  # soft cuts let rows trade places; stiff ones hold
    price_step: tuple[float, float] = (2.0, 0.4)  # per sweep, times stiffness times excess
    exact_penalty: tuple[float, float] = (0.01, 3.0)  # ends above what any cell can earn
    exact_from: float = 0.8  # of the schedule; any earlier, and prices would not have converged
    least_margin: float = 2.0  # rows from possible, within which an implication is watched
    drift: float = 0.3  # times the root of the support, by which counts move between refreshes
    shared_until: float = 0.65  # after this, one thread's forecast of another is too rough
    change_cost: float = 0.02  # what a cell pays to change, since idle changes cost time
    show_percent: int = 25  # of the visits; a miss needs all its cells shown, so none goes first
    hide_percent: int = 20  # of the visits; one cell's lost misses can make others free
    kick_sweeps: int = 12  # over which kicks grow to that; at first, plain visits gain more
    decision_percent: int = 15  # of the visits consider hiding it; it touches every cut, so is slow
    shortfall_penalty: float = 10.0  # for each cell that a quota lacks: more than a row can earn
    most_urgency: float = 30.0  # how far that may grow while cells are still lacking
    first_reward: float = 4.0  # for a cell to be hidden first; more only makes prices overshoot


@dataclass(frozen=True)
class PoolParams:
    """How the miner keeps the cut pool up to date."""

    mining_share: float = 0.15  # of the work, unless unwatched cuts keep being overrun
    new_cuts: int = 1500  # added at once, beside a quarter of the priced; each slows the sweeps
    batch_rows: int = 32  # at least, or a sweep; with fewer, Python takes most of the time
    batch_work: float = 0.02  # between price updates, which are too slow to make after every row


@dataclass(frozen=True)
class WarmUpParams:
    """How a search gets its first prices."""

    share: float = 0.3  # of the time, at most
    most_share: float = 0.25  # for the smallest sample to make all cells active
    factor: int = 8  # rows of a table for each of its sample
    least_rows: int = 320  # for a sample's prices to be worth having
    least_hits: int = 12  # likewise, at the support threshold
    sample_sweeps: int = 40  # prices hardly move after these
    sample_until: float = 0.5  # of the schedule; stiffer cuts would fit the sample's chance
    first_sweeps_at: float = 0.2  # the point in the schedule for the first sweeps of a table
    stages: int = 10  # in which cells become active
    active_by: float = 0.4  # of the schedule, if there are too few sweeps for one a stage


@dataclass(frozen=True)
class WaiverParams:
    """How a budget is spent."""

    span: tuple[float, float] = (0.08, 0.65)  # of the schedule: prices exist, and can still move
    rounds: int = 12
    candidates: int = 400  # the costliest cuts, whose generalisations are candidates too
    reach: float = 0.3  # of the support threshold: how far a count may yet move


@dataclass(frozen=True)
class SearchParams:
    schedule: Schedule = field(default_factory=Schedule)
    pool: PoolParams = field(default_factory=PoolParams)
    warm_up: WarmUpParams = field(default_factory=WarmUpParams)
    waivers: WaiverParams = field(default_factory=WaiverParams)
    annealing_share: float = 0.93  # of the time after the warm-up; the rest makes the release valid


@dataclass(frozen=True)
class CpSatParams:
    provable_cells: int = 400  # larger tables were never proved, and local search beats CP-SAT
    sweeps_before_proof: int = 60  # for a hint; more seldom improve a tiny table
    hint_share: float = 0.2
    proof_share: float = 0.7
    cuts_per_round: int = 300  # the shortest broken implications, whose cuts often mend the rest
    options_per_cell: int = 128
    required_cells_per_second: int = 1500  # more cannot even be encoded in the time
    required_share: float = 0.5
    unlimited_seconds: float = 5.0  # for a proof without a time limit; later ones are rare
    neighbourhood_cells: tuple[int, int, int] = (20, 300, 5000)  # least, first and most
    neighbourhood_seconds: float = 0.4  # many small ones gain more than a few large
    patience: int = 8  # neighbourhoods without a gain, after which annealing does better
    neighbourhood_at: float = 0.65  # of the schedule, where cuts are soft enough for rows to move


@dataclass(frozen=True)
class BoundParams:
    # The hulls are linear, so prices converge under constant stiffness and need no exact penalty.
    search: SearchParams = field(
        default_factory=lambda: SearchParams(
            Schedule(stiffness=(3.0, 3.0), price_step=(2.0, 0.3), exact_from=1.0, change_cost=0.0),
            warm_up=WarmUpParams(share=0.25),
        )
    )
    share: float = 0.6  # of one core's time, beside the search
    narrow_columns: int = 25  # wider rows are never solved well enough to be worth that
    long_share: float = 0.35  # the same on a long table, whose search has no core to spare
    last_share: float = 0.1  # of the time, after the search, for them and for refitted scores
    added_share: float = 0.2  # of the time that a search took to converge
    least_added: float = 0.7  # seconds, which do for some thousands of wide rows
    annealing_share: float = 0.5  # of the bound's time, at most
    annealing_sweeps: int = 60  # more hardly improve a start that is refined anyway
    # Exact sweeps. A row answers a price all at once, so the cuts must end far softer.
    stiffness: tuple[float, float] = (2.0, 0.03)
    price_step: tuple[float, float] = (2.0, 0.6)
    discount_step: tuple[float, float] = (0.5, 0.04)
    threshold_step: float = 0.3  # slower than the discounts, which it steers
    proof_sweeps: float = 1.6  # the time kept for the proof: mean prices leave more ties to search
    averaged: float = 0.3  # the last part of the sweeps, whose mean prices give the proof
    least_sweeps: int = 4  # that must seem to fit; the first ones only unsettle the prices
    most_sweeps: int = 300
    most_discounts: int = 50_000_000  # one for each miss of each cut, at four bytes
    most_nodes: int = 200_000  # for a row: some hundredths of a second
    most_pairs: int = 4_000_000  # decisions times the square of the descriptors, at four bytes
    mined_per_second: int = 3_000_000  # implications; then mining once takes a third of the time
    cells_per_second: int = 400_000  # with less time, the bound is hardly below the ceiling


@dataclass(frozen=True)
class GroupParams:
    # A move shifts several rows by about a bit each, so all of this is larger than for cells.
    search: SearchParams = field(
        default_factory=lambda: SearchParams(
            Schedule(
                temperature=(1.0, 0.15),
                stiffness=(10.0, 200.0),
                price_step=(2.0, 0.5),
                exact_penalty=(0.5, 100.0),
                exact_from=0.7,
            ),
            annealing_share=0.88,
        )
    )
    share: float = 0.2  # of the time, once there is a floor; the cells above it gain more
    least_share: float = 0.6  # under `least`, if quotas ask for other cells too
    first_floor_share: float = 0.6  # of what is left, for each round while there is no floor
    price_of_room: float = 0.25  # in bits, of a row of a near cut, which other cells could use
    first_share: float = 0.15  # at most, for the first round, which is to give a floor soon
    first_sweeps: float = 10.0
    round_growth: float = 4.0
    converged_gain: float = 0.015  # of the bits, by a round
    least_sweeps: int = 40
    hopeless_sweeps: int = 600  # from here on, a round that does not halve the excess is the last
    most_sweeps: int = 40_000
    holding_share: float = 0.7  # of the time after an anneal, which leaves some for CP-SAT
    mending_turns: int = 12  # for deducible cells, of which each turn can bring up others
    mending_share: float = 0.3
    mending_from: float = 0.8  # of the schedule: warm enough to move, and too cold to start afresh
    regroup_cuts: int = 10  # more broken ones strand more rows than CP-SAT can place
    regroup_rows: int = 120
    regroup_drafts: int = 12
    drafts_at: float = 0.6  # of the schedule, where drafts differ and still break little
    regroup_share: float = 0.5
    regroup_seconds: float = 2.0
    proof_share: float = 0.7
    proof_seconds: float = 10.0
    most_labels: int = 5000  # with more, or more choices of one, a proof is out of reach
    most_choices: int = 8000


@dataclass(frozen=True)
class SolveParams:
    groups: GroupParams = field(default_factory=GroupParams)
    search: SearchParams = field(default_factory=SearchParams)
    cpsat: CpSatParams = field(default_factory=CpSatParams)
    bound: BoundParams = field(default_factory=BoundParams)
    short_rows: int = 2500  # up to here annealing stalls, so each core runs a search of its own
    stall_sweeps: int = 1500  # a longer anneal gains less than CP-SAT's neighbourhoods do
    # Where a cut is a matter of one or two rows, prices never settle, and stiffness has to hold it.
    stiff_schedule: Schedule = field(
        default_factory=lambda: Schedule(stiffness=(100.0, 1000.0), price_step=(0.3, 0.05))
    )
    trial_share: float = 0.2  # of a short table's time, at most, for choosing between the two
    least_share: float = 0.1  # of the time; a shorter anneal would not beat the last one
    first_round_visits: int = 60_000  # of rows, without a time limit: about a third of a second
    refitted_visits: int = 100_000  # instead, if scores are refitted: the reader needs them too
    first_round_sweeps: tuple[int, int] = (3, 150)  # but no fewer or more than these
    round_growth: float = 2.0
    converged_gain: float = 0.005  # gains about halve each round, so less than this is then left
    refitted_gain: float = 0.01  # instead, if scores are refitted: they vary that much by chance
    least_quota_rounds: int = 3  # each learns which cells are deducible, and so may fare worse
    stuck_shortfall: float = 0.9  # of the last round's, at which quotas are given up
    first_share: float = 0.25  # of the time, for the columns that are hidden first
    quota_share: float = 0.4  # of the time, for an anneal that may have to be tried again
