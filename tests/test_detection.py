from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import changed, planted_pair, tone_audio, values_of, with_values

from coartic import Corpus, InputError, LoadedSignal, Pair, Token, Track, Triplet, find_onsets
from coartic.execution.parallel import Workers
from coartic.onsets.detect.linear import chop_linear
from coartic.onsets.detect.lstm.procedure import paper_rule
from coartic.onsets.detect.ridge import RIDGE_PER_FEATURE, try_held_out
from coartic.onsets.prepare.design import Design
from coartic.onsets.prepare.study import prepare_study
from coartic.settings.onsets import OnsetSettings

pytestmark = pytest.mark.usefixtures("no_halves")

AB = Pair("a", "b")


def uneven(corpus):
    """No repetitions, and a context that shifts the tracks and goes with the word."""

    def change(token):
        number = int(token.repetition)
        if token.word == "a" and number > 7:
            return None
        is_with = number <= (2 if token.word == "a" else 7)
        token = with_values(token, values_of(token) + 3 * is_with)
        return replace(token, repetition="", metadata={"Context": "with" if is_with else "at"})

    return changed(corpus, change)


@pytest.mark.parametrize("folds", ["repetition", "speaker"])
def test_a_planted_difference_is_detected_soon_after_it_starts(folds):
    row = find_onsets(planted_pair(), AB, folds=folds).onsets.iloc[0]
    assert 0.15 < row.detected_s < 0.19
    assert row.p_value == 0.001


def test_one_speaker_with_unequal_counts_and_no_repetitions():
    result = find_onsets(uneven(planted_pair(speakers=1, strength=12)), AB, strata="context")
    row = result.onsets.iloc[0]
    assert (row.n_a, row.n_b, row.speakers) == (7, 10, 1)
    assert 0.15 < row.detected_s < 0.21


@pytest.mark.parametrize(
    ("build", "options"),
    [(lambda corpus: corpus, {}), (uneven, {"strata": ("context",)})],
    ids=["balanced", "uneven"],
)
def test_false_onsets_are_at_the_nominal_rate(build, options):
    found = 0
    for seed in range(400):
        corpus = build(planted_pair(seed, strength=0, duration=0.1, speakers=2))
        (pair,) = prepare_study(corpus, OnsetSettings(AB, **options), Workers(1)).pairs.values()
        labels = pair.design.relabellings(199, np.random.default_rng(seed))
        detection = chop_linear(pair.frames, pair.heard_at, pair.design, labels, 0.05)
        assert (detection.frame is not None) == (detection.p_value <= 0.05)
        found += detection.frame is not None
    assert 8 <= found <= 28


def test_without_its_stratum_a_confound_is_detected():
    corpus = uneven(planted_pair(strength=0, speakers=6))
    assert find_onsets(corpus, AB).onsets.p_value[0] < 0.05


