import numpy as np
import pandas as pd
import pytest
from ema_files import pos_bytes
from scipy.signal import lfilter
from studies import tone_audio

import coartic
from coartic import InputError, Interval, Pair, Tier, Track, read_corpus, read_tiers
from coartic.features.derived import derive
from coartic.features.dropouts import fill_dropouts
from coartic.features.filters import low_pass
from coartic.simulate.planted import Effect

STUDY = """
pairs = [["a", "b"]]
channels = ["TTz", "LA", "TT_speed"]
lowpass = 40
max-gap = 0.04
[sensors]
TT = 1
UL = 2
LL = 3
[axes]
front = "x"
up = "y"
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Two speakers' sweeps. The tongue tip of "b" rises from 0.1 s after the carrier starts."""
    folder, rng = tmp_path_factory.mktemp("lab"), np.random.default_rng(0)
    for speaker, number in np.ndindex(2, 20):
        word, values = "ab"[number % 2], np.zeros((150, 56), "f4")
        values[:, :21] = rng.normal(5, 0.2, (150, 21))
        values[:, 1] += (word == "b") * 3 * Effect(0.3).share(np.arange(150) / 250)
        values[60 : 60 + {2: 3, 4: 30}.get(number, 0), :3] = np.nan
        home, name = folder / f"s{speaker}", f"take_{number // 2:02}_{word}"
        (home / "pos").mkdir(parents=True, exist_ok=True)
        (home / "pos" / f"{name}.pos").write_bytes(pos_bytes(values))
        audio = np.concatenate([tone_audio("a", rng)[:3200], tone_audio(word, rng), np.zeros(1600)])
        coartic.write_track(home / "wav" / f"{name}.wav", Track(audio[:, None], 16000, ("a",)))
        words = (Interval(0.2, 0.35, "say"), Interval(0.35, 0.5, word), Interval(0.5, 0.6, "now"))
        tiers = [Tier("words", words), Tier("cue", (Interval(0.22, 0.22, "go"),), True)]
        coartic.write_tiers(home / f"{name}.TextGrid", tiers)
    (folder / "study.toml").write_text(STUDY)
    return folder


def test_onsets_from_pos_files_and_textgrids(lab, tmp_path, coartic_command):
    status, printed = coartic_command(
        "onsets", lab, "--study", lab / "study.toml", "--out", tmp_path
    )
    assert status == 0, printed
    result = coartic.load_result(tmp_path)
    assert result.onsets.onset_s[0] == pytest.approx(0.1, abs=0.012)
    assert result.channels.onset_s.notna().tolist() == [True, False, True]
    assert result.dropouts.frames_filled.tolist() == [3, 3]
    assert result.excluded.token.tolist() == [f"s{n}/take_02_a at 0.35 s" for n in (0, 1)]
    *original, marks = read_tiers(tmp_path / "marked-textgrids" / "s0" / "take_00_b.TextGrid")
    assert original == read_tiers(lab / "s0" / "take_00_b.TextGrid")
    assert marks.is_points
    assert marks.intervals[0].start == pytest.approx(0.2 + result.onsets.onset_s[0], abs=1e-5)
    again = tmp_path / "again"
    coartic_command(
        "onsets", tmp_path / "tokens.csv", "--study", lab / "study.toml", "--out", again
    )
    assert coartic.load_result(again).onsets.detected_s[0] == pytest.approx(
        result.onsets.detected_s[0], abs=0.01
    )


def test_audio_and_ema_share_a_clock(lab):
    corpus = read_corpus(lab, study=lab / "study.toml", words=["a", "b"])
    groups = {"tongue": ["TTz"], "sound": ["c2", "c5", "c7"]}
    result = coartic.find_onsets(
        corpus, Pair("a", "b"), features=["ema", "mfcc"], channels=(), groups=groups
    )
    np.testing.assert_allclose(result.channels.onset_s, [0.1, 0.15], atol=0.015)


@pytest.mark.parametrize(
    ("layout", "span"),
    [
        ({}, (0.2, 0.5)),
        ({"start": "word", "offset": -0.1, "end": "next"}, (0.25, 0.6)),
        ({"start": "cue:go", "duration": 0.2}, (0.22, 0.42)),
        ({"start": "words:say", "end": "words:now", "after": "say"}, (0.2, 0.6)),
    ],
)
def test_where_tokens_start_and_end(lab, layout, span):
    corpus = read_corpus(lab, words="a", **layout)
    assert {(token.start, token.end, token.landmark) for token in corpus.tokens} == {(*span, 0.35)}
    assert corpus.tokens[0].metadata == {"previous": "say", "next": "now"}


def test_speakers_from_a_pattern_and_a_table(lab, tmp_path):
    (tmp_path / "people.csv").write_text("Speaker;Age\nS0;31\n")
    pattern = "{speaker}/take_{repetition}_*"
    corpus = read_corpus(lab, words="a", pattern=pattern, metadata=tmp_path / "people.csv")
    assert [(t.speaker, t.repetition, t.metadata["Age"]) for t in corpus.tokens][3] == (
        "s0",
        "3",
        "31",
    )
    assert {row.reason.partition(".csv ")[2] for row in corpus.excluded} == {
        "has no row for 's1'. Add one."
    }


def test_a_pattern_and_metadata_fill_in_what_a_table_lacks(tmp_path):
    (tmp_path / "tokens.csv").write_text("file,word\nwav/ann_03.wav,a\n")
    (tmp_path / "people.csv").write_text("speaker,age\nann,31\n")
    layout = {"pattern": "{speaker}_{repetition}", "metadata": tmp_path / "people.csv"}
    (token,) = read_corpus(tmp_path / "tokens.csv", **layout).tokens
    assert token.labels == {"speaker": "ann", "repetition": "3", "age": "31"}
    with pytest.raises(InputError, match="Did you mean 'word'"):
        read_corpus(tmp_path / "tokens.csv", columns={"wrod": "item"})


