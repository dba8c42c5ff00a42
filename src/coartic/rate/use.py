"""Training one rate model on everything, and applying it to new utterances."""

from dataclasses import asdict, replace

import numpy as np

from coartic.core.corpus import Corpus
from coartic.core.rate_model import RateModel, Retimed
from coartic.core.tier import Interval
from coartic.core.token import Token
from coartic.core.track import Track
from coartic.errors import InputError, match_name
from coartic.execution.parallel import Workers
from coartic.features.reading import describe_reading
from coartic.features.recipe import audio_of
from coartic.rate import models
from coartic.rate.astnet.settings import AstNetSettings, astnet_settings
from coartic.rate.dtw import MAX_FRAMES
from coartic.rate.pairs import RATE, pair_up, phones_in, rate_recipe, read_whole
from coartic.rate.resynthesis import overlap_add
from coartic.settings.binding import takes
from coartic.settings.options import listed
from coartic.settings.rate import TrainingSettings

# Movement this many times larger or smaller than in training is in another unit.
OTHER_UNIT = 5.0
FACTOR_LIMITS = (0.2, 5.0)
# The pauses at either end lean towards the new speech over this long, so that nothing jumps.
JOIN_S = 0.1


@takes(TrainingSettings, "rate")
def train_rate(corpus: Corpus, options: TrainingSettings) -> RateModel:
    """Fit a model to all the pairs."""
    if any(map(callable, listed(options.features))):
        raise InputError("A model cannot hold a function. Train on the tracks that it makes.")
    name, settings = (
        models.model_name(options.model),
        astnet_settings(options.size, dict(options.astnet)),
    )
    workers, seed = Workers(options.jobs, options.progress), options.seed
    paired = pair_up(corpus, options, workers)
    examples, training = (
        paired.examples,
        models.Training(len(paired.speakers), settings, seed, workers.store),
    )
    (arrays,) = workers.map(
        lambda every: models.fit(name, every, training), [examples], stage="Training"
    )
    reading = describe_reading(corpus, list(paired.utterances), paired.recipe)
    return RateModel(
        name, options.source, options.target, list(paired.recipe.features),
        list(paired.recipe.channels), paired.unit, RATE, paired.speakers,
        spread=np.mean([example.source.std(axis=0) for example in examples], axis=0).tolist(),
        settings={"seed": seed, "pairs": len(examples), "astnet": asdict(settings)}
        | {"reference_rate": paired.recipe.reference_rate, "reading": reading.lines},
        arrays=arrays,
        excluded=paired.excluded,
    )  # fmt: skip


def apply_rate(
    model: RateModel, token: Token, *, speaker: str | None = None, factor: float | None = None
) -> Retimed:
    """An utterance at the model's target rate: its track, labels, time map and any audio.

    The track is at 100 Hz, in its own units and position.

    Args:
        speaker: Whose model to use. By default the token's speaker's, or else the pooled one.
        factor: A speaking rate against the input's, such as 1.5, in place of the one learnt.
    """
    if factor is not None and not FACTOR_LIMITS[0] <= factor <= FACTOR_LIMITS[1]:
        raise InputError(
            f"The rate factor is {factor:g}. Give one from 0.2 (slower) to 5 (faster)."
        )
    who = (
        token.speaker
        if speaker is None
        else match_name(speaker, model.speakers, "speaker", place="The model")
    )
    number = 1 + model.speakers.index(who) if who in model.speakers else 0
    try:
        recipe = rate_recipe([token], model.features, model.channels)
        reference_rate = model.settings["reference_rate"]
        track, tiers, speech, filled = read_whole(
            token, replace(recipe, reference_rate=reference_rate)
        )
    except InputError as error:
        raise InputError(
            f"{token.name} does not suit a model of {', '.join(model.channels)}. {error}"
        ) from None
    values = track.values.astype(float)
    mean, size = values[speech].mean(axis=0), values[speech].std(axis=0).sum() / sum(model.spread)
    if (
        track.unit and model.unit and track.unit != model.unit
    ) or not 1 / OTHER_UNIT < size < OTHER_UNIT:
        raise InputError(
            f"{token.name} moves {size:.2g} times as far as the training data did, so it seems to "
            f"be in another unit. Convert it to the model's ({model.unit or 'not stated'})."
        )
    settings = AstNetSettings(**model.settings["astnet"])
    predict = models.predictor(
        models.model_name(model.kind),
        model.arrays,
        len(mean),
        settings,
        model.settings["seed"],
        factor,
    )
    made = predict(
        (values[speech] - mean).astype(np.float32), number, phones_in(track, tiers, speech)
    )
    spoken = made.values + mean
    before = _leaning(values[: speech.start][::-1], spoken[0] - values[speech.start])[::-1]
    after = _leaning(values[speech.stop :], spoken[-1] - values[speech.stop - 1])
    old = track.start + (speech.start + np.arange(len(made.edges))) / RATE
    shifts = old[0] + made.edges / RATE - old

    def moved(item: Interval) -> Interval:
        start, end = (round(time + float(np.interp(time, old, shifts)), 6) for time in item[:2])
        return Interval(start, end, item.label)

    notes = ["It did not stop by itself, and was cut at the step cap."] * made.hit_cap
    notes += [f"{filled} frames of dropout were filled."] * bool(filled)
    audio = None
    try:
        audio = _whole_audio(token)
    except InputError as error:
        notes.append(f"No audio was made. {error}")
    ends = audio.start + np.array([0, len(audio) / audio.rate]) if audio else track.times[[0, -1]]
    times = np.unique(np.r_[ends, old].round(6))
    time_map = np.column_stack([times, times + np.interp(times, old, shifts)]).round(6)
    return Retimed(
        token.recording.rpartition("/")[2] or token.name,
        replace(track, values=np.vstack([before, spoken, after]).round(5)),
        [replace(tier, intervals=tuple(map(moved, tier.intervals))) for tier in tiers],
        len(spoken) / (speech.stop - speech.start),
        who if number else "pooled",
        " ".join(notes),
        token.signals[0].path,
        time_map,
        overlap_add(audio, time_map) if audio else None,
    )


def _whole_audio(token: Token) -> Track | None:
    if not any(signal.is_audio for signal in token.signals):
        return None
    if token.start or token.end is not None:
        raise InputError("It is part of a longer recording. Save it as a file of its own.")
    return audio_of(token).read(None, None, MAX_FRAMES / RATE)


def _leaning(pause: np.ndarray, jump: np.ndarray) -> np.ndarray:
    return pause + np.clip(1 - np.arange(1, len(pause) + 1) / (JOIN_S * RATE), 0, 1)[:, None] * jump
