"""The tokens of one pair, aligned at their start and trimmed to one length."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from coartic.core.contrast import side_name
from coartic.core.corpus import Exclusion
from coartic.core.token import Token
from coartic.errors import InputError
from coartic.execution.resuming import fingerprint
from coartic.features.dropouts import describe_dropout
from coartic.onsets.prepare.comparisons import Sides
from coartic.onsets.prepare.design import (
    MOST_FOLDS,
    Design,
    blocks_by_turn,
    natural_order,
    number_labels,
)
from coartic.onsets.prepare.frames import Production
from coartic.settings.onsets import OnsetSettings

FEWEST_TOKENS = 5
FEWEST_FRAMES = 8
FEWEST_BLOCKS = 3
# The LSTM's time grows with the square of the length.
MOST_FRAMES = {"linear": 5_000, "lstm": 600}


@dataclass(frozen=True, eq=False)
class PairData:
    """`frames` has shape (tokens, time, channels), with the frames' centres in `times`."""

    sides: Sides
    productions: Sequence[Production]
    design: Design
    frames: np.ndarray
    times: np.ndarray
    look_ahead: float

    @property
    def step(self) -> float:
        return float(self.times[1] - self.times[0])

    @property
    def has_window(self) -> bool:
        """Interpolation looks only one frame ahead."""
        return self.look_ahead > 1.01 * self.step

    @property
    def heard_at(self) -> np.ndarray:
        """A frame is known only once its last sample is in: chopping must not hear the future."""
        return self.times + self.look_ahead

    @property
    def channels(self) -> tuple[str, ...]:
        return self.productions[0].frames.channels

    @property
    def tokens(self) -> list[Token]:
        return [production.token for production in self.productions]

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(token.speaker for token in self.tokens))

    @property
    def units(self) -> Sequence[Hashable]:
        """What was sampled: the speakers or, if there is only one, the tokens.

        Tokens go by number, because a pair may be analysed on copies in another process.
        """
        return self.speakers if self.design.speakers > 1 else [p.number for p in self.productions]

    def token_times(self, name: str) -> np.ndarray:
        """A time such as "landmark" for each token, from its start; NaN where none is given."""
        given = np.array([getattr(token, name) for token in self.tokens], dtype=float)
        return given - [production.origin for production in self.productions]


def find_unfit(productions: Sequence[Production]) -> dict[Production, str]:
    """Tokens that were read but cannot be compared, each with its reason."""
    return _short_tokens(productions) | _copies(productions)


def _short_tokens(productions: Sequence[Production]) -> dict[Production, str]:
    """Tokens so much shorter than the rest of their word that they would cut the study short."""
    by_word: dict[str, list[Production]] = {}
    for production in productions:
        by_word.setdefault(production.token.word, []).append(production)
    short = {}
    for word, group in by_word.items():
        lengths = np.array([len(production.frames) for production in group])
        low, median, high = np.percentile(lengths, [25, 50, 75])
        # Tukey's far-out fence, kept between a half and nine tenths of the usual length.
        fence = np.clip(low - 3 * (high - low), 0.5 * median, 0.9 * median)
        for production, length in zip(group, lengths, strict=True):
            if length < FEWEST_FRAMES:
                short[production] = (
                    f"It has {length} frames, and at least {FEWEST_FRAMES} are needed."
                )
            elif length < fence:
                short[production] = (
                    f"It is far shorter than other tokens of {word!r} ({length} frames against a "
                    f"median of {median:.0f}), and would cut them all short."
                )
    return short


def _copies(productions: Sequence[Production]) -> dict[Production, str]:
    """A copy on both sides of a cross-validation split would be recognised, not classified."""
    alike: dict[str, list[Production]] = {}
    for production in sorted(productions, key=lambda candidate: len(candidate.token.name)):
        alike.setdefault(fingerprint(production.frames.values), []).append(production)
    distinct = Counter(word for group in alike.values() for word in {p.token.word for p in group})
    copies: dict[Production, str] = {}
    for first, *others in alike.values():
        # A word whose tokens are all the same was made without noise.
        if not others or all(distinct[copy.token.word] == 1 for copy in (first, *others)):
            continue
        if all(copy.token.word == first.token.word for copy in others):
            copies |= dict.fromkeys(others, f"It is a copy of {first.token.name}, which is used.")
        else:
            both = f"{first.token.name} and {others[0].token.name}"
            reason = f"One signal is given as different words, in {both}. Correct the labels."
            copies |= dict.fromkeys([first, *others], reason)
    return copies


def assemble_pair(
    sides: Sides,
    productions: Sequence[Production],
    settings: OnsetSettings,
    exclude: Callable[[Exclusion], None],
) -> PairData:
    """Raises InputError if too little is left. Tokens left out are passed to `exclude`."""
    kept = [p for p in productions if p.token.word in sides.a + sides.b]

    def drop(reasons: Sequence[str]) -> list[Production]:
        for production, reason in zip(kept, reasons, strict=True):
            if reason:
                exclude(Exclusion.of(production.token, reason, sides.name))
        left = [production for production, reason in zip(kept, reasons, strict=True) if not reason]
        _require_enough(sides, left)
        return left

    _require_enough(sides, kept)
    length = min(len(production.frames) for production in kept)
    if length > (most := MOST_FRAMES[settings.method]):
        raise InputError(
            f"Its tokens have {length:,} frames, and the {settings.method} method takes up to "
            f"{most:,}. End them sooner."
        )
    kept = drop([describe_dropout(production.frames, length) for production in kept])
    present = {(_cell(p, settings), p.token.word in sides.b) for p in kept}
    alike = " and ".join(["speaker", *settings.strata])
    kept = drop(
        [
            ""
            if (_cell(p, settings), p.token.word in sides.a) in present
            else f"No token of the other word has the same {alike}, so it has no comparison."
            for p in kept
        ]
    )
    first = kept[0].frames
    return PairData(
        sides,
        kept,
        _design(sides, kept, settings),
        np.stack([production.frames.values[:length] for production in kept]),
        first.times[:length],
        max(production.frames.look_ahead for production in kept),
    )


def _cell(production: Production, settings: OnsetSettings) -> tuple[str, ...]:
    labels = production.token.labels
    return tuple(labels.get(name, "") for name in ("speaker", *settings.strata))


def _require_enough(sides: Sides, productions: Sequence[Production]) -> None:
    counts = Counter(production.token.word in sides.b for production in productions)
    for side, count in ((sides.a, counts[False]), (sides.b, counts[True])):
        if count < FEWEST_TOKENS:
            raise InputError(
                f"Too few tokens: {side_name(side)!r} has {count} that can be used, and each side "
                f"needs at least {FEWEST_TOKENS}. Record more, or pool several words."
            )


def _design(sides: Sides, productions: Sequence[Production], settings: OnsetSettings) -> Design:
    tokens = [production.token for production in productions]
    is_b = np.array([token.word in sides.ordered.b for token in tokens])
    speaker = number_labels(token.speaker for token in tokens)
    cell = number_labels(_cell(production, settings) for production in productions)
    block = natural_order([token.repetition for token in tokens])
    if settings.folds == "speaker":
        if speaker.max() < 1:
            raise InputError("Holding out speakers takes at least two. Use folds by repetition.")
        block = speaker
    elif block.max() + 1 < FEWEST_BLOCKS:
        block = blocks_by_turn(is_b, cell) % MOST_FOLDS
    return Design(is_b, speaker, cell, block)
