"""The tables and figure from which an onset can be judged."""

import numpy as np
import pandas as pd
import pytest
from studies import AB, QUICK, changed, planted_pair, values_of, with_values, write_audio_study

from coartic import evidence_figure, find_onsets, read_corpus
from coartic.onsets.describe.strength import measure_strength
from coartic.onsets.prepare.design import Design
from coartic.simulate.planted import Effect

TIMES = np.arange(60) / 200


@pytest.fixture(scope="module")
def study():
    corpus = planted_pair(strength=10, speakers=4)
    return corpus, find_onsets(corpus, AB, **QUICK)


def test_the_mean_signals_are_the_tokens_means(study):
    corpus, result = study
    means = {w: np.mean([values_of(t) for t in corpus.tokens if t.word == w], 0) for w in "ab"}
    signals = result.signals.query("channel == 'x2'")
    np.testing.assert_allclose(signals.mean_a, means["a"][:, 1], atol=1e-4)
    np.testing.assert_allclose(signals.difference, (means["b"] - means["a"])[:, 1], atol=1e-4)
    assert signals.difference_se[:25].mean() == pytest.approx(np.sqrt(2 / 40), rel=0.15)


def test_the_mean_spectra_show_the_tone_that_was_added(tmp_path):
    result = find_onsets(
        read_corpus(write_audio_study(tmp_path)), AB, **QUICK | {"groups": {"energy": "c0"}}
    )
    late = result.signals.query("time_s > 0.2").groupby("frequency_hz").difference.mean()
    assert late.idxmax() == pytest.approx(1200, rel=0.12)
    assert len(evidence_figure(result).axes) >= 5


def test_the_distribution_has_the_printed_median_and_interval(study):
    row, table = study[1].onsets.iloc[0], study[1].distributions
    so_far = np.interp(
        [row.onset_low_s, row.onset_s, row.onset_high_s],
        table.time_s + 0.0005,
        table.density.cumsum() / 1000,
    )
    np.testing.assert_allclose(so_far, [0.025, 0.5, 0.975], atol=0.005)


@pytest.mark.parametrize(("speakers", "repetitions"), [(1, 12), (5, 6), (24, 1)])
@pytest.mark.parametrize("strength", [0, 1.5, 5])
def test_strength_is_nearly_unbiased_and_its_band_covers(speakers, repetitions, strength):
    number = np.arange(2 * speakers * repetitions)
    is_b, speaker = number % 2 == 1, number // (2 * repetitions)
    frames = np.random.default_rng(0).standard_normal((len(number), 400, 6))
    frames[is_b, :, 0] += strength
    table = measure_strength(frames, np.arange(400), Design(is_b, speaker, speaker, 0 * speaker))
    square = np.mean(table.strength * table.strength.abs())
    assert square == pytest.approx(strength**2, rel=0.15, abs=0.1)
    assert ((table.strength_low <= strength) & (strength <= table.strength_high)).mean() > 0.88


def test_every_stretch_is_listed():
    bumps = sum(Effect(at, shape="rise and fall", rise=0.03).share(TIMES) for at in (0.06, 0.22))
    corpus = changed(
        planted_pair(strength=0),
        lambda t: with_values(t, values_of(t) + 3 * bumps[:, None] * (t.word == "b")),
    )
    stretches = find_onsets(corpus, AB, **QUICK).stretches
    np.testing.assert_allclose(stretches.start_s, [0.07, 0.23], atol=0.01)
    np.testing.assert_allclose(stretches.strength, 6, rtol=0.25)
    assert stretches.end_s[0] < 0.18


def test_leaving_out_a_late_speaker_makes_the_onset_earlier():
    def plant(token):
        rise = Effect(0.18 if token.speaker == "s2" else 0.12).share(TIMES)
        return with_values(token, values_of(token) + 8 * rise[:, None] * (token.word == "b"))

    result = find_onsets(changed(planted_pair(strength=0), plant), AB, **QUICK)
    moves = result.stability.query("tokens == 'without speaker'").set_index("speaker").move_s
    np.testing.assert_allclose(moves[["s1", "s2", "s3"]], [0.01, -0.02, 0.01], atol=0.007)
    assert result.onsets.speaker_move_s[0] == pytest.approx(-moves["s2"], abs=1e-5)


def test_halves_of_weak_contrasts_lie_further_apart():
    gaps = pd.DataFrame(
        [
            find_onsets(planted_pair(seed, strength=own), AB, **QUICK).onsets.halves_gap_s[0]
            for own in (2.5, 30)
        ]
        for seed in range(3)
    ).median()
    assert gaps[0] > 3 * gaps[1] > 0
