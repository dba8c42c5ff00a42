"""What was found, as the tables of a result."""

import base64
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import resample_poly

from coartic.core.corpus import Exclusion
from coartic.io.corrections import MARKS, NOTES, UTTERANCES
from coartic.segment.recording import Recording, Utterance
from coartic.tables.tokens import TIMES

LEFT_OUT, LISTEN, CORRECTED, KEPT = STATUSES = "left out", "listen", "corrected", "kept"
MOST_SKETCHED, LONGEST_HEARD_S, MARGIN_S, COLUMNS_DRAWN = 150, 4.0, 0.15, 120


def status_of(item: Utterance) -> str:
    if not item.word:
        return LEFT_OUT
    return LISTEN if item.note else CORRECTED if item.typed else KEPT


def segment_table(recordings: Sequence[Recording]) -> pd.DataFrame:
    rows = [
        {"recording": script.name, "speaker": script.speaker, "start": item.start, "end": item.end}
        | {"word": item.word, "prompt": item.prompt + 1 or None, "certainty": item.certainty}
        | {"status": status_of(item), "note": item.note}
        for script, _, utterances, _ in recordings
        for item in utterances
    ]
    return pd.DataFrame(rows).astype({"prompt": "Int64", "certainty": float})


def token_table(recordings: Sequence[Recording]) -> pd.DataFrame:
    rows = []
    for script, _, utterances, _ in recordings:
        prompts, words = script.prompts.to_dict("records"), script.prompts["word"].to_numpy()
        place = 0
        for item in utterances:
            place = item.prompt if item.prompt >= 0 else place
            if not item.word:
                continue
            # A relabelled token is described by the nearest prompt of its new word.
            same = np.flatnonzero(words == item.word)
            known = {name: prompts[place][name] for name in ("speaker", "repetition")}
            known |= prompts[same[np.abs(same - place).argmin()]] if len(same) else {}
            rows.append(
                {"file": str(script.audio.path.absolute()), "speaker": "", "word": item.word}
                | {"repetition": "", "start": item.start, "end": item.end}
                | item.marks
                | ({"channel": script.audio.channel} if script.audio.channel else {})
                | known
            )
    columns = None if rows else ["file", "speaker", "word", "repetition", *TIMES[:2]]
    return pd.DataFrame(rows, columns=columns)


def recording_table(recordings: Sequence[Recording], textgrids: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"recording": script.name, "prompts": len(script.prompts), "utterances": len(utterances)}
        | {"tokens": sum(bool(item.word) for item in utterances)}
        | {"not_found": len(script.prompts) - sum(item.prompt >= 0 for item in utterances)}
        | {"pause_s": pause, "duration": script.audio.duration, "textgrid": textgrid}
        | {"corrections": corrections.digest}
        for (script, corrections, utterances, pause), textgrid in zip(
            recordings, textgrids, strict=True
        )
    )


def tier_table(recordings: Sequence[Recording]) -> pd.DataFrame:
    """What goes into the TextGrids, where the user has put nothing."""
    rows: list[tuple[Any, ...]] = []
    for script, corrections, utterances, _ in recordings:
        theirs = set(corrections.items(MARKS))
        for item in utterances:
            rows.append((script.name, UTTERANCES, item.start, item.end, item.word))
            if item.note:
                note = f"{status_of(item).capitalize()}: {item.note}"
                rows.append((script.name, NOTES, item.start, item.end, note))
            taken: set[float] = set()
            for name, time in item.marks.items() if item.word else ():
                # Praat allows one point at a time.
                while time in taken:
                    time = round(time + 1e-4, 4)
                taken.add(time)
                if (time, time, name) not in theirs:
                    rows.append((script.name, MARKS, time, time, name))
    return pd.DataFrame(rows, columns=["recording", "tier", "start", "end", "label"])


def exclusions(recordings: Sequence[Recording]) -> Iterator[Exclusion]:
    for script, _, utterances, _ in recordings:
        prompts = script.prompts
        for item in (item for item in utterances if not item.word):
            word = prompts["word"].iloc[item.prompt] if item.prompt >= 0 else ""
            name = f"{script.name} at {item.start:.3f} s"
            yield Exclusion(name, script.speaker, word, item.note)
        ends = {item.prompt: item.end for item in utterances}
        time = 0.0
        for number, (speaker, word) in enumerate(prompts[["speaker", "word"]].to_numpy()):
            time = ends.get(number, time)
            if number not in ends:
                reason = f"No utterance was found for this prompt. It was due after {time:.1f} s."
                yield Exclusion(f"{script.name}, prompt {number + 1}", speaker, word, reason)


def sketch_table(recordings: Sequence[Recording], *, with_audio: bool) -> pd.DataFrame:
    """Waveforms for the page: the doubtful first, then each speaker's first token of each word."""
    seen: set[tuple[str, str]] = set()
    chosen = []
    for script, _, utterances, _ in recordings:
        for item in utterances:
            key = script.speaker, item.word
            if status_of(item) != KEPT or key not in seen:
                # Those that may be tokens need a decision; plain extras only a glance.
                rank = 2 if item.prompt < 0 and not item.word else STATUSES.index(status_of(item))
                chosen.append((rank + (status_of(item) in (CORRECTED, KEPT)), script, item))
            seen |= {key} if status_of(item) == KEPT else set()
    rows = []
    for _, script, item in sorted(chosen, key=lambda row: row[0])[:MOST_SKETCHED]:
        first = max(0, item.start - MARGIN_S)
        last = min(item.end + MARGIN_S, first + LONGEST_HEARD_S, script.audio.duration)
        audio = script.audio.read(min(first, max(0, last - MARGIN_S)), last)
        samples = np.nan_to_num(audio.values[:, 0])
        samples = samples / (np.abs(samples).max() or 1)
        peaks = [np.abs(part).max(initial=0) for part in np.array_split(samples, COLUMNS_DRAWN)]
        span = [item.marks.get("start", item.start), item.marks.get("end", item.end)]
        left, right = np.clip((np.array(span) - first) / (last - first), 0, 1)
        rows.append(
            {"recording": script.name, "start": item.start, "word": item.word}
            | {"status": status_of(item), "note": item.note, "from_share": left, "to_share": right}
            | {"peaks": " ".join(f"{20 * np.sqrt(peak):.0f}" for peak in peaks)}
            | {"wave": _wave(samples, audio.rate) if with_audio else ""}
        )
    return pd.DataFrame(rows)


def _wave(samples: np.ndarray, rate: float) -> str:
    factor, file = max(1, int(rate // 14_000)), io.BytesIO()
    fewer = resample_poly(0.8 * samples, 1, factor)
    soundfile.write(file, fewer, round(rate / factor), "PCM_16", format="WAV")
    return base64.b64encode(file.getvalue()).decode()
