from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.stats import spearmanr
from scipy.stats import t as student
from studies import changed, values_of, with_values

import coartic
from coartic import (
    Corpus,
    InputError,
    Interval,
    LoadedSignal,
    LoadedTiers,
    Tier,
    measure_transitions,
)
from coartic.bootstrap import ClusterBootstrap, holm
from coartic.core.tier import find_tier
from coartic.phonetics.phones import fold_phones, guess_phone_set, phone_class
from coartic.transitions.duration import time_transitions
from coartic.transitions.locus_fit import robust_slope, slope_interval
from coartic.transitions.polynomials import fit_polynomials, nearest_crossing
from coartic.transitions.recognition import edit_distance

# Accuracies of the paper's table IV, for the class pairs with at least 500 correct.
PAPER = {
    "vowel-affricate": 95.8, "vowel-fricative": 91.6, "vowel-semivowel": 83.1, "vowel-stop": 79.8,
    "vowel-nasal": 76.5, "vowel-vowel": 70.2, "vowel-aspirate": 65.4, "vowel-liquid": 62.9,
    "nasal-fricative": 84.4, "nasal-stop": 63.1, "liquid-fricative": 94.8, "liquid-stop": 83.9,
    "fricative-stop": 69.5,
}  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return coartic.simulate_transitions(tmp_path_factory.mktemp("corpus"), speakers=4, utterances=5)


@pytest.fixture(scope="module")
def corpus(folder):
    def in_memory(token):
        signal = LoadedSignal(token.signals[0].read(None, None))
        return replace(token, signals=(signal,), annotation=LoadedTiers(token.read_tiers()))

    return changed(coartic.read_utterances(folder), in_memory)


@pytest.fixture(scope="module")
def result(corpus):
    return measure_transitions(corpus)


def relabelled(token, change):
    phones = tuple(
        change(index, item) for index, item in enumerate(token.read_tiers()[0].intervals)
    )
    return replace(token, annotation=LoadedTiers([Tier("phones", phones)]))


@given(st.integers(1, 30), st.floats(0, 1), st.integers(0, 99))
def test_fits_equal_polyfit(points, share, seed):
    x = np.arange(points) - share * points
    series = np.random.default_rng(seed).normal(size=(2, points))
    fits, errors = np.empty((2, 5, 5)), np.empty((2, 5))
    fit_polynomials(x, series, fits, errors)
    assert np.isnan(fits[:, points:]).all()
    for order in range(1, min(5, points)):
        expected = np.polyfit(x, series.T, order)
        np.testing.assert_allclose(fits[:, order, : order + 1], expected[::-1].T, atol=1e-7)
        left = np.polyval(expected[:, 0], x) - series[0]
        assert errors[0, order] == pytest.approx(np.mean(left**2), abs=1e-9)


@given(st.lists(st.integers(-40, 40), min_size=1, max_size=4, unique=True))
def test_the_crossing_is_the_root_nearest_the_boundary(steps):
    roots = np.array(steps) / 5 + 0.013
    gap = np.pad(np.poly(roots)[::-1], (0, 4 - len(roots)))
    inside = roots[(roots > -3) & (roots < 6)]
    expected = inside[np.abs(inside).argmin()] if len(inside) else np.nan
    assert nearest_crossing(gap, np.zeros(5), -3.0, 6.0) == pytest.approx(
        expected, abs=1e-6, nan_ok=True
    )