def test_a_missing_or_repeated_tier_is_named(lab, tmp_path):
    with pytest.raises(InputError, match=r"no tier 'wrds'\. Did you mean 'words'"):
        read_corpus(lab, tier="wrds")
    coartic.write_track(tmp_path / "a.wav", Track(np.ones((100, 1)), 16000, ("a",)))
    coartic.write_tiers(tmp_path / "a.TextGrid", [Tier("words", (Interval(0, 1, "a"),))] * 2)
    with pytest.raises(InputError, match="2 tiers named 'words'"):
        read_corpus(tmp_path, tier="words")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chanels = 'x'", "Did you mean 'channels'"),
        ("pairs = [", "not valid TOML"),
        ("seed = 'x'", "seed"),
    ],
)
def test_mistakes_in_a_study_file(lab, tmp_path, coartic_command, text, message):
    (tmp_path / "study.toml").write_text(text)
    status, printed = coartic_command("onsets", lab, "--study", tmp_path / "study.toml")
    assert status
    assert message in printed


def test_check_lists_every_problem(lab, tmp_path, coartic_command):
    rows = [
        "s0/wav/take_00_a.wav,a,0.2,0.5",
        "none.wav,a,0,1",
        "s0/wav/take_01_a.wav,a,0.2,9",
        "x.wav,a,?!,1",
    ]
    (tmp_path / "t.csv").write_text(
        "file,word,start,end\n" + "".join(f"{lab}/{row}\n" for row in rows)
    )
    status, printed = coartic_command("check", tmp_path / "t.csv")
    causes = ["does not exist", "is outside", "not a number", "Only 1 tokens", "4 problems"]
    assert status == 1
    assert [cause for cause in causes if cause not in printed] == []
    assert coartic_command("check", lab, "--words", "a,b", "--features", "mfcc")[0] == 0
    assert coartic.check_corpus(read_corpus(lab, words=["a", "b"])).counts.values.tolist() == [
        [9, 9],
        [10, 10],
    ]


def test_grid_needs_no_token_table(real_data):
    corpus = read_corpus(real_data / "grid", words=list("gjk"), duration=0.3)
    table = pd.read_csv(real_data / "grid" / "tokens.csv").query("word in ['g', 'j', 'k']")
    assert [t.metadata["previous"] for t in corpus.tokens] == table.sort_values(
        "file"
    ).context.tolist()
    onsets = coartic.find_onsets(corpus, coartic.Triplet(*"gjk"), strata="previous").onsets
    assert (onsets.p_value < 0.01).all()


def test_causal_processing_hears_nothing_later():
    values = np.random.default_rng(0).normal(size=(60, 6))
    values[28:31] = np.nan

    def process(values):
        track = Track(values, 200, ("ULx", "ULz", "LLx", "LLz", "TTx", "TTz"))
        track = low_pass(fill_dropouts(track, 0.05, causal=True)[0], 25, causal=True)
        return derive(track, ["LA", "LA_vel", "TT_speed"], causal=True).values

    np.testing.assert_array_equal(
        process(values)[:31], process(np.r_[values[:31], values[31:] + 9])[:31]
    )


def test_derived_channels_have_their_known_values():
    time = np.arange(20)[:, None] / 100
    track = Track(
        np.hstack([0 * time, 0 * time, 3 * time, 4 * time]), 100, ("ULx", "ULz", "LLx", "LLz")
    )
    found = derive(track, ["LA", "LLz_vel", "LL_speed"], causal=False).values
    np.testing.assert_allclose(found, np.hstack([5 * time, 4 + 0 * time, 5 + 0 * time]))


def test_formants_of_real_speech_equal_praats_on_the_whole_file(real_data):
    path = real_data / "grid" / "bbwg1s.flac"
    ours = coartic.formants(coartic.read_track(path).crop(1.0, 2.3), ceiling=5000)
    parselmouth = pytest.importorskip("parselmouth")
    praat = parselmouth.Sound(str(path)).to_formant_burg(0.001, 5, 5000)
    expected = [[praat.get_value_at_time(n, time) for n in (1, 2, 3)] for time in ours.times]
    assert (np.nanmedian(np.abs(ours.values[:, 1:] / expected - 1), axis=0) < 0.01).all()


def test_formants_are_those_synthesised_and_keep_the_mfccs_clock():
    def vowel(second):
        samples = lfilter([1], [1, -0.98], np.arange(6400) % 145 == 0)
        for hertz in (500, second, 2500, 3500, 4500):
            samples = lfilter([1], [1, -1.96 * np.cos(2 * np.pi * hertz / 16000), 0.98**2], samples)
        return samples / np.abs(samples).max()

    samples = np.where(np.arange(6400) < 3200, vowel(1200), vowel(1800))
    audio = Track(samples[:, None] / 10, 16000, ("audio",), start=1.0)
    found = coartic.formants(audio, ceiling=5000)
    np.testing.assert_allclose(found.times, coartic.mfcc(audio).times[: len(found)])
    np.testing.assert_allclose(np.median(found.values[5:30], axis=0), [110, 500, 1200, 2500], 0.05)
    assert found.times[np.argmax(found.values[10:, 2] > 1500) + 10] == pytest.approx(1.2, abs=0.008)
    early = coartic.formants(audio.crop(None, 1.2), ceiling=5000)
    np.testing.assert_allclose(early.values[:-1], found.values[: len(early) - 1], rtol=0.01)
