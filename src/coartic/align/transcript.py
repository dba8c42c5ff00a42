"""From ordinary punctuated text to the words of a pronouncing dictionary."""

import re
from collections.abc import Callable

from coartic.errors import InputError
from coartic.spelling import tidy

# TIMIT's transcripts begin with their first and last sample.
_SAMPLE_NUMBERS = re.compile(r"^\s*0\s+\d{4,}\s")
_WORD = re.compile(r"[\w']+(?:[-.][\w']+)*")


def dictionary_words(text: str, is_known: Callable[[str], bool]) -> list[str]:
    """Raises InputError naming every word that has no pronunciation."""
    text = tidy(_SAMPLE_NUMBERS.sub("", text)).lower().replace("’", "'")
    words = []
    for word in _WORD.findall(text):
        for part in [word] if is_known(word) else re.split("[-.]", word):
            # Apostrophes at the edge are quotation marks, unless the dictionary has them: 'em.
            words.append(part if is_known(part) else part.strip("'"))
    words = [word for word in words if word]
    if unknown := [word for word in dict.fromkeys(words) if not is_known(word)]:
        raise InputError(
            f"These words are not in the dictionary: {', '.join(unknown)}. Spell out numbers, and "
            "give other words' phones with --dictionary."
        )
    if not words:
        raise InputError("Its transcript is empty. Write what was said.")
    return words
