"""Signals that must not be taken at face value."""

import numpy as np
import pytest
import soundfile
from scipy.io import savemat
from scipy.signal import lfilter

import coartic
from coartic import InputError, Interval, LoadedSignal, LoadedTiers, Tier, Token, Track, read_track
from coartic.features.kinds.tracks import read_tracks


def vowel(rate, count):
    samples = lfilter([1], [1, -0.97], np.arange(count) % (rate // 110) == 0)
    for hertz in range(500, min(rate // 2, 5000), 1000):
        radius = np.exp(-np.pi * 90 / rate)
        samples = lfilter(
            [1], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], samples
        )
    return samples / np.abs(samples).max() / 2


def test_narrow_audio_is_given_only_the_formants_that_fit():
    noise = np.random.default_rng(0).normal(0, 0.0005, 3200)
    found = coartic.formants(
        Track((vowel(8000, 3200) + noise)[:, None], 8000, ("audio",)), ceiling=5000
    )
    assert (np.abs(found.values[8:-8, 1:] - [500, 1500, 2500]) < 100).all()


@pytest.mark.parametrize("rate", [16000, 44100])
def test_formants_hear_no_further_ahead_than_they_say(rate):
    quiet = vowel(rate, rate // 2) / 100
    loud = np.r_[quiet[: rate // 4], np.random.default_rng(0).normal(0, 0.3, rate // 4)]
    first, second = (
        coartic.formants(Track(own[:, None], rate, ("audio",))) for own in (quiet, loud)
    )
    before = first.times + first.look_ahead <= 0.25
    np.testing.assert_allclose(first.values[before, 1:], second.values[before, 1:], rtol=1e-6)


def test_mp3_is_refused_with_the_remedy(tmp_path):
    soundfile.write(tmp_path / "a.mp3", vowel(16000, 8000), 16000)
    with pytest.raises(InputError, match="save it there as WAV"):
        read_track(tmp_path / "a.mp3")


def test_mviews_first_element_is_its_audio_and_volts_are_not_clipped(tmp_path):
    volts = 5 * np.sin(np.arange(800) / 7)
    struct = np.array(
        [("MIC", 8000, volts[:, None]), ("TT", 100, np.ones((10, 3)))],
        [(name, "O") for name in ("NAME", "SRATE", "SIGNAL")],
    )
    savemat(tmp_path / "a.mat", {"a": struct})
    assert read_track(tmp_path / "a.mat").channels == ("TTx", "TTy", "TTz")
    coartic.convert_file(tmp_path / "a.mat", tmp_path / "a.wav")
    np.testing.assert_allclose(
        read_track(tmp_path / "a.wav").values[:, 0], volts * 0.99 / 5, atol=1e-3
    )


EST = (
    "EST_File Track\nDataType ascii\nNumFrames 3\nNumChannels 1\nChannel_0 F0\n{}\nEST_Header_End\n"
)


@pytest.mark.parametrize(
    ("name", "text", "layout"),
    [
        ("a.f0", EST.format("VoicingEnabled true") + "0 1 100\n0.01 0 -1\n0.02 1 110\n", {}),
        (
            "a.f0",
            EST.format("BreaksPresent true\nNumAuxChannels 1")
            + "0 1 100 x\n0.01 0 0 y\n0.02 1 110 z\n",
            {},
        ),
        ("a.txt", "Time_s   F0_Hz\n0.00   100\n0.01   --undefined--\n0.02   110\n", {}),
        ("a.csv", "Time (ms),F0\n0,100\n10,0\n20,110\n", {}),
        (
            "a.csv",
            "scorer;n\nbodyparts;lip\ncoords;x\n0;100,0\n1;\n2;110,0\n",
            {"sample_rate": 100},
        ),
        ("a.csv", "frame,F0\n1,100\n2,\n3,110\n", {"sample_rate": 100}),
        (
            "a.csv",
            "scorer,n,n\nbodyparts,lip,lip\ncoords,x,likelihood\n0,100,0.9\n1,7,0.1\n2,110,1\n",
            {"sample_rate": 100},
        ),
    ],
)
def test_what_a_tracker_did_not_find_is_missing(tmp_path, name, text, layout):
    (tmp_path / name).write_text(text)
    track = read_track(tmp_path / name, **layout)
    assert track.rate == 100
    np.testing.assert_array_equal(track.values, [[100], [np.nan], [110]])


def test_files_whose_columns_share_a_name_both_count(tmp_path):
    for number, ending in enumerate(("body", "tip")):
        header = (
            b"SSFF\nMachine IBM-PC\nRecord_Freq 200\nStart_Time 0\nColumn pos FLOAT 1\n"
            + b"-" * 17
            + b"\n"
        )
        (tmp_path / f"u.{ending}").write_bytes(header + np.full(9, number, "<f4").tobytes())
    track = read_tracks(coartic.read_utterances(tmp_path).tokens[0], 1)
    assert dict(zip(track.channels, track.values[0], strict=True)) == {"body_pos": 0, "tip_pos": 1}


@pytest.fixture
def batter():
    times = np.arange(280) / 200
    peaks = 9 * np.exp(-(((times - 0.3) / 0.05) ** 2)) + 5 * np.exp(-(((times - 0.9) / 0.05) ** 2))
    phones = tuple(
        Interval(n / 5, (n + 1) / 5, label)
        for n, label in enumerate(["u", "t", "n\u0303", "a", "t", "ə"])
    )
    tiers = [
        Tier("words", (Interval(0, 0.4, "put"), Interval(0.4, 1.2, "batter"))),
        Tier("phones", phones),
    ]
    signal = LoadedSignal(Track(peaks[:, None], 200, ("TTz",)))
    return coartic.Corpus(
        [Token("one", "batter", (signal,), start=0, annotation=LoadedTiers(tiers))]
    )


def test_a_label_is_sought_in_the_word_and_not_in_the_carrier(batter):
    found = coartic.find_gestures(batter, "TTz", label="phones:t").gestures
    assert found.max_constriction_s[0] == pytest.approx(0.9, abs=0.005)


def test_every_segment_of_a_word_is_measured_or_listed(batter):
    result = coartic.find_gestures(batter, segments={"\u00f1": "TTz", "t": "TTz"})
    assert result.gestures.gesture.tolist() == ["\u00f1", "t"]
    assert sorted(result.unused["item"]) == ["the segment a of batter", "the segment ə of batter"]
