"""Figures in words, the same in the terminal and on the page."""


def percent(share: float | None) -> str:
    """A whole percentage that reads 0% or 100% only when it is exactly that."""
    if share is None:
        return "-"
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-12 else f"{float(share):.0%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
