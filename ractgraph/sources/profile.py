"""The statistics, shapes and sketch of one column's sampled values."""

import math
import re
import string
import unicodedata
from collections import Counter
from functools import lru_cache
from operator import itemgetter, mul

from ractgraph.model.schema import Masking, Profile
from ractgraph.overlap import key_name, make_sketch
from ractgraph.sources.spelling import Reading, comparable, magnitude

_PATTERNS = 5
_PATTERN_LENGTH = 24
_ERA_DAYS = 4096.0  # about eleven years
_PUNCTUATION = ".,;:!?'\"-()/"
_RUN = re.compile(r"(.)\1+")
_NOT_DIGIT = re.compile(r"\D")


class _CharacterClasses(dict[int, str]):
    """For `str.translate`: letters become A or a, digits 9, and other scripts' symbols *."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in string.punctuation:
            kind = character
        elif character.isspace():
            kind = " "
        else:
            category = unicodedata.category(character)
            kind = "A" if category == "Lu" else {"L": "a", "M": "a", "N": "9"}.get(category[0], "*")
        self[code] = kind
        return kind


_CLASSES = _CharacterClasses({0: "\0"})  # NUL parts the values of a column


def make_profile(
    values: list[str], nulls: int, reading: Reading, holds: Masking | None, key: bytes, exact: bool
) -> Profile:
    """`exact`: every value may be shown, and so the smallest and the largest may."""
    count = len(values)
    forms = Counter("\0".join(values).translate(_CLASSES).split("\0"))
    patterns: dict[str, float] = {}
    length = square = spaces = punctuation = special = digits = 0.0
    for form, times in forms.items():
        pattern, form_spaces, form_punctuation, form_special, form_digits = _measure(form)
        patterns[pattern] = patterns.get(pattern, 0.0) + times / count
        length += times * len(form)
        square += times * len(form) ** 2
        spaces += times * form_spaces
        punctuation += times * form_punctuation
        special += times * form_special
        digits += times * form_digits
    if len(patterns) > 1:
        patterns = dict(sorted(patterns.items(), key=itemgetter(1), reverse=True)[:_PATTERNS])

    standard = reading.standard
    distinct = set(values)
    if holds == "phone":
        compared = {_NOT_DIGIT.sub("", value) for value in distinct}
    else:
        compared = {comparable(standard.get(value, value)) for value in distinct}
    sketch, rate = make_sketch(compared, key)

    minimum = maximum = mean = deviation = None
    if not holds and reading.kind != "boolean" and standard:
        numbers = [magnitude(reading.kind, standard[v]) for v in values if v in standard]
        if numbers:
            minimum, maximum, mean = min(numbers), max(numbers), sum(numbers) / len(numbers)
            offsets = [number - mean for number in numbers]
            deviation = math.sqrt(sum(map(mul, offsets, offsets)) / len(numbers))
            if not exact:
                band = _era if reading.kind == "date" else _octave
                minimum, maximum, mean = band(minimum)[0], band(maximum)[1], sum(band(mean)) / 2
                deviation = sum(_octave(deviation)) / 2
    return Profile(
        kind=reading.kind,
        count=count,
        nulls=nulls,
        distinct=len(distinct),
        mean_length=length / count,
        length_deviation=math.sqrt(max(square / count - (length / count) ** 2, 0.0)),
        spaces=spaces / count,
        punctuation=punctuation / count,
        special=special / count,
        digits=digits / count,
        minimum=minimum,
        maximum=maximum,
        mean=mean,
        deviation=deviation,
        patterns=patterns,
        sketch=sketch,
        sketch_rate=rate,
        sketch_key=key_name(key),
    )


def shape_of(value: str) -> str:
    """`Ada King` gives `Aa Aa`."""
    return _measure(value.replace("\0", "*").translate(_CLASSES))[0] if value else ""


def _octave(number: float) -> tuple[float, float]:
    """The powers of two on both sides: 81,234 lies between 65,536 and 131,072."""
    near = math.copysign(2.0 ** (math.frexp(number)[1] - 1), number) if number else 0.0
    return min(near, 2 * near), max(near, 2 * near)


def _era(day: float) -> tuple[float, float]:
    start = day // _ERA_DAYS * _ERA_DAYS
    return start, start + _ERA_DAYS


@lru_cache(maxsize=1 << 13)
def _measure(form: str) -> tuple[str, float, float, float, float]:
    """A form's pattern, and its shares of spaces, punctuation, special characters and digits."""
    length = len(form)
    spaces, digits = form.count(" "), form.count("9")
    symbols = length - spaces - digits - form.count("a") - form.count("A")
    punctuation = sum(map(form.count, _PUNCTUATION)) if symbols else 0
    pattern = _RUN.sub(itemgetter(1), form[: 4 * _PATTERN_LENGTH])[:_PATTERN_LENGTH].rstrip()
    special = symbols - punctuation
    return pattern, spaces / length, punctuation / length, special / length, digits / length
