import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter1d
from studies import changed, values_of, with_values

import coartic
from coartic import Corpus, InputError, LoadedSignal, LoadedTiers, Token, Track, dtw, evaluate_rate
from coartic.rate.astnet.settings import SIZES
from coartic.rate.choice import model_differences
from coartic.rate.pairs import Example
from coartic.rate.scoring import RATIOS, SCORES, score, shape_error
from coartic.rate.tables import scores as scores_table
from coartic.rate.timing import map_by_dtw, retime

TINY = {"epochs": 3, "tuning_epochs": 1, "encoder": 16, "decoder": 16, "frames_per_step": 20}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return coartic.simulate_rate(tmp_path_factory.mktemp("rate"))


@pytest.fixture(scope="module")
def corpus(folder):
    def in_memory(token):
        signal = LoadedSignal(token.signals[0].read(None, None))
        return replace(token, signals=(signal,), annotation=LoadedTiers(token.read_tiers()))

    return changed(coartic.read_utterances(folder / "utterances.csv"), in_memory)


@pytest.fixture(scope="module")
def few(corpus):
    return changed(
        corpus, lambda t: t if t.metadata["sentence"] < "009" and t.speaker < "s3" else None
    )


@pytest.fixture(scope="module")
def warp(corpus):
    return coartic.train_rate(corpus, "neutral", "fast")


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = coartic.simulate_rate(tmp_path_factory.mktemp("raw"), size="few")
    return coartic.read_utterances(folder / "utterances.csv")


@pytest.fixture(scope="module")
def scored(few):
    result = evaluate_rate(few, models="affine")
    return replace(result, settings=result.settings | {"models": ["identity", "warp", "affine"]})


@pytest.fixture(scope="module")
def hummed(tmp_path_factory):
    """A recording of three hums, and a model of a speaker who slows down only between them."""
    folder, rng = tmp_path_factory.mktemp("hums"), np.random.default_rng(0)
    for sentence, lengths in enumerate(rng.uniform(0.12, 0.2, (6, 7))):
        for condition, gap in (("neutral", 1), ("slow", 2.5)):
            edges = np.cumsum(lengths * [1, 1, gap, 1, gap, 1, 1])
            times = np.arange(0, edges[-1], 1 / 16000)
            hum = 0.3 * np.sin(2 * np.pi * 150 * times) * (np.searchsorted(edges, times) % 2)
            audio = Track((hum + rng.normal(0, 1e-3, len(hum)))[:, None], 16000, ("audio",))
            coartic.write_track(path := folder / f"{sentence}-{condition}.wav", audio)
            hums = tuple(coartic.Interval(*span, "m") for span in edges[:6].reshape(3, 2))
            coartic.write_tiers(path.with_suffix(".TextGrid"), [coartic.Tier("words", hums)])
    corpus = coartic.read_utterances(folder, pattern="{sentence}-{condition}")
    coartic.save_rate_model(coartic.train_rate(corpus, "neutral", "slow"), folder / "model")
    return folder / "0-neutral.wav", folder / "model"


def waves(frames, seed):
    return np.sin(np.arange(frames)[:, None] * np.random.default_rng(seed).uniform(0.05, 0.15, 4))


def overall(result):
    return result.scores.query("speaker == 'all'").set_index("model")


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 5), st.integers(0, 99))
def test_dtw_equals_dtaidistance(rows, columns, channels, seed):
    pytest.importorskip("dtaidistance")
    from dtaidistance import dtw as reference
    from dtaidistance import dtw_ndim

    first, second = (
        np.random.default_rng([seed, n]).normal(size=(n, channels)) for n in (rows, columns + 40)
    )
    total, costs = dtw_ndim.warping_paths_fast(first, second, inner_dist="euclidean")
    distance, path = dtw(first, second)
    assert path.tolist() == [list(step) for step in reference.best_path(costs)]
    assert distance == pytest.approx(total / len(path))


def test_dtw_refuses_what_it_cannot_do():
    for first, message in ((np.full((5, 1), np.nan), "missing"), (np.zeros((10**6, 1)), "6,000")):
        with pytest.raises(InputError, match=message):
            dtw(first, np.zeros((1000, 1)))