def test_every_number_equals_a_plain_reimplementation(corpus, result):
    def phones_of(token):
        values, times = values_of(token), token.signals[0].track.times
        items = [i for i in token.read_tiers()[0].intervals if i.label]
        speech = values[(times >= items[0].start - 1e-9) & (times < items[-1].end - 1e-9)]
        values = (values - speech.mean(axis=0)) / speech.std(axis=0)
        inside = [(times >= i.start - 1e-9) & (times < i.end - 1e-9) for i in items]
        return [(i, values[own], times[own]) for i, own in zip(items, inside, strict=True)]

    others = [phone for t in corpus.tokens if t.speaker != "s01" for phone in phones_of(t)]
    (one, x1, t1), (two, x2, t2) = phones_of(corpus.tokens[0])[2:4]
    means = [
        np.vstack([x for i, x, _ in others if i.label == p.label]).mean(axis=0) for p in (one, two)
    ]
    halves = slice(len(x1) // 2, len(x1) + (len(x2) + 1) // 2)
    frames, steps = np.vstack([x1, x2])[halves], (np.r_[t1, t2][halves] - two.start) * 100
    measures = {
        "euclidean": lambda mean: np.linalg.norm(frames - mean, axis=1),
        "correlation": lambda mean: np.corrcoef(frames, mean)[-1, :-1],
        "dot": lambda mean: frames @ mean,
    }
    for name, measure in measures.items():
        found = result if name == "euclidean" else measure_transitions(corpus, measure=name)
        row = found.transitions.iloc[2]
        fits = [np.polyfit(steps, measure(mean), 3) for mean in means]
        roots = np.roots(fits[0] - fits[1])
        assert (row.slope_1, row.slope_2) == pytest.approx([fit[2] for fit in fits], abs=1e-4)
        assert row.offset_s == pytest.approx(roots[np.abs(roots).argmin()].real / 100, abs=1e-5)
        assert row.reference_distance == pytest.approx(
            np.linalg.norm(means[0] - means[1]), abs=1e-4
        )
        assert row.spectral_distance == pytest.approx(
            np.linalg.norm(x1.mean(0) - x2.mean(0)), abs=1e-4
        )


def test_planted_boundaries_lengths_and_slopes_are_recovered(folder, corpus):
    rows = measure_transitions(corpus, frames="centre").transitions
    planted = pd.read_csv(folder / "truth.csv").transition_s
    assert abs(rows.offset_s.median()) < 0.001
    assert rows.offset_s.abs().median() < 0.005
    assert rows.transition_s.notna().mean() > 0.95
    assert (rows.transition_s - planted).groupby(planted).mean().abs().max() < 0.005
    # A straight glide covers the distance between the references in its planted time.
    ratio = (rows.slope_1 - rows.slope_2) / 2 / (rows.reference_distance * 0.01 / planted)
    assert ratio[planted == 0.1].median() == pytest.approx(1, abs=0.15)


def frames_taken(values, split):
    phones, out = np.array([[0, split], [split, len(values)]]), np.full(2, np.nan, np.float32)
    time_transitions(values.astype(np.float32), np.ones(13), phones, np.array([0]), out)
    return out[0]


@given(st.floats(2, 15), st.floats(-2, 2), st.integers(20, 60), st.integers(20, 60))
def test_a_straight_glide_is_timed_though_its_label_is_off(frames, off, before, after):
    way = ((np.arange(before + after) - before - off) / frames + 0.5).clip(0, 1)
    values = np.outer(way, np.linspace(-3, 3, 13))
    assert frames_taken(values, before) == pytest.approx(frames, abs=0.5)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 99))
def test_steady_noise_has_no_duration(before, after, seed):
    noise = np.random.default_rng(seed).normal(size=(before + after, 13))
    assert np.isnan(frames_taken(noise, before))


def test_each_order_stands_beside_its_pool(corpus, result):
    ordered = measure_transitions(corpus, ordered=True)
    for name, column in (("asymmetry", "asymmetry_low"), ("classes", "transition_s")):
        pooled, apart = (r.tables[name].set_index("classes") for r in (result, ordered))
        row = pooled.loc["vowel-fricative"]
        assert (row.orders, apart.orders["vowel-fricative"]) == ("pooled", "single")
        assert row.forward_n + row.reverse_n == row.n
        assert row[f"forward_{column}"] == pytest.approx(apart[column]["vowel-fricative"])
        assert row[f"reverse_{column}"] == pytest.approx(apart[column]["fricative-vowel"])


