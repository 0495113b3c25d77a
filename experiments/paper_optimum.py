"""The most cells that can be hidden at accuracy 1, by a CP-SAT model that shares no search code.

It lists every implication, so it only suits tiny tables. Unlike `dilute optimize`, it can be told
to skip the implications that the dilution paper's Fact 6 skips.
"""

from collections.abc import Iterator
from itertools import combinations, product

from ortools.sat.python import cp_model

from experiments.paper_procedures import Descriptors, Dilution, condition_of
from mining.table import Column, Table
from mining.thresholds import Thresholds

# By row, column and value: is the value a member of that cell?
Members = list[list[list[cp_model.IntVar]]]


def optimum(table: Table, thresholds: Thresholds, *, fact_6: bool) -> Table:
    """A proved optimum, for a support threshold that one row meets."""
    original, model = Dilution(table, thresholds), cp_model.CpModel()
    members = [
        [[model.new_bool_var("") for _ in column.domain] for column in table.columns]
        for _ in range(len(table))
    ]
    hidden = []
    for row, truth in zip(members, original.codes, strict=True):
        for cell, value in zip(row, truth, strict=True):
            model.add(cell[value] == 1)
            hidden.append(model.new_bool_var(""))
            model.add(sum(cell) >= 1 + hidden[-1])
    for implication in _forbidden(original, fact_6):
        _make_impossible(model, members, implication)
    model.maximize(sum(hidden))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    if solver.solve(model) != cp_model.OPTIMAL:
        raise RuntimeError("CP-SAT proved no optimum")
    return _decode(solver, members, table)


def _forbidden(original: Dilution, fact_6: bool) -> Iterator[Descriptors]:
    sizes = [len(column.domain) for column in original.table.columns]
    for length in range(1, (original.thresholds.max_length or original.decision) + 1):
        for chosen in combinations(range(original.decision), length):
            columns = (*chosen, original.decision)
            for values in product(*(range(sizes[column]) for column in columns)):
                implication = dict(zip(columns, values, strict=True))
                condition = condition_of(implication).items()
                covered = any(rule.items() <= implication.items() for rule in original.rules)
                pruned = any(condition_of(rule).items() < condition for rule in original.rules)
                if not covered and not (fact_6 and pruned):
                    yield implication


def _make_impossible(model: cp_model.CpModel, members: Members, implication: Descriptors) -> None:
    """No row may support the implication, unless another surely contradicts it."""
    contradicts = [model.new_bool_var("") for _ in members]
    *condition, (decision, outcome) = implication.items()
    for row, surely in zip(members, contradicts, strict=True):
        others = [x for c, value in condition for v, x in enumerate(row[c]) if v != value]
        model.add_bool_and(~x for x in (*others, row[decision][outcome])).only_enforce_if(surely)
        model.add_bool_or(*contradicts, *(~row[c][value] for c, value in implication.items()))


def _decode(solver: cp_model.CpSolver, members: Members, table: Table) -> Table:
    def decoded(index: int, column: Column) -> Column:
        cells = (zip(column.domain, row[index], strict=True) for row in members)
        sets = [{value for value, x in cell if solver.value(x)} for cell in cells]
        return Column.of(column.name, sets, column.domain)

    return Table(tuple(decoded(index, column) for index, column in enumerate(table.columns)))