def test_a_planted_warp_is_recovered():
    source = np.cumsum(np.random.default_rng(0).normal(size=(200, 6)), axis=0)
    edges = np.interp(np.arange(201), [0, 100, 200], [0, 60, 200])
    assert np.abs(map_by_dtw(source, retime(source, edges)) - edges).mean() < 1


def test_a_planted_affine_map_is_recovered():
    rng, tokens, matrix = np.random.default_rng(0), [], np.array([[0.7, 0.2], [0.0, 0.9]])
    for number in range(8):
        values = np.sin(np.arange(150)[:, None] * rng.uniform(0.05, 0.2, 2)) * 5
        for condition, own in (("neutral", values), ("fast", values @ matrix)):
            facts = {"sentence": str(number), "condition": condition}
            signal = LoadedSignal(Track(own, 100, ("a", "b")))
            tokens.append(Token(f"{number}{condition}", "", (signal,), metadata=facts))
    scores = overall(evaluate_rate(Corpus(tokens), models=["diagonal", "affine"]))
    assert scores.dtw.affine < 0.05 < scores.dtw.diagonal < scores.dtw.identity
    assert scores.sdat_ratio.affine == pytest.approx(1, abs=0.01)


def test_warp_beats_the_baselines_on_a_few_dozen_sentences(corpus):
    two = changed(corpus, lambda t: t if t.speaker < "s3" else None)
    result = evaluate_rate(two, "neutral", "slow", models=["warp", "stretch", "affine"])
    scores = overall(result)
    assert 5.6 < scores.dtw.identity < 8.3
    assert scores.dtw.warp < 0.9 * scores.dtw.affine < scores.dtw.identity
    assert scores.duration_error.warp < scores.duration_error.stretch
    assert 0.95 < scores.sdat_ratio.warp < 1.05
    assert scores.dtw_change_high.warp < 0
    assert (result.utterances.groupby("sentence").fold.nunique() == 1).all()
    errors = result.phone_durations.set_index("model").error_s.abs().groupby("model").mean()
    assert errors.warp < errors.stretch < errors.identity
    assert coartic.summarise(result).startswith("Use warp")


@pytest.mark.parametrize("target", ["fast", "slow"])
def test_warp_moves_like_speech_from_few_pairs_without_labels(raw, target):
    scores = overall(evaluate_rate(raw, "neutral", target, models=["stretch", "affine", "warp"]))
    # In fast speech, affine gains some 4% on DTW by being too long, which leaves them about level.
    assert scores.dtw.warp < {"fast": 1.03, "slow": 1}[target] * scores.dtw.affine
    assert scores.shape_error.warp < scores.shape_error.affine
    assert scores.duration_error.warp < scores.duration_error.stretch
    assert scores.loc["warp", list(RATIOS)].tolist() == pytest.approx([1, 1, 1], abs=0.25)


@given(st.floats(0.1, 3), st.floats(1, 5))
def test_shrinking_and_stretching_leave_the_shape_error_alone(size, length):
    made, true = (waves(frames, seed) for frames, seed in ((150, 0), (110, 1)))
    edges = np.linspace(0, round(150 * length), 151)
    gamed = size * retime(made, edges, is_smooth=True)
    assert shape_error(gamed, true) == pytest.approx(shape_error(made, true), rel=1e-3)


def test_the_scores_of_the_same_movement_at_twice_the_rate():
    true = waves(2000, 0)
    found = dict(zip(SCORES, score(true[::2], true), strict=True))
    ratios = [found[name] for name in ("duration_error", *RATIOS)]
    assert ratios == pytest.approx([0.5, 1, 2, 8], rel=0.03)
    assert found["shape_error"] < 0.05 * shape_error(waves(2000, 1), true)


