"""Whether a column of metadata holds numbers, dates or classes, and the order of its values."""

import logging
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, datetime

log = logging.getLogger(__name__)

CLASSES, NUMBERS, DATES, GRADES = "classes", "numbers", "dates", "grades"

_NUMBER = re.compile(
    r"(?P<bound>[<>≤≥]?=?) *(?P<number>[-+]?(?!0\d)(\d+[.,]?\d*|\.\d+)(e[-+]?\d\d?)?) *%?", re.I
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
# An MIC of <0.5 comes before 0.5, and one of >32 after 32.
_NUDGES = {"<": -2e-9, "<=": -1e-9, "≤": -1e-9, ">=": 1e-9, "≥": 1e-9, ">": 2e-9}
_YEAR = re.compile(r"(1[89]|20)\d\d")
_YEAR_FIRST = re.compile(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)(?:[ T][\d:.+Z-]*)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?: [\d:]+)?")
_MONTH_NAMED = ("%d-%b-%Y", "%b-%Y", "%d %b %Y", "%d %B %Y", "%b %Y", "%B %Y", "%d-%b-%y")
_GRADES = {"s": 0, "susceptible": 0, "sensitive": 0, "i": 1, "intermediate": 1, "r": 2}
_GRADES |= {"resistant": 2}
# Sequence type 585 is a name, though it looks like a number. Only its heading can tell.
_TYPING_WORD = re.compile(
    r"(ml|cg|ng)?st|cc|sc|emm|hc|baps|gpsc|.*(type|cluster|group|lineage|clade|complex|mlst)"
)
# These tell only as a heading's last word: `patient` holds names, and `patient_bmi` does not.
_NAMING_WORD = re.compile(
    r"id|no|label|class|zip|ward|patient|site|batch|run|plate|pop|population|hospital|facility"
    r"|centre|center|lab|accession|strain|allele|.*code"
)
_MEASURE_WORD = re.compile(r"age|mic|ct|count|days|size|length|depth|coverage|weight|zone")
_TIME_WORD = re.compile(r"years?|yr|date|collected|isolated|sampled")
_MOST_STRAY_WORDS = 3  # such as "unknown" or "not done", among numbers or dates


def scale_of(title: str, texts: Collection[str], are_labels: bool) -> tuple[str, dict[str, float]]:
    """The column's kind, and the value of each of its distinct texts that has one.

    With `are_labels`, the user gave it as a classification, so whole numbers are names unless the
    heading says otherwise.
    """
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()) or [""]
    grades = {text: _GRADES[text.lower()] for text in texts if text.lower() in _GRADES}
    strays = [text for text in texts if text not in grades]
    if len(strays) < len(grades) and all(len(text) > 1 for text in strays):
        return GRADES, dict(grades)
    numeric = [text for text in texts if any(map(str.isdigit, text))]
    if not numeric or len(texts) - len(numeric) > min(_MOST_STRAY_WORDS, len(numeric)):
        return CLASSES, {}
    is_measure, is_time = (any(map(w.fullmatch, words)) for w in (_MEASURE_WORD, _TIME_WORD))
    is_name = not (is_measure or is_time) and bool(
        any(map(_TYPING_WORD.fullmatch, words))
        or _NAMING_WORD.fullmatch(words[-1])
        or (are_labels and all(map(str.isdigit, numeric)))
    )
    only_like_years = not is_time and (is_name or is_measure) and all(map(_YEAR.fullmatch, numeric))
    if not only_like_years and (days := _days(title, numeric)):
        return DATES, days
    numbers = {} if is_name else _all_read(_number, numeric)
    return (NUMBERS if numbers else CLASSES), numbers


def _all_read(read: Callable[[str], float], texts: list[str]) -> dict[str, float]:
    """Empty if any text is not of the form."""
    try:
        return {text: read(text) for text in texts}
    except ValueError:
        return {}


def _number(text: str) -> float:
    if not (match := _NUMBER.fullmatch(text)):
        raise ValueError(text)
    digits = match["number"]
    number = float(digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else "."))
    return number + abs(number) * _NUDGES.get(match["bound"], 0)


def _days(title: str, texts: list[str]) -> dict[str, float]:
    day_first = _all_read(lambda text: _day(text, True), texts)
    month_first = _all_read(lambda text: _day(text, False), texts)
    if day_first and month_first and day_first != month_first:
        example = next(text for text in texts if day_first[text] != month_first[text])
        log.warning(
            f"Column {title!r}: {example} may have the day or the month first, so its dates are "
            "not put in order. Write them as YYYY-MM-DD."
        )
        return {}
    return day_first or month_first


def _day(text: str, day_first: bool) -> int:
    """A year or a month alone counts as its first day."""
    if _YEAR.fullmatch(text):
        return date(int(text), 1, 1).toordinal()
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*(int(part or 1) for part in match.groups())).toordinal()
    if (match := _YEAR_LAST.fullmatch(text)) and ("/" in text or len(match[3]) == 4):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        year = int(match[3]) if len(match[3]) == 4 else datetime.strptime(match[3], "%y").year
        return date(year, int(month), int(day)).toordinal()
    for form in _MONTH_NAMED:
        with suppress(ValueError):
            return datetime.strptime(text, form).toordinal()
    raise ValueError(text)
