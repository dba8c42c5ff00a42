"""Recordings whose tiers are named after speakers, as "A - words" is."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coartic.core.corpus import Corpus, Exclusion
from coartic.core.tier import USUAL_NAMES, Tier, is_silence
from coartic.core.token import Annotation, Token
from coartic.errors import InputError
from coartic.io.audio import AudioFile
from coartic.io.corrections import UTTERANCES
from coartic.settings.layout import Layout
from coartic.spelling import fold

SPEECH_TIERS = (*USUAL_NAMES["words"], *USUAL_NAMES["phones"], "labels", UTTERANCES)
INTERVALS_HEARD = 30
# On their own microphone, a speaker has at least this many times the power of anyone else.
LOUDER = 2.0


@dataclass(frozen=True)
class OwnTiers:
    """An annotation without the tiers of the `others` who speak in it."""

    annotation: Annotation
    others: frozenset[str]

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.annotation.paths

    def read(self) -> Sequence[Tier]:
        return [tier for tier in self.annotation.read() if tier.speaker not in self.others]


def part_speakers(corpus: Corpus, layout: Layout, is_stated: bool) -> Corpus:
    """A token for each speaker of each recording. `is_stated` says that the user named speakers."""
    tokens, excluded, unused, by_tier = [], list(corpus.excluded), list(corpus.unused), False
    for token in corpus.tokens:
        if not (tiers := _speakers_tiers(token, layout)):
            tokens.append(token)
            continue
        stated = [name for name in tiers if is_stated and fold(name) == fold(token.speaker)]
        asked = fold((layout.tier or "").rpartition(" - ")[0])
        chosen = [name for name in tiers if fold(name) == asked] or stated or list(tiers)
        unused += [
            (f"{name} in {token.name}", "Another speaker was named.")
            for name in tiers
            if name not in chosen
        ]
        keeps = len(chosen) == 1 and (is_stated or (len(tiers) == 1 and bool(token.speaker)))
        by_tier |= not keeps
        parts = list(_parts(token, tiers, chosen, keeps))
        try:
            if is_stated and len(chosen) > 1:
                raise InputError(f"It is given as {token.speaker}'s, but {_choose(tiers)}")
            for outcome in _on_own_channels(parts, tiers) if len(chosen) > 1 else parts:
                tokens.append(outcome) if isinstance(outcome, Token) else excluded.append(outcome)
        except InputError as error:
            excluded.append(Exclusion.of(token, str(error)))
    notes = [*corpus.notes, *["Where tiers are named after speakers, those count."] * by_tier]
    return replace(corpus, tokens=tuple(tokens), excluded=excluded, unused=unused, notes=notes)


def _speakers_tiers(token: Token, layout: Layout) -> dict[str, Tier]:
    """A tier of speech for each speaker. An unreadable file is reported when it is used."""
    with suppress(InputError, OSError):
        if token.annotation and any(map(_may_name_speakers, token.annotation.paths)):
            kinds = (*SPEECH_TIERS, fold(layout.tier or "").rpartition(" - ")[2])
            found: dict[str, Tier] = {}
            for tier in token.read_tiers():
                # Utterances stand in only where there is nothing finer.
                is_spare = fold(tier.kind) == UTTERANCES and tier.speaker in found
                if tier.speaker and fold(tier.kind) in kinds and not is_spare:
                    found[tier.speaker] = tier
            return found
    return {}


def _may_name_speakers(path: Path) -> bool:
    """Far quicker than parsing every TextGrid of a corpus twice."""
    if path.suffix.lower() == ".textgrid":
        return b" - " in (data := path.read_bytes()) or b" \0-\0 " in data
    return path.suffix.lower() == ".ctm"


def _parts(token: Token, tiers: dict[str, Tier], chosen: list[str], keeps: bool) -> Iterator[Token]:
    for name in chosen:
        yield replace(
            token,
            name=token.name + f" ({name})" * (len(chosen) > 1),
            speaker=token.speaker if keeps else name,
            annotation=token.annotation and OwnTiers(token.annotation, frozenset(tiers) - {name}),
        )


def _on_own_channels(parts: list[Token], tiers: dict[str, Tier]) -> list[Token | Exclusion]:
    """With a microphone each, nobody is measured on another's."""
    if not isinstance(audio := parts[0].signals[-1], AudioFile):
        return list(parts)
    power = np.array([_power(audio, tiers[part.speaker]) for part in parts])
    if len(np.unique(power[:, power.any(axis=0)], axis=1).T) < 2:
        return list(parts)
    runner_up, loudest = np.sort(power, axis=0)[-2:]
    owners = np.where(loudest > LOUDER * runner_up, power.argmax(axis=0), -1).tolist()
    if any(owners.count(number) != 1 for number in range(len(parts))):
        raise InputError(f"It is unclear whose microphone each channel is, and {_choose(tiers)}")
    outcomes: list[Token | Exclusion] = []
    for number, part in enumerate(parts):
        channel = owners.index(number) + 1
        if audio.channel in (None, channel):
            signals = (*part.signals[:-1], replace(audio, channel=channel))
            outcomes.append(replace(part, signals=signals))
        else:
            reason = f"This speaker is on channel {channel}. Leave out --audio-channel to use both."
            outcomes.append(Exclusion.of(part, reason))
    return outcomes


def _power(audio: AudioFile, tier: Tier) -> np.ndarray:
    spoken = [
        item for item in tier.intervals if item.start < item.end and not is_silence(item.label)
    ]
    heard = spoken[:: 1 + len(spoken) // INTERVALS_HEARD]
    spans = [audio.read_channels(item.start, item.end).values for item in heard]
    if not spans:
        return np.zeros(audio.read_channels(0, 0.01).values.shape[1])
    return np.vstack(spans).var(axis=0)


def _choose(tiers: dict[str, Tier]) -> str:
    names = " or ".join(f'--tier "{tier.name}"' for tier in tiers.values())
    return f"it has tiers for several speakers. Analyse one at a time, with {names}."