@pytest.mark.parametrize(
    ("affine", "warp", "verdict"),
    [
        ((5, 0.5), (4, 0.1), "Use warp"),
        ((4, 0.1), (5, 0.1), "Use affine"),
        ((4, 0.1), (4, 0.1), "affine and warp tie"),
        ((4, 0.5), (5, 0.1), "No model is best at both: affine has the closest shape, and warp"),
    ],
)
def test_the_verdict_follows_the_paired_intervals(scored, affine, warp, verdict):
    rows, parts = scored.utterances.query("model == 'identity'"), []
    # Sentences differ far more than models do, so only paired intervals can tell models apart.
    hardness = 10.0 * rows.sentence.astype(int)
    for sign, (name, planted) in enumerate(
        {"identity": (9, 0.9), "warp": warp, "affine": affine}.items()
    ):
        noise = 0.01 * (-1.0) ** (sign + rows.sentence.astype(int))
        shape, duration = (hardness + value + noise for value in planted)
        parts.append(rows.assign(model=name, shape_error=shape, duration_error=duration))
    utterances = pd.concat(parts)
    tables = {"utterances": utterances, "model_differences": model_differences(utterances, 0)}
    tables["phone_durations"] = scored.phone_durations[:0]
    tables["scores"] = scores_table(utterances, np.random.default_rng(0))
    assert coartic.summarise(replace(scored, tables=scored.tables | tables)).count(verdict) == 1


@pytest.mark.parametrize("factor", [None, 0.2, 2.5])
def test_audio_and_labels_follow_the_time_map(tmp_path, coartic_command, hummed, factor):
    recording, model = hummed
    options = ["--factor", factor] if factor else []
    for out in ("new", "again"):
        assert (
            coartic_command("rate", "apply", model, recording, *options, "--out", tmp_path / out)[0]
            == 0
        )
    assert (tmp_path / "new/0-neutral.wav").read_bytes() == (
        tmp_path / "again/0-neutral.wav"
    ).read_bytes()
    row = pd.read_csv(tmp_path / "new" / "applied.csv").iloc[0]
    old, new = pd.read_csv(tmp_path / "new" / row.time_map).to_numpy().T
    before, after = (
        np.array(
            [
                i[:2]
                for i in coartic.read_tiers(path.with_suffix(".TextGrid"))[0].intervals
                if i.label
            ]
        )
        for path in (recording, tmp_path / "new" / row.audio)
    )
    np.testing.assert_allclose(after, np.interp(before, old, new), atol=1e-5)
    parselmouth = pytest.importorskip("parselmouth")
    sound = parselmouth.Sound(str(tmp_path / "new" / row.audio))
    assert sound.duration == pytest.approx(new[-1], abs=1e-3)
    is_loud = maximum_filter1d(np.abs(sound.values[0]), 160) > 0.1
    heard = sound.xs()[np.flatnonzero(np.diff(is_loud))]
    np.testing.assert_allclose(heard, after.ravel(), atol=0.012 / min(1, factor or 1))
    pitch = sound.to_pitch().selected_array["frequency"]
    assert np.median(pitch[pitch > 0]) == pytest.approx(150, rel=0.02)
    if not factor:
        # Only the gaps were lengthened in training, so an even stretch would not do.
        hums, gaps = (np.diff(after.ravel()) / np.diff(before.ravel()))[:4].reshape(2, 2).T
        assert gaps.min() > 1.3 * hums.max()


def test_warp_works_without_phone_labels(warp, corpus):
    tokens = {token.name: token for token in corpus.tokens}
    source, true = tokens["s1/neutral/001.ema"], tokens["s1/fast/001.ema"].signals[0].track
    made = [coartic.apply_rate(warp, t).track for t in (source, replace(source, annotation=None))]
    assert len(made[0]) != len(made[1])
    untouched = dtw(source.signals[0].track.on_clock(0, 100).values, true.on_clock(0, 100).values)[
        0
    ]
    assert all(dtw(own.values, true.on_clock(0, 100).values)[0] < 0.8 * untouched for own in made)


def test_no_test_sentence_is_trained_on(few, monkeypatch):
    from coartic.rate import evaluation

    seen, run = [], evaluation.run_fold
    monkeypatch.setattr(evaluation, "run_fold", lambda fold: seen.append(fold) or run(fold))
    evaluate_rate(few, models="stretch", jobs=1)
    assert len(seen) == 8
    assert not any({e.sentence for e in f.train} & {e.sentence for e in f.test} for f in seen)


