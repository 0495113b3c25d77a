"""Deciding every column's role, and writing down the recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dilute.errors import InputError, named
from dilute.options.preparing import NOBODY, TableOptions
from dilute.preparation.answers import YES, Answer, find_answers
from dilute.preparation.choices import Choice, find_decision, gather_choices, named_columns
from dilute.preparation.copies import find_twins, follows_up, settles
from dilute.preparation.hierarchies import read_groups
from dilute.preparation.limits import check_width
from dilute.preparation.orders import put_in_order
from dilute.preparation.people import find_person, number_people
from dilute.preparation.profile import Profile
from dilute.preparation.recipe import Recipe
from dilute.preparation.recoding import OTHER, count_values
from dilute.preparation.roles import Policy, Role, assign_role
from dilute.tables.cells import BLANK
from mining.table import Column, Table


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    raw: Table  # with a column for each answer, after its question
    decision: str
    roles: tuple[Role, ...]
    recipe: Recipe


def plan(read: Table, hidden: Sequence[Column], options: TableOptions, *, to_publish: bool) -> Plan:
    """A `hidden` column has a role only if it says whose each row is."""
    policy = Policy.of(len(read), options, len(read))
    raw, answers = _with_answers(read, options, policy.min_count)
    decision = find_decision(raw.names, options)
    unseen = {column.name: Profile(column) for column in hidden}
    choices = gather_choices([*raw.names, *unseen], options)
    for name in unseen:
        if choices[name] not in (Choice(), Choice(person=True)):
            raise InputError(f"{name!r} is a hidden column; {named('unhide', True)} reads it")
    check_width(sum(not choices[name].drop for name in raw.names))
    questions = {answer.question for answer in answers.values()}
    profiles = _profiles(raw, choices, questions)
    if person := _person(profiles | unseen, choices, {decision, *questions}, options):
        profiles |= {person: unseen[person]} if person in unseen else {}
        people = number_people(profiles[person].column)
        profiles = {name: p.counting(people) for name, p in profiles.items()}
        policy = Policy.of(len(read), options, int(people.max()) + 1)
    roles = {}
    for name, profile in profiles.items():
        if name == person:
            way_out = "" if options.person else f"; if it does not, give {named('person', NOBODY)}"
            detail = f"says whose each row is, of {people.max() + 1:,} people{way_out}"
            roles[name] = Role(name, None, detail)
        elif name in questions:
            roles[name] = Role(name, None, "split into a column for each answer that is not rare")
        elif name in answers and profile.counts[raw[name].domain.index(YES)] < policy.min_count:
            roles[name] = Role(name, None, "a rare answer")
        else:
            roles[name] = assign_role(profile, choices[name], policy, name == decision)
    _check_decision(roles[decision], choices[decision], roles[person] if person else None)
    if not options.as_is:
        roles |= _without_copies(roles, profiles, choices, decision, to_publish)
    if sum(role.varies for role in roles.values()) < 2:
        raise InputError(
            f"no column is left to predict {decision!r} from, once identifiers and constants are "
            f"set aside; name one with {named('category')}, or use {named('as_is', True)}"
        )
    recipe = _recipe(roles, choices, policy)
    answers = {name: a for name, a in answers.items() if roles[name].column is not None}
    sources = {answer.question for answer in answers.values()}
    unreleased = [name for name in read.names if roles[name].column is None and name not in sources]
    unreleased += unseen
    recipe = replace(recipe, person=unreleased.index(person) if person else None, answers=answers)
    return Plan(raw, decision, tuple(roles.values()), recipe)


def _with_answers(
    read: Table, options: TableOptions, min_count: int
) -> tuple[Table, dict[str, Answer]]:
    """A question that an option names stays whole."""
    whole = read.names if options.as_is else named_columns(read.names, options)
    columns: list[Column] = []
    answers: dict[str, Answer] = {}
    for column in read.columns:
        found = [] if column.name in whole else find_answers(Profile(column), min_count)
        if any(answer.heading in read.names for answer in found):
            found = []
        columns += [column, *(answer.column(column) for answer in found)]
        answers |= {answer.heading: answer for answer in found}
    return Table(tuple(columns)), answers


def _profiles(raw: Table, choices: dict[str, Choice], questions: set[str]) -> dict[str, Profile]:
    profiles = {
        c.name: Profile(c, choices[c.name].notation, choices[c.name].last_year) for c in raw.columns
    }
    others = (profile for name, profile in profiles.items() if name not in questions)
    if any(profile.share_matching(r"\D*[\d.]+,\d\d?\D*") > 0.5 for profile in others):
        return {name: replace(p, among_decimal_commas=True) for name, p in profiles.items()}
    return profiles


def _person(
    profiles: dict[str, Profile],
    choices: dict[str, Choice],
    ruled_out: set[str],
    options: TableOptions,
) -> str | None:
    given = next((name for name, choice in choices.items() if choice.person), None)
    if options.person is not None or options.as_is:
        return given
    free = (n for n, choice in choices.items() if n not in ruled_out and not choice.wants_release)
    return find_person([profiles[name] for name in free], list(profiles.values()))


def _check_decision(role: Role, choice: Choice, person: Role | None) -> None:
    if choice.drop or choice.person:
        option = named("drop" if choice.drop else "person")
        raise InputError(f"{option} names the decision {role.name!r}; choose another of the two")
    keep = named("verbatim", role.name)
    if person:
        keep += f". Rarity counts people: {person.name!r} {person.detail}"
    if role.column is None:
        raise InputError(
            f"the decision {role.name!r} would be left out ({role.detail}); "
            f"choose another {named('decision')}, or release it as it is with {keep}"
        )
    if role.constant:
        fix = f", or release it as it is with {keep}" if role.bins or role.pooled else ""
        raise InputError(f"the decision {role.name!r} is {role.detail}; choose another{fix}")


def _without_copies(
    roles: dict[str, Role],
    profiles: dict[str, Profile],
    choices: dict[str, Choice],
    decision: str,
    to_publish: bool,
) -> dict[str, Role]:
    """Refuse a copy of the decision. Of other twins, give the roles that leave all but one out."""
    varying = [role for role in roles.values() if role.varies]
    twins, decided = find_twins(varying, profiles), roles[decision].column
    assert decided is not None
    rivals = [r for r in varying if r.name != decision and not choices[r.name].allow_copy]
    detail = f"is blank or filled in according to {decision!r}, which it would give away"
    left_out = {
        r.name: Role(r.name, None, detail)
        for r in rivals
        if choices[r.name] == Choice() and follows_up(r, decided, len(varying))
    }
    rivals = [role for role in rivals if role.name not in left_out]
    copies = [
        r.name
        for r in rivals
        if to_publish and r.column is not None
        if {r.name, decision} in twins
        or follows_up(r, decided, len(varying))
        or settles(r.column, decided, len(varying))
    ]
    if copies:
        raise InputError(
            f"{' and '.join(map(repr, copies))} {'copies' if len(copies) == 1 else 'copy'} the "
            f"decision {decision!r} and would give it away; leave out with "
            f"{' and '.join(named('drop', name) for name in copies)}, or keep with "
            f"{' and '.join(named('allow_copy', name) for name in copies)}"
        )

    def preference(role: Role) -> tuple[bool, bool, int]:
        """What the user named, then labels before numbers, then the coarser."""
        profile = profiles[role.name]
        return choices[role.name] == Choice(), profile.measure is not None, len(profile.filled)

    kept: list[str] = []
    for name in (role.name for role in sorted(rivals, key=preference)):
        twin = next((other for other in kept if {name, other} in twins), None)
        if twin is None:
            kept.append(name)
        elif choices[name] == Choice():
            detail = f"gives {twin!r} away; {named('drop', twin)} releases this one instead"
            left_out[name] = Role(name, None, detail)
        elif to_publish:
            raise InputError(
                f"{name!r} and {twin!r} give each other away; {named('drop')} one of them, "
                f"or keep both with {named('allow_copy', name)}"
            )
    return left_out


def _recipe(roles: dict[str, Role], choices: dict[str, Choice], policy: Policy) -> Recipe:
    """Also puts the domains of ordered columns in `roles` in order."""
    ranked, hierarchies, min_counts = {}, {}, {}
    for name, role in roles.items():
        choice = choices[name]
        if role.column is None or role.constant:
            continue
        if (least := _least_count(role.column, choice, policy)) != 1:
            min_counts[name] = least
        if choice.hierarchy:
            hierarchies[name] = read_groups(choice.hierarchy, role.column)
        elif role.bins:
            ranked[name] = len(role.bins.labels)
        elif choice.ordered is not None:
            column, ranked[name] = put_in_order(role.column, choice.ordered, choice.notation)
            roles[name] = replace(role, column=column)
    return Recipe(
        bins={name: role.bins for name, role in roles.items() if role.bins},
        pooled=tuple(name for name, role in roles.items() if role.pooled),
        passed_through=tuple(name for name, role in roles.items() if role.constant),
        ranked=ranked,
        hierarchies=hierarchies,
        min_counts=min_counts,
    )


def _least_count(column: Column, choice: Choice, policy: Policy) -> int:
    """The rows that every named value is known to have."""
    is_named = np.array([value not in (BLANK, OTHER) for value in column.domain], np.bool_)
    if not count_values(column)[is_named].all():
        return 0
    plain = np.bincount(column.codes[column.single], minlength=len(is_named))[is_named]
    is_ensured = policy.applies(choice) and (plain >= policy.min_count).all()
    return policy.min_count if is_ensured else 1