def test_a_diphone_has_its_mean_and_a_jackknife_over_speakers(result):
    diphones = result.tables["diphones"]
    first = diphones.iloc[0]
    own = result.transitions.query("phone_1 == @first.phone_1 and phone_2 == @first.phone_2")
    without = [own.transition_s[own.speaker != name].mean() for name in set(own.speaker)]
    reach = student.ppf(0.975, len(without) - 1) * np.sqrt((len(without) - 1) * np.var(without))
    assert (first.n, diphones.n.sum()) == (len(own), len(result.transitions))
    assert first.transition_s == pytest.approx(own.transition_s.mean(), abs=2e-6)
    assert first.transition_high_s == pytest.approx(first.transition_s + reach, abs=1e-5)
    assert diphones.transition_low_s[diphones.n_timed < 3].isna().all()


@pytest.mark.parametrize("mistracked", [0, 1])
def test_locus_slopes_ignore_tracking_errors_and_vocal_tract_length(mistracked):
    rng, speakers, slopes, covered = np.random.default_rng(0), np.repeat(np.arange(6), 20), [], 0
    for _ in range(20):
        size = rng.uniform(0.8, 1.25, 6)[speakers]
        middle = size * rng.uniform(900, 2300, 120)
        f2 = np.array([middle, 450 * size + 0.64 * middle + rng.normal(0, 90, 120)])
        f2[mistracked, (middle < 1500) & (rng.random(120) < 0.3)] += 1200
        slopes.append(robust_slope(*f2, speakers))
        low, high = slope_interval(*f2, speakers, speakers)
        covered += low < 0.64 < high
    assert np.mean(slopes) == pytest.approx(0.64, abs=0.03)
    assert covered >= 17
    assert np.isnan(robust_slope(*f2, np.arange(120)))


def test_a_symmetric_corpus_shows_no_asymmetry(corpus, result):
    def late(_, item):
        return Interval(item.start + 0.015, item.end + 0.015, item.label)

    assert result.asymmetry.p_value[0] > 0.05
    shifted = measure_transitions(changed(corpus, lambda t: relabelled(t, late))).asymmetry.iloc[0]
    assert abs(shifted.at_crossing) < abs(shifted.asymmetry) / 2


@pytest.mark.parametrize("options", [{}, {"references": "speaker"}, {"deltas": True}])
def test_noise_is_not_separable_because_references_are_held_out(corpus, options):
    rng = np.random.default_rng(0)
    noise = changed(corpus, lambda t: with_values(t, rng.normal(size=values_of(t).shape)))
    assert measure_transitions(noise, **options).separability.accuracy.max() < 0.36


def test_a_slower_condition_has_longer_transitions(corpus):
    def at(token, name, factor):
        track = token.signals[0].track
        frames = np.arange(round((len(track) - 1) * factor) + 1) / factor
        values = CubicSpline(np.arange(len(track)), track.values)(frames)
        slowed = relabelled(token, lambda _, i: Interval(factor * i.start, factor * i.end, i.label))
        signal = LoadedSignal(replace(track, values=values, start=factor * track.start))
        return replace(slowed, name=token.name + name, signals=(signal,), metadata={"rate": name})

    tokens = [at(token, *way) for token in corpus.tokens for way in (("a", 1), ("b", 1.5))]
    result = coartic.measure_transitions(Corpus(tokens), by="rate")
    mean = result.differences.iloc[0]
    assert tuple(mean[["classes", "measure", "verdict"]]) == ("all", "transition_s", "greater")
    assert mean.value_b / mean.value_a == pytest.approx(1.5, abs=0.1)
    assert "each is compared with themselves" in coartic.summarise(result)
    alone = coartic.measure_transitions(Corpus(tokens[::2]), by="rate")
    assert "holds only 'a'" in coartic.summarise(alone)


def test_a_training_set_never_includes_what_is_scored(corpus):
    result = measure_transitions(Corpus(corpus.tokens[:2]), train=corpus)
    assert result.transitions.separable.mean() > 0.9
    assert result.excluded.token.tolist() == [token.name for token in corpus.tokens[:2]]
    with pytest.raises(InputError, match="two recordings"):
        measure_transitions(Corpus(corpus.tokens[:1]))


