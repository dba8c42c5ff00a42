"""Where a recording and a list that does not belong to it part."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from coartic.errors import InputError
from coartic.phrasing import counted
from coartic.segment.matching import Match
from coartic.segment.recording import Recording, Utterance

# Slips beyond both this share of the prompts and this number are not a reader's.
MOST_SLIPS, ALWAYS_ALLOWED = 0.2, 4
NO_SPEECH = "Check that it has a voice well above the noise, and on the channel that is read."
REMEDY = (
    "Check that it is this recording's list, in the order shown. If recordings have different "
    "prompts, name each row's recording in a column called file."
)


def require_fit(recording: Recording, found: Match | None, words: np.ndarray, path: Path) -> None:
    """Raise InputError unless most prompts were read, and little else that sounds like them."""
    audio, utterances, count = recording.script.audio.path, recording.utterances, len(words)
    if found is None or not utterances:
        if count > 1:
            raise InputError(f"No speech was found in {audio}. {NO_SPEECH}")
        return
    is_read = found.prompts >= 0
    is_typed = np.array([item.typed is not None for item in utterances])
    is_extra = ~is_read & (found.strangeness < 1) & ~is_typed
    allowed = max(ALWAYS_ALLOWED, MOST_SLIPS * count)
    opening = (
        f"{path} does not fit {audio}, which has {counted(len(utterances), 'utterance')} for "
        f"{counted(count, 'prompt')}."
    )
    if found.is_unheard:
        raise InputError(
            f"{opening} They part from the start ({_prompt(recording, 0)}): prompts of the same "
            f"word sound hardly more alike than others. {REMEDY} If the words do sound the same, "
            "and nobody slipped, give --in-order."
        )
    if max(count - is_read.sum(), is_extra.sum()) <= allowed:
        return
    last = _last_in_step(found.prompts, is_extra)
    prompt = found.prompts[last] + 1 if last >= 0 else 0
    place = f"after {utterances[last].end:.1f} s" if last >= 0 else "from the start"
    if prompt == count:
        parting = f"The list ends at {_prompt(recording, count - 1)}, and the reading goes on"
    elif not is_read[last + 1 :].any() and not is_extra[last + 1 :].any():
        parting = f"The list goes on from {_prompt(recording, prompt)}, and the reading stops"
    else:
        parting = f"They part at {_prompt(recording, prompt)},"
    raise InputError(
        f"{opening} {parting} {place}. {REMEDY} If utterances were split or joined, give --pause "
        f"(it was {recording.pause:.2f} s)."
    )


def require_same_count(recording: Recording, said: Sequence[Utterance], path: Path) -> None:
    if len(said) != (count := len(recording.script.prompts)):
        raise InputError(
            f"{recording.script.audio.path} has {counted(len(said), 'utterance')}, and {path} "
            f"lists {count}. --in-order needs one for each. Leave it out, correct the list, or "
            f"give --pause (it was {recording.pause:.2f} s)."
        )


def _prompt(recording: Recording, number: int) -> str:
    words = recording.script.prompts["word"]
    return f"prompt {number + 1}, {words.iloc[number]!r} on line {words.index[number]}"


def _last_in_step(prompts: np.ndarray, is_extra: np.ndarray) -> int:
    """The last utterance before slips first outweigh what was read in order since. -1 if none."""
    last, debt, done = -1, 0.0, 0
    for number, prompt in enumerate(prompts):
        debt += is_extra[number] if prompt < 0 else prompt - done - 0.5
        done = max(done, prompt + 1)
        if debt > 2 * ALWAYS_ALLOWED:
            break
        if debt <= 0 and prompt >= 0:
            last, debt = number, 0.0
    return last