def test_changing_later_audio_leaves_the_earlier_curve_alone():
    def curve(later_seed):
        early, late, tokens = np.random.default_rng(0), np.random.default_rng(later_seed), []
        for number in range(24):
            word, rate = "ab"[number % 2], (16000, 44100)[number % 3 == 0]
            audio = tone_audio(word, early, rate)
            audio[rate // 5 :] = late.standard_normal(len(audio) - rate // 5) / 4
            signal = LoadedSignal(Track(audio[:, None], rate, ("audio",)), is_audio=True)
            tokens.append(Token(str(number), word, (signal,), speaker=str(number // 12)))
        return find_onsets(Corpus(tokens), AB).curves

    first, second = curve(1), curve(2)
    before = first.time_s <= 0.2
    pd.testing.assert_frame_equal(first[before], second[before], check_exact=True)
    assert (first.score[~before] != second.score[~before]).all()


@pytest.mark.parametrize("fold_size", [3, 20])
def test_held_out_predictions_equal_refitting_without_the_fold(fold_size):
    rng = np.random.default_rng(0)
    known, targets = (
        rng.standard_normal((4 * fold_size, 6)),
        rng.standard_normal((4 * fold_size, 2)),
    )
    folds = [slice(k * fold_size, (k + 1) * fold_size) for k in range(4)]
    predicted = np.empty_like(targets)
    for held in folds:
        x = np.vstack([np.delete(known, held, 0), np.sqrt(6 * RIDGE_PER_FEATURE) * np.eye(6)])
        y = np.vstack([np.delete(targets, held, 0), np.zeros((6, 2))])
        predicted[held] = known[held] @ np.linalg.lstsq(x, y)[0]
    by_fold = [values.reshape(4, fold_size, -1).astype(np.float32) for values in (known, targets)]
    found = try_held_out(by_fold[0][None], by_fold[1])
    np.testing.assert_allclose(found.guesses.ravel(), predicted[:, 0], atol=1e-5)
    np.testing.assert_allclose(found.products[0], np.sum(predicted * targets, axis=0), 1e-4)
    np.testing.assert_allclose(found.squares[0], np.sum(predicted**2, axis=0), 1e-4)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.integers(0, 4)), min_size=1))
def test_shuffles_keep_each_cells_counts(rows):
    is_b, cell, block = map(np.array, zip(*rows, strict=True))
    design = Design(is_b, cell, cell, block).subset(np.ones(len(rows), bool))
    labels = design.relabellings(20, np.random.default_rng(0))
    assert (labels[:, 0] == is_b).all()
    for number in np.unique(cell):
        assert (labels[cell == number].sum(axis=0) == is_b[cell == number].sum()).all()


@pytest.mark.parametrize("method", ["linear", "lstm"])
def test_tables_depend_on_neither_jobs_nor_row_order(method):
    corpus = planted_pair(duration=0.08, onset=0.0, strength=10)
    both = [Triplet("a", "b", "a")]
    options = {"method": "lstm", "trials": 2} if method == "lstm" else {}
    one = find_onsets(corpus, both, jobs=1, **options)
    two = find_onsets(Corpus(corpus.tokens[::-1]), both, jobs=2, **options)
    for name, table in one.tables.items():
        pd.testing.assert_frame_equal(table, two.tables[name], check_exact=True)


def test_a_freakishly_short_token_is_listed_and_cuts_nothing_short():
    corpus = changed(
        planted_pair(), lambda t: with_values(t, values_of(t)[:20]) if t.name == "s1-a-1" else t
    )
    result = find_onsets(corpus, AB)
    assert result.excluded.token.tolist() == ["s1-a-1"]
    assert result.curves.time_s.max() == pytest.approx(0.295)


def test_missing_values_exclude_a_token_only_on_the_channels_used():
    corpus = planted_pair()
    values_of(corpus.tokens[3])[10:30, 1] = np.nan
    assert "x2 has missing values" in find_onsets(corpus, AB).excluded.reason[0]
    assert find_onsets(corpus, AB, channels="X1").excluded.empty


def test_a_speaker_with_one_word_is_listed():
    corpus = changed(planted_pair(), lambda t: None if t.name.startswith("s2-b") else t)
    result = find_onsets(corpus, AB)
    assert set(result.excluded.speaker) == {"s2"}
    assert result.onsets.speakers[0] == 2


def test_sides_pool_words_and_one_bad_pair_does_not_stop_the_rest():
    names = {"1": "rare", "2": "c", "3": "c", "4": "c"}
    corpus = changed(
        planted_pair(),
        lambda t: replace(t, word=names.get(t.repetition, "b")) if t.word == "b" else t,
    )
    onsets = find_onsets(corpus, [Pair("a", "b+c"), Pair("a", ["rare"])]).onsets
    assert (onsets.word_b[0], onsets.n_b[0]) == ("b+c", 27)
    assert "Too few tokens" in onsets.note[1]
    assert np.isnan(onsets.p_value[1])


def test_identical_tracks_give_no_onset():
    corpus = changed(planted_pair(), lambda t: with_values(t, np.full((40, 4), 0.1)))
    row = find_onsets(corpus, AB).onsets.iloc[0]
    assert (row.p_value, row.note) == (1, "No onset was found.")


@pytest.mark.parametrize(
    ("contrast", "options", "message"),
    [
        (Pair("a", "bb"), {}, "Did you mean 'b'"),
        (Pair("a", "a+b"), {}, "both sides"),
        (AB, {"channels": "x11"}, "no channel 'x11'"),
        (AB, {"strata": "context"}, "no column 'context'"),
        (AB, {"method": "lsmt"}, "Did you mean 'lstm'"),
        (AB, {"permutations": 5}, "from 19"),
        (AB, {"trials": 3}, "for the LSTM"),
        (AB, {"ceilings": {"": 5000}}, "for formants"),
        (AB, {"jobs": 0}, "1 or more"),
        ([], {}, "nothing to compare"),
    ],
)
def test_bad_requests_say_what_to_do(contrast, options, message):
    with pytest.raises(InputError, match=message):
        find_onsets(planted_pair(), contrast, **options)


def test_lstm_detects_a_planted_difference_and_lists_its_trials():
    corpus = planted_pair(onset=0.06, strength=10, duration=0.16, speakers=5)
    result = find_onsets(corpus, AB, method="lstm", trials=3)
    assert 0.06 < result.onsets.detected_s[0] < 0.13
    assert result.trials.trial.tolist() == [1, 2, 3]
    # Five frames, and the two more that a centred delta hears.
    assert result.curves.time_s.min() == pytest.approx(0.03)


def test_lstm_false_onsets_stay_under_the_nominal_rate():
    found = [
        find_onsets(
            planted_pair(seed, strength=0, duration=0.04, speakers=2),
            AB, method="lstm", trials=4, permutations=99, seed=seed, jobs=1,
        ).onsets.p_value[0]
        for seed in range(60)
    ]  # fmt: skip
    assert np.isfinite(found).all()
    assert np.sum(np.array(found) <= 0.05) <= 4


def test_lstm_says_when_too_few_tokens_are_held_out():
    corpus = planted_pair(speakers=1, repetitions=6, duration=0.05)
    row = find_onsets(corpus, AB, method="lstm", trials=2).onsets.iloc[0]
    assert "Too few held-out tokens" in row.note
    assert np.isnan(row.p_value)


def test_the_papers_rule_takes_the_length_before_the_first_lucky_one():
    times = np.arange(5) / 10
    assert paper_rule(np.array([0.5, 0.6, 0.7, 0.5, 0.9]), times)["onset_s"] == 0.1
    assert np.isnan(paper_rule(np.array([0.7, 0.5, 0.5, 0.5, 0.9]), times)["onset_s"])
    assert np.isnan(paper_rule(np.full(5, 0.6), times)["onset_s"])