def test_a_misplaced_boundary_is_the_most_doubtful(corpus):
    boundary = corpus.tokens[0].read_tiers()[0].intervals[4].start

    def move(index, item):
        return item._replace(
            **{3: {"end": boundary + 0.08}, 4: {"start": boundary + 0.08}}.get(index, {})
        )

    worst = measure_transitions(
        Corpus([relabelled(corpus.tokens[0], move), *corpus.tokens[1:]])
    ).doubtful.iloc[0]
    assert worst.utterance == corpus.tokens[0].name
    assert worst.suggested_s == pytest.approx(boundary, abs=0.015)


def test_bad_labels_are_listed_and_the_run_goes_on(corpus):
    first, second, third, fourth, *rest = corpus.tokens
    tokens = [
        replace(first, annotation=None),
        relabelled(second, lambda _, item: item._replace(label="")),
        relabelled(third, lambda _, item: Interval(2 * item.start, 2 * item.end, item.label)),
        relabelled(
            fourth, lambda n, item: item._replace(label={3: "sp", 8: "zz"}.get(n, item.label))
        ),
    ]
    result = measure_transitions(Corpus([*tokens, *rest]))
    causes = ["no TextGrid", "no labelled", "labels run to"]
    assert all(
        cause in reason for cause, reason in zip(causes, result.excluded.reason, strict=True)
    )
    own = result.transitions.query("utterance == @fourth.name")
    assert len(own) == 13
    assert (own.note == "no reference").sum() == 2
    assert "no class: zz" in coartic.summarise(result)
    assert "no class" not in coartic.summarise(
        measure_transitions(Corpus([tokens[3], *rest]), classes={"ZZ": "click"})
    )


def test_the_middle_state_is_the_centre(corpus):
    def with_states(token):
        phones = token.read_tiers()[0]
        edges = [(i.start, i.start + 0.005, i.start + 0.015, i.end) for i in phones.intervals]
        states = tuple(Interval(e[n], e[n + 1], str(n)) for e in edges for n in range(3))
        return replace(token, annotation=LoadedTiers([phones, Tier("states", states)]))

    plain, early = (
        measure_transitions(c, frames="centre").transitions
        for c in (corpus, changed(corpus, with_states))
    )
    assert early.reference_distance.mean() < 0.9 * plain.reference_distance.mean()


def test_coverage_counts_what_the_source_has(corpus):
    parts = changed(
        corpus, lambda t: replace(t, metadata={"subset": "x" if t.name < "s01/u003" else "y"})
    )
    result = measure_transitions(parts)
    rows = result.transitions
    pairs = rows.phone_1.astype(str) + " " + rows.phone_2.astype(str)
    seen, wanted = set(pairs[rows.subset == "x"]), pairs[rows.subset == "y"]
    choice = "context == 'diphone' and source == 'x' and target == 'y'"
    assert result.coverage.query(choice).token_coverage.item() == pytest.approx(
        wanted.isin(seen).mean(), abs=1e-6
    )
    assert set(result.missing.query(choice).phones) == set(wanted) - seen


def test_the_command_writes_an_atlas(folder, tmp_path, coartic_command):
    options = ["--by", "speaker", "--ordered", "--show", "s01/u001@0.5", "--show", "stop-vowel"]
    status, printed = coartic_command("transitions", folder, *options, "--out", tmp_path)
    assert status == 0, printed
    result = coartic.load_result(tmp_path)
    assert {"stop-vowel", "vowel-stop"} <= set(result.classes.query("speaker == 's02'").classes)
    assert len(list((tmp_path / "figures").glob("example*.pdf"))) == 2
    crossings = coartic.read_tiers(tmp_path / "marked-textgrids" / "s01" / "u001.TextGrid")[-1]
    assert [point.start for point in crossings.intervals] == result.transitions.crossing_s[
        :15
    ].tolist()


