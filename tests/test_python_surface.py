"""Python and the command line are one way in, and a result can repeat itself."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from studies import AB, QUICK, planted_pair, track_table, values_of, write_audio_study

import coartic
from coartic import Corpus, InputError, Pair, Track, find_onsets, load_result, read_corpus
from coartic.core.table_names import TableNames
from coartic.simulate.planted import Effect

STUDY = """
permutations = 99
lowpass = 10
[onsets]
pair = ["a", "b"]
offset = 0.05
channels = "x1,x2"
lowpass = 40
[gestures]
channels = ["x1"]
"""


def assert_same(first, second):
    assert first.tables.keys() == second.tables.keys() <= TableNames.__annotations__.keys()
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name], check_dtype=False, obj=name)


@pytest.fixture
def study(tmp_path):
    track_table(planted_pair(strength=12)).to_csv(tmp_path / "tracks.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "tracks.csv", tmp_path / "study.toml"


def test_a_study_file_means_the_same_in_python(study, tmp_path, coartic_command):
    assert (
        coartic_command("onsets", study[0], "--study", study[1], "--out", tmp_path / "out")[0] == 0
    )
    corpus = read_corpus(study[0], study=study[1])
    result = find_onsets(corpus)
    assert_same(result, load_result(tmp_path / "out"))
    assert result.onsets.onset_s[0] == pytest.approx(0.1, abs=0.015)
    assert (result.settings["lowpass"], result.settings["channels"]) == (40, ["x1", "x2"])
    with pytest.raises(InputError, match='command="gestures"'):
        coartic.find_gestures(corpus)
    gestures = coartic.find_gestures(read_corpus(study[0], study=study[1], command="gestures"))
    assert gestures.settings["lowpass"] == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ofset = 0.1", "Did you mean 'offset'"),
        ("[onsets]\nanchor = 'coda'", r"'anchor' under \[onsets\]"),
        ("[onset]\nseed = 1", "Did you mean 'onsets'"),
        ("pair = ['a']", "2 words at a time"),
    ],
)
def test_python_refuses_what_a_study_file_misspells(study, text, message):
    study[1].write_text(text)
    with pytest.raises(InputError, match=message):
        read_corpus(study[0], study=study[1])


def test_a_result_repeats_itself_after_it_has_moved(tmp_path, coartic_command):
    (home := tmp_path / "old").mkdir()
    table = write_audio_study(home)
    for path in home.glob("*.wav"):
        audio = soundfile.read(path)[0]
        soundfile.write(path, np.column_stack([audio[::-1], audio]), 16000)
    corpus = read_corpus(table, audio_channel=2, offset=0.02)
    result = find_onsets(corpus, AB, permutations=99, seed=5, groups={"low": ["c1", "c2"]})
    coartic.save_result(result, home / "out")
    out = home.rename(tmp_path / "new") / "out"
    assert json.loads((out / "run.json").read_text())["settings"]["layout"]["audio_channel"] == 2
    assert str(tmp_path) not in (out / "repeat.toml").read_text()
    assert (
        coartic_command("onsets", "--study", out / "repeat.toml", "--out", tmp_path / "again")[0]
        == 0
    )
    assert_same(load_result(out), load_result(tmp_path / "again"))


@pytest.mark.parametrize(
    ("kind", "command", "source", "options"),
    [
        ("transitions", "transitions", "", ["--order", 2, "--by", "speaker", "--deltas"]),
        ("gestures", "gestures", "tokens.csv", ["--segment", "l=TTz:up", "--words", "lik"]),
    ],
)
def test_other_analyses_repeat_themselves(
    tmp_path, coartic_command, kind, command, source, options
):
    size = {"speakers": 2, "utterances": 3} if kind == "transitions" else {}
    folder = getattr(coartic, f"simulate_{kind}")(tmp_path / "in", **size)
    assert coartic_command(command, folder / source, *options, "--out", tmp_path / "a")[0] == 0
    assert (
        coartic_command(
            command, "--study", tmp_path / "a" / "repeat.toml", "--out", tmp_path / "b"
        )[0]
        == 0
    )
    assert_same(load_result(tmp_path / "a"), load_result(tmp_path / "b"))


def test_a_corpus_that_was_changed_in_python_promises_no_repeat(study):
    corpus = read_corpus(study[0])
    fewer = corpus.exclude(corpus.tokens[:1], reason="a cough")
    assert ["repeat" in find_onsets(each, AB, **QUICK).settings for each in (corpus, fewer)] == [
        True,
        False,
    ]


def test_measured_tracks_give_the_onsets_of_their_audio(tmp_path, coartic_command):
    table = write_audio_study(tmp_path)
    assert coartic_command("measure", table, "--out", tmp_path / "out")[0] == 0
    direct, again = (
        find_onsets(read_corpus(path), AB) for path in (table, tmp_path / "out" / "tracks.csv")
    )
    for name in ("onsets", "curves", "channels"):
        pd.testing.assert_frame_equal(direct.tables[name], again.tables[name], atol=1e-4)


def test_a_landmark_at_time_zero_is_measured():
    table = track_table(planted_pair())
    table = table.assign(time=table.time - 0.1, landmark=0.0)
    tracks = coartic.measure_tracks(Corpus.from_frame(table)).tracks
    np.testing.assert_allclose(tracks.landmark, 0.1)


def test_frames_and_arrays_give_what_tokens_do():
    corpus = planted_pair(strength=12)
    words = [int(token.word == "b") for token in corpus.tokens]
    labels = {
        "speakers": [int(t.speaker[1:]) for t in corpus.tokens],
        "repetitions": [int(t.repetition) for t in corpus.tokens],
    }
    arrays = Corpus.from_arrays(
        np.stack([values_of(t) for t in corpus.tokens]), words, rate=200, **labels
    )
    frame = Corpus.from_frame(
        track_table(corpus).astype({"repetition": int}).rename(columns={"word": "item"}),
        columns={"word": "item"},
    )
    numbered = Corpus([replace(token, repetition=int(token.repetition)) for token in corpus.tokens])
    expected = find_onsets(corpus, AB, **QUICK).curves.score
    for other, pair in ((arrays, Pair(0, 1)), (frame, AB), (numbered, AB)):
        np.testing.assert_allclose(
            find_onsets(other, pair, **QUICK).curves.score, expected, atol=1e-3
        )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: Corpus.from_arrays(np.zeros((4, 9, 2)), ["a"], rate=100),
            "words for each of the 4",
        ),
        (lambda: Corpus.from_arrays([[["x"]]], ["a"], rate=100), "must be numbers"),
        (lambda: Corpus.from_arrays(np.zeros((1, 9, 2)), ["a"], rate=0), "rate is 0"),
        (lambda: Corpus.from_arrays(np.zeros((1, 9, 2)), ["a"], rate=9, channels=["x"]), "shape"),
        (lambda: Corpus.from_frame({"word": ["a"]}), "DataFrame"),
        (
            lambda: Corpus.from_frame(pd.DataFrame({"wrd": ["a"], "file": ["u"]})),
            "no column 'word'",
        ),
        (lambda: Corpus(["a.wav"]), "holds Tokens"),
        (lambda: read_corpus(pd.DataFrame()), "from_frame"),
        (lambda: find_onsets("tokens.csv", AB), "takes a Corpus"),
        (lambda: find_onsets(planted_pair(), ("a", "b")), "not a contrast"),
        (lambda: find_onsets(planted_pair(), AB, permutations="many"), "a whole number"),
        (lambda: find_onsets(planted_pair(), AB, chanels="x1"), "Did you mean 'channels'"),
    ],
)
def test_bad_arguments_say_what_to_do(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_users_own_function_gives_the_features(tmp_path):
    def tone(audio):
        frames = audio.values[: len(audio) // 160 * 160].reshape(-1, 160)
        return Track(np.abs(np.fft.rfft(frames))[:, [12]], 100, ("tone",), 0.005, 0.005)

    result = find_onsets(read_corpus(write_audio_study(tmp_path)), AB, features=tone)
    assert result.onsets.detected_s[0] == pytest.approx(0.16)
    assert (result.settings["features"], "repeat" in result.settings) == (["tone"], False)


def test_wide_tracks_are_narrowed_without_hearing_later_frames():
    rng, words = np.random.default_rng(0), np.resize(["a", "b"], 40)
    latent = rng.standard_normal((40, 40, 10))
    latent[words == "b", :, 0] += 6 * Effect(0.2).share(np.arange(40) / 100)
    values = latent @ rng.standard_normal((10, 768)) + rng.standard_normal((40, 40, 768))
    other = np.concatenate([values[:, :30], rng.standard_normal((40, 10, 768))], axis=1)
    first, second = (
        find_onsets(Corpus.from_arrays(each, words, rate=100), AB, permutations=99)
        for each in (values, other)
    )
    assert first.onsets.onset_s[0] == pytest.approx(0.2, abs=0.02)
    np.testing.assert_array_equal(first.curves.score[:30], second.curves.score[:30])
    with pytest.raises(InputError, match="limit is 4,096"):
        find_onsets(Corpus.from_arrays(np.ones((2, 9, 5000)), ["a", "b"], rate=100), AB)


def test_type_checkers_see_the_names_the_options_and_the_tables(tmp_path):
    pytest.importorskip("mypy")
    lines = [
        "import coartic",
        "corpus = coartic.read_corpus('tokens.csv')",
        "coartic.find_onsets(corpus, coartic.Pair('a', 'b'), alpha=0.1, channels='F2').onsets",
        "coartic.find_onsetz(corpus)",
        "coartic.find_onsets(corpus, alhpa=0.1)",
        "coartic.find_onsets(corpus, alpha='low')",
        "coartic.find_onsets(corpus).onsetz",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    line = [sys.executable, "-m", "mypy", "use.py", "--no-error-summary"]
    printed = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [row.split(":")[1] for row in printed.splitlines() if ": error" in row] == list("4567")
