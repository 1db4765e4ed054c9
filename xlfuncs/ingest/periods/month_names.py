"""Month names in other languages than English, from the Unicode CLDR as Babel holds it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Literal

from xlfuncs.formulas.arguments import dates

# Loading all of Babel's languages would take seconds. These write the Gregorian months as words.
_LANGUAGES = "de fr es it pt nl sv da nb fi is pl cs sk sl hr hu ro bg ru uk sr sr_Latn el tr et lv lt ca id ms af"
ENGLISH = "en"
_SHORTEST = 3
"""The fewest letters in an abbreviation."""


def plain(word: str) -> str:
    """Return a word in lower case, without accents or full stops."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("\u0131", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).strip(" .")


def english_month(word: str) -> int | None:
    return dates.month_number(plain(word))


def months_named(word: str) -> dict[str, int]:
    """Return the month that a word names in each language but English. "Listopad" is October only in Croatian."""
    return _index().get(plain(word), {}) if len(word) >= _SHORTEST and plain(word).isalpha() else {}


def month_named(word: str, language: str | None = None) -> int | None:
    """Return a word's month in a language or else in English. With no language, any that has the word will do."""
    if language == ENGLISH:
        return english_month(word)
    if language:
        return months_named(word).get(language) or english_month(word)
    return english_month(word) or next(iter(months_named(word).values()), None)


def language_of(words: Iterable[str]) -> str | None:
    """Return the language that reads the most of some words, or None if two read as many but disagree."""
    readings: dict[str, dict[str, int]] = defaultdict(dict)
    for word in set(words):
        for language, month in months_named(word).items():
            readings[language][word] = month
    most = max(map(len, readings.values()), default=0)
    best = sorted(language for language, months in readings.items() if len(months) == most)
    pairs = {pair for language in best for pair in readings[language].items()}
    return best[0] if best and len(pairs) == len(dict(pairs)) else None


def part_called(heading: str) -> Literal["month", "week"] | None:
    """Return what a heading counts, if it is some language's word for a month or a week."""
    from babel.units import format_unit

    parts: tuple[Literal["month", "week"], ...] = ("month", "week")
    for part in parts:
        words = (format_unit(1, f"duration-{part}", locale=language).split()[-1] for language in _LANGUAGES.split())
        if plain(heading) in map(plain, words):
            return part
    return None


@cache
def _index() -> dict[str, dict[str, int]]:
    from babel import Locale

    index: dict[str, dict[str, int]] = defaultdict(dict)
    for language in _LANGUAGES.split():
        months, spellings = Locale.parse(language).months, defaultdict(set)
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in months[context][width].items():
                    for spelling in _abbreviations(plain(re.split(r"[ \u2019]", name)[-1])):
                        spellings[spelling].add(month)
        for spelling, found in spellings.items():
            if len(found) == 1:  # "Jui" is June or July in French.
                index[spelling][language] = found.pop()
    return dict(index)


def _abbreviations(name: str) -> set[str]:
    """Return each prefix of a name, and a short name without its vowels, as Windows writes "Mrz"."""
    cut = {name[:end] for end in range(_SHORTEST, len(name) + 1)}
    consonants = name[:1] + re.sub("[aeiou]", "", name[1:])
    return cut | {consonants} if len(consonants) == _SHORTEST else cut
