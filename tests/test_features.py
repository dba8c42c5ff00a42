import numpy as np
import pytest
import python_speech_features as reference
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from coartic import Track, mfcc
from coartic.features.deltas import backward_deltas, centred_deltas


def audio_track(samples, rate):
    return Track(samples[:, None], rate, ("audio",))


def reference_mfcc(samples, rate):
    return reference.mfcc(
        samples * 32768, rate, winlen=0.025, winstep=0.005, numcep=15, winfunc=np.hamming,
        nfft=max(512, 1 << int(np.ceil(np.log2(0.025 * rate)))), highfreq=min(rate / 2, 16000),
    )  # fmt: skip


@pytest.mark.parametrize("rate", [8000, 16000, 32000, 48000])
def test_mfccs_equal_python_speech_features(rate):
    samples = 0.1 * np.random.default_rng(rate).standard_normal(2 * rate)
    samples[rate : rate + rate // 10] = 0
    ours = mfcc(audio_track(samples, rate)).values
    assert ours.shape == (396, 15)
    np.testing.assert_allclose(ours, reference_mfcc(samples, rate), atol=5e-3)


def test_mfccs_of_real_speech_equal_python_speech_features(real_data):
    samples, rate = soundfile.read(real_data / "grid" / "bbwg1s.flac")
    ours = mfcc(audio_track(samples, rate)).values
    np.testing.assert_allclose(ours, reference_mfcc(samples, rate)[: len(ours)], atol=1e-3)


@pytest.mark.parametrize("rate", [22050, 44100, 48000])
def test_real_speech_gives_the_same_mfccs_at_a_higher_rate(real_data, rate):
    samples, _ = soundfile.read(real_data / "grid" / "bbwg1s.flac")
    low = mfcc(audio_track(samples, 16000)).values
    soxr = pytest.importorskip("soxr")
    high = mfcc(audio_track(soxr.resample(samples, 16000, rate), rate), reference_rate=16000).values
    assert (np.sqrt(np.mean((low - high) ** 2, axis=0)) < 0.06 * low.std(axis=0)).all()


@given(st.sampled_from([8000, 16000, 22050, 44100]), st.floats(0.03, 0.2), st.booleans())
def test_a_frame_hears_nothing_after_its_stamp(rate, moment, is_mixed):
    samples = np.random.default_rng(0).standard_normal(rate // 4) / 10
    altered = np.where(np.arange(len(samples)) > moment * rate, 0.5, samples)
    lowest = 8000 if is_mixed else None
    before, after = (mfcc(audio_track(x, rate), reference_rate=lowest) for x in (samples, altered))
    heard_at = before.times + before.look_ahead
    is_same = np.isclose(before.values, after.values, atol=1e-4).all(axis=1)
    assert is_same[heard_at <= moment].all()
    assert not is_same[heard_at > moment + 0.001].any()


def test_frames_keep_to_the_clock_at_44100_hz():
    samples = np.zeros(44100 * 20)
    samples[44100 * 19] = 1
    frames = mfcc(audio_track(samples, 44100))
    assert frames.times[frames.values[:, 0].argmax()] == pytest.approx(19, abs=0.003)


def test_deltas():
    frames = np.random.default_rng(0).standard_normal((30, 3))
    np.testing.assert_allclose(centred_deltas(frames), reference.delta(frames, 2)[:-2])
    np.testing.assert_array_equal(backward_deltas(frames)[:12], backward_deltas(frames[:12]))


@given(st.floats(0, 0.1), st.sampled_from([100, 200, 250, 400]))
def test_a_line_is_the_same_line_on_another_clock(start, rate):
    line = Track(np.arange(100.0)[:, None] / 250, 250, ("time",))
    moved = line.on_clock(start, rate)
    np.testing.assert_allclose(moved.values[:, 0], moved.times, atol=2e-4)
    assert line.times[-1] - 1 / rate < moved.times[-1] <= line.times[-1] + 2e-4
