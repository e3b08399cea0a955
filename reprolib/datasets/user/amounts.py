"""One number as people type it: ``4,007.61``, ``1 200,5``, ``12%``, ``$15`` or ``70 kg``."""

import re
from contextlib import suppress

CURRENCY = "[$€£¥₹]"
# One letter straight after a digit makes a code, such as 3A, and 2nd is no amount either.
UNIT = rf"%|{CURRENCY}|°[CF]?|(?<=\s)[^\W\d_]|(?!(?:st|nd|rd|th)$)[^\W\d_]{{2,}}"
AMOUNT = re.compile(
    rf"(?P<sign>[+-]?)(?P<before>{CURRENCY}?)\s?"
    r"(?P<digits>[+-]?[.,]?\d(?:[\d.,'\u2019\s]*\d)?(?:[eE][+-]?\d+)?)"
    rf"\s?(?P<after>(?:{UNIT})(?:/\w+)?)?"
)
# By the decimal mark. India groups the higher digits in twos.
GROUPED = {
    mark: re.compile(
        rf"[+-]?[1-9]\d{{0,2}}([{other}'\u2019\s])(?:\d{{2,3}}\1)*\d{{3}}(?:\{mark}\d+)?"
    )
    for mark, other in (".,", ",.")
}


def amount(cell: str, mark: str = "") -> float | None:
    """Without its unit. With no decimal ``mark``, either will do."""
    if mark != ",":
        with suppress(ValueError):
            return float(cell)
    if not mark:
        return amount(cell, ",") if (value := amount(cell, ".")) is None else value
    match = _parts(cell)
    digits = match["sign"] + match["digits"] if match else cell
    if grouped := GROUPED[mark].fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    try:
        return None if mark == "," and "." in digits else float(digits.replace(mark, "."))
    except ValueError:
        return None


def unit_of(cell: str) -> str:
    match = _parts(cell)
    return match["before"] + (match["after"] or "") if match else ""


def stands_apart(value: float, others: list[float]) -> bool:
    """Whether it is a code such as -999, further from all other values than they are wide."""
    if not re.fullmatch(r"-9+|99+", f"{value:.15g}") or not others[1:]:
        return False
    low, high = min(others), max(others)
    return max(low - value, value - high) > high - low


def _parts(cell: str) -> re.Match[str] | None:
    return AMOUNT.fullmatch(cell.replace("\N{MINUS SIGN}", "-"))