def test_unpaired_and_gappy_utterances_are_listed(few):
    def spoil(token):
        values = values_of(token).copy()
        values[100 : {"s1/fast/001.ema": 200, "s1/fast/002.ema": 103}.get(token.name, 0)] = np.nan
        return with_values(token, values)

    result = evaluate_rate(changed(few, spoil), models="affine")
    assert result.excluded.token.tolist() == ["s1/fast/001.ema", "s1/neutral/001.ema"]
    assert result.dropouts.frames_filled.tolist() == [3]
    assert result.utterances.dtw.notna().all()


@given(st.floats(0.4, 2.5))
def test_a_rate_factor_sets_the_duration_and_labels_follow(warp, corpus, factor):
    token = corpus.tokens[0]
    made = coartic.apply_rate(warp, token, factor=factor)
    assert made.duration_ratio == pytest.approx(1 / factor, abs=0.01)
    before, after = token.read_tiers()[0].intervals, made.tiers[0].intervals
    assert [item.label for item in after] == [item.label for item in before]
    assert all(item.end > item.start for item in after)
    assert after[-1].end == pytest.approx(made.track.times[-1], abs=0.02)


def test_a_factor_of_one_changes_nothing_and_a_stranger_gets_the_pooled_model(warp, corpus):
    token = replace(corpus.tokens[0], speaker="someone else")
    made = coartic.apply_rate(warp, token, factor=1)
    original = token.signals[0].track.on_clock(0, 100).values
    assert np.abs(made.track.values - original).mean() < 0.15
    assert made.speaker_model == "pooled"


def test_train_and_apply_from_the_command_line(folder, tmp_path, coartic_command):
    model, file = tmp_path / "model", folder / "s2" / "neutral" / "001.ema"
    assert (
        coartic_command(
            "rate", "train", folder / "utterances.csv", "--target", "slow", "--out", model
        )[0]
        == 0
    )
    assert sorted(path.name for path in model.iterdir()) == [
        "excluded.csv",
        "model.json",
        "model.safetensors",
    ]
    assert json.loads((model / "model.json").read_text())["channels"][:2] == ["ULx", "ULz"]
    assert (
        coartic_command("rate", "apply", model, file, "--speaker", "s2", "--out", tmp_path / "new")[
            0
        ]
        == 0
    )
    made, true = (
        coartic.read_track(tmp_path / "new" / "001.csv"),
        coartic.read_track(str(file).replace("neutral", "slow")),
    )
    assert made.times[-1] == pytest.approx(true.times[-1], rel=0.15)
    np.testing.assert_allclose(made.values.mean(axis=0), true.values.mean(axis=0), atol=3)
    assert coartic.read_tiers(tmp_path / "new" / "001.TextGrid")[0].name == "phones"
    table = pd.read_csv(tmp_path / "new" / "001.csv")
    for bad, message in (
        (table.drop(columns="TTz"), "no channel 'TTz'"),
        ((table / 10).assign(time=table.time), "another unit"),
    ):
        bad.to_csv(tmp_path / "bad.csv", index=False)
        assert (
            message
            in coartic_command(
                "rate", "apply", model, tmp_path / "bad.csv", "--out", tmp_path / "x"
            )[1]
        )


