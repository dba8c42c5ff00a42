"""Numbers as they are written in sentences and tables. A missing one is an empty text."""

from collections.abc import Collection, Iterable

import pandas as pd

MOST_DECIMALS = 6


def counted(count: float, noun: str, plural: str = "") -> str:
    """Such as "1 token" and "1,200 tokens". `plural` serves "token was" and "tokens were" too."""
    return f"{count:,.0f} {noun if count == 1 else plural or f'{noun}s'}"


def listed(names: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def number(value: float, decimals: int = 2, limits: Collection[float] = ()) -> str:
    """Never "-0.00". It takes more decimals where it would round onto one of `limits`."""
    if pd.isna(value):
        return ""
    while decimals < MOST_DECIMALS and any(
        round(value, decimals) == limit != round(value, MOST_DECIMALS) for limit in limits
    ):
        decimals += 1
    return f"{value:z,.{decimals}f}"


def ms(seconds: float) -> str:
    """Such as "125 ms"."""
    return "" if pd.isna(seconds) else f"{number(1000 * seconds, 0)} ms"


def percent(share: float, decimals: int = 1) -> str:
    """Such as "12.5%"."""
    return "" if pd.isna(share) else f"{number(100 * share, decimals)}%"


def span(low: float, high: float, decimals: int = 2, limits: Collection[float] = ()) -> str:
    """Such as "-0.10 to 0.35". Neither end is rounded onto zero, or onto one of `limits`."""
    ends = [number(end, decimals, [0, *limits]) for end in (low, high)]
    return " to ".join(ends) if all(ends) else ""


def estimate(
    value: float,
    low: float,
    high: float,
    decimals: int = 2,
    unit: str = "",
    limits: Collection[float] = (),
) -> str:
    """Such as "0.12 (95% interval -0.10 to 0.35)", or the value alone if it has no interval."""
    if pd.isna(value):
        return ""
    text, ends = f"{number(value, decimals)}{unit}", span(low, high, decimals, limits)
    return f"{text} (95% interval {ends}{unit})" if ends else text


def estimate_ms(seconds: float, low: float, high: float, limits: Collection[float] = ()) -> str:
    """Such as "12 ms (95% interval -3 to 27 ms)". Every argument is in seconds."""
    marks = [round(1000 * limit, MOST_DECIMALS) for limit in limits]
    return estimate(1000 * seconds, 1000 * low, 1000 * high, 0, " ms", marks)


def p_number(p: float) -> str:
    """Such as "0.032" and "< 0.001". It is never rounded onto 0.05 or 0.01."""
    return "< 0.001" if pd.notna(p) and p < 0.001 else number(p, 3, (0.05, 0.01))


def p_value(p: float) -> str:
    """Such as "p = 0.032" and "p < 0.001"."""
    text = p_number(p)
    return text and (f"p {text}" if text.startswith("<") else f"p = {text}")