def test_phone_sets():
    timit = [
        Interval(n, n + 1, label) for n, label in enumerate(["h#", "dcl", "jh", "ix", "tcl", "s"])
    ]
    assert guess_phone_set([i.label for i in timit]) == "timit"
    assert fold_phones(timit, "timit") == [
        (0, 1, ""),
        (1, 3, "jh"),
        (3, 4, "ih"),
        (4, 5, "t"),
        (5, 6, "s"),
    ]
    assert (guess_phone_set(["AH0", "Y", "sp"]), guess_phone_set(["ə", "y", "t"])) == (
        "arpabet",
        "ipa",
    )
    classes = {
        "t͡ʃ": "affricate",
        "g": "stop",
        "ɚ": "vowel",
        "ˈaɪ": "vowel",
        "kʰ": "stop",
        "y": "vowel",
    }
    classes |= {"n̩": "nasal", "ç": "fricative", "ãː": "vowel", "aj": "vowel", "%": None}
    assert {label: phone_class(label, "ipa") for label in classes} == classes


def test_speaker_intervals_cover_the_truth():
    rng, speakers = np.random.default_rng(0), np.repeat(np.arange(8), 20)
    values = rng.normal(size=(400, 8))[:, speakers] + rng.normal(size=(400, 160))
    found = ClusterBootstrap(np.tile(speakers, 400), rng).means(
        values.ravel(), np.repeat(np.arange(400), 160), 400
    )
    assert 0.92 < ((found.low < 0) & (found.high > 0)).mean() < 0.98
    np.testing.assert_allclose(
        holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06]
    )


def test_edit_distance():
    assert edit_distance("kitten", "sitting") == 3


def test_the_timit_sample_agrees_with_the_paper(real_data):
    result = measure_transitions(coartic.read_utterances(real_data / "timit-sample"))
    centre = result.separability.query("frames == 'centre'").set_index("measure").accuracy
    assert centre["euclidean"] >= 0.72
    assert centre["gaussian"] >= 0.82
    ours = result.classes.set_index("classes").accuracy[list(PAPER)]
    assert spearmanr(ours, list(PAPER.values())).statistic >= 0.7
    assert result.excluded.reason.str.contains("full-scale noise").all()
    # Labial stops are known to let the vowel through more than alveolar ones do.
    slopes = result.locus.set_index("consonant").slope
    assert slopes["b"] > slopes["d"]
    assert result.locus.resistance.tolist() == pytest.approx((1 - slopes).tolist(), abs=2e-6)
    seconds = result.classes.set_index("classes").transition_s
    assert seconds["vowel-semivowel"] >= 1.5 * seconds["vowel-fricative"]


def test_a_boundary_in_the_middle_of_a_real_s_has_no_duration(real_data):
    def halves(start, end, label):
        cuts = (
            [start, (start + end) / 2, end] if label == "s" and end - start >= 0.1 else [start, end]
        )
        return map(Interval, cuts, cuts[1:], [label, "half"])

    def split(token):
        phones = find_tier(token.read_tiers(), None, token.name, kind="phones").intervals
        tier = Tier("phones", tuple(half for item in phones for half in halves(*item)))
        return replace(token, annotation=LoadedTiers([tier]))

    corpus = changed(coartic.read_utterances(real_data / "timit-sample"), split)
    rows = measure_transitions(corpus, locus_tokens=0).transitions
    timed = rows.transition_s.notna().groupby(rows.phone_2 == "half").agg(["mean", "size"])
    assert timed["size"][True] > 100
    assert timed["mean"][True] <= 0.1
    assert timed["mean"][False] > 0.75


def test_phone_recognition_beats_chance(real_data):
    pytest.importorskip("pocketsphinx")
    corpus = Corpus(coartic.read_utterances(real_data / "arctic-slt").tokens[:4])
    table = measure_transitions(corpus, recogniser=coartic.recognise_phones, jobs=1).recognition
    assert 0.35 < table.accuracy.item() < 0.9