def test_the_report_with_neural_models(few, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    models = ["dnn", "astnet-subject", "astnet-generic", "astnet"]
    monkeypatch.setattr("coartic.rate.dnn.MOST_EPOCHS_A_ROUND", 3)
    result = evaluate_rate(few, models=models, astnet=TINY, jobs=1)
    scores = overall(result)
    assert scores.dtw.dnn < scores.dtw.identity
    assert scores.dtw[models].nunique() == 4
    coartic.save_result(result, tmp_path)
    assert {"attention-astnet.pdf", "midsagittal.pdf", "phones.pdf"} <= {
        p.name for p in (tmp_path / "figures").iterdir()
    }


def test_astnet_learns_to_attend_and_stop(corpus):
    pytest.importorskip("torch")
    is_test = lambda token: token.metadata["sentence"] > "042"  # noqa: E731
    training = changed(corpus, lambda t: None if is_test(t) else t)
    model = coartic.train_rate(training, model="astnet-generic", astnet={"epochs": 25, "batch": 8})
    outputs = [
        coartic.apply_rate(model, t) for t in corpus.tokens if is_test(t) and "neutral" in t.name
    ]
    assert [output.note for output in outputs] == [""] * 18
    assert 0.4 < np.median([output.duration_ratio for output in outputs]) < 0.7


def test_an_output_that_hits_the_cap_is_flagged_and_inference_is_seeded(few):
    pytest.importorskip("torch")
    model = coartic.train_rate(few, model="astnet-generic", astnet=TINY)
    endless = replace(model, arrays={**model.arrays, "0 stop.bias": np.array([-99], "f4")})
    first, second = (coartic.apply_rate(endless, few.tokens[0]) for _ in range(2))
    assert "step cap" in first.note
    np.testing.assert_array_equal(first.track.values, second.track.values)


def test_interrupted_training_resumes_to_the_same_weights(few, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from coartic.rate.astnet import training

    whole = coartic.train_rate(few, model="astnet", astnet=TINY)
    calls, validate = [], training._validate

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return validate(*arguments)

    monkeypatch.setattr(training, "_validate", interrupted)
    with coartic.running(work=tmp_path):
        with pytest.raises(KeyboardInterrupt):
            coartic.train_rate(few, model="astnet", astnet=TINY)
        resumed = coartic.train_rate(few, model="astnet", astnet=TINY)
    # Two of the three generic epochs were not done again.
    assert len(calls) == 4 + 2 + 2 * 2
    for name, values in whole.arrays.items():
        np.testing.assert_array_equal(resumed.arrays[name], values)


def test_the_papers_size_takes_a_training_step():
    torch = pytest.importorskip("torch")
    from coartic.rate.astnet.network import AstNet
    from coartic.rate.astnet.training import device, item_of, loss_of

    values = np.random.default_rng(0).normal(size=(2, 12, 18)).astype("f4")
    items = [
        item_of(Example(values[0], values[1, :n], 1, "a"), 1.0, SIZES["paper"]) for n in (8, 12)
    ]
    net = AstNet(18, SIZES["paper"]).to(device())
    loss_of(net, items).backward()
    assert (net.first_layer.hidden_size, net.second_layer.hidden_size) == (1024, 1024)
    assert all(torch.isfinite(p.grad).all() and p.grad.any() for p in net.parameters())


def test_recomputing_attention_leaves_the_gradients_alone(monkeypatch):
    torch = pytest.importorskip("torch")
    from coartic.rate.astnet import network
    from coartic.rate.astnet.training import item_of

    values = np.random.default_rng(0).normal(size=(2, 60, 3)).astype("f4")
    source, target, *_ = item_of(Example(*values, 1, "a"), 1.0, SIZES["small"])

    def gradients(most_kept, steps):
        monkeypatch.setattr(network, "MOST_KEPT", most_kept)
        monkeypatch.setattr(network, "STEPS_RECOMPUTED", steps)
        torch.manual_seed(0)
        net = network.AstNet(3, SIZES["small"])
        outputs = net(source[None], torch.tensor([len(source)]), target[None])
        sum(output.square().sum() for output in outputs).backward()
        return [parameter.grad for parameter in net.parameters()]

    torch.testing.assert_close(gradients(0, 3), gradients(np.inf, 99), rtol=1e-4, atol=1e-5)


def test_the_haskins_pair_needs_no_table(real_data):
    result = evaluate_rate(coartic.read_utterances(real_data / "ema" / "mview"))
    row = result.scores.iloc[0]
    assert (row.speaker, row.model) == ("F01", "identity")
    assert 4 < row.dtw < 8.5
    assert "JAWz" in result.settings["channels"]
    assert "JAWLz" not in result.settings["channels"]


def test_warp_is_no_worse_than_affine_on_real_speech(real_data):
    (table,) = (real_data / "emodb").glob("*.csv")
    scores = overall(
        evaluate_rate(coartic.read_utterances(table), "neutral", "slow", models=["affine", "warp"])
    )
    assert scores.dtw.warp <= scores.dtw.affine
    assert scores.duration_error.warp <= scores.duration_error.affine
    assert abs(scores.sdat_ratio.warp - 1) <= abs(scores.sdat_ratio.affine - 1)
