from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import coartic
from coartic import InputError, Interval, Tier, Track
from coartic.align.transcript import dictionary_words
from coartic.align.utterances import LONGEST_S, cut_at_pauses
from coartic.features.damage import damaged_times


def test_ordinary_text_becomes_dictionary_words():
    known = {"she", "didn't", "say", "well", "known", "'em", "x-ray"}.__contains__
    text = "0 54682 “She didn’t say, 'well-known' X-ray—'em!”"
    assert dictionary_words(text, known) == [
        "she",
        "didn't",
        "say",
        "well",
        "known",
        "x-ray",
        "'em",
    ]
    with pytest.raises(InputError, match="dictionary: dop, 42"):
        dictionary_words("say dop 42 dop", known)


def test_a_lost_byte_is_found_but_loud_noise_is_not():
    rng = np.random.default_rng(0)
    speech = (
        (2000 * np.sin(np.arange(16000) / 9) + rng.normal(0, 80, 16000)).astype("<i2").tobytes()
    )
    broken = np.frombuffer(speech[:8000] + speech[8001:16001] + speech[16000:], "<i2") / 32768
    times = damaged_times(Track(broken[:, None], 16000, ("audio",)))
    assert (times.min(), times.max()) == pytest.approx((0.25, 0.5), abs=0.01)
    loud = rng.integers(-32768, 32767, (16000, 1)) / 32768
    assert not len(damaged_times(Track(loud, 16000, ("audio",))))


def test_alignment_of_real_sentences(real_data, tmp_path, coartic_command):
    pytest.importorskip("pocketsphinx")
    source, study = real_data / "timit-sample" / "dr2-faem0", tmp_path / "study"
    study.mkdir()
    said = "She had your dark suit in greasy wash water, all year."
    texts = {
        "right": said,
        "pseudo": said.replace("suit", "sooot"),
        "unknown": said.replace("suit", "zzyx"),
        "wrong": "Nobody brought enough money for lunch.",
    }
    for name, text in texts.items():
        soundfile.write(study / f"{name}.wav", *soundfile.read(source / "sa1.flac"))
        (study / f"{name}.txt").write_text(text)
    (tmp_path / "words.txt").write_text("sooot S UW1 T\n")
    options = ["--dictionary", tmp_path / "words.txt", "--out", tmp_path / "out", "--jobs", 1]
    status, printed = coartic_command("align", study, *options)
    assert status == 0
    assert "not in the dictionary: zzyx" in printed
    assert coartic.load_result(tmp_path / "out").alignment.query("doubtful").token.tolist() == [
        "wrong"
    ]
    words, phones, states = coartic.read_tiers(tmp_path / "out" / "pseudo.TextGrid")
    labelled = coartic.read_tiers(source / "sa1.wrd")[0].intervals
    starts = [word.start for word in words.intervals if word.label]
    assert np.median(np.abs(np.subtract(starts, [word.start for word in labelled]))) < 0.035
    assert sum(bool(s.label) for s in states.intervals) == 3 * sum(
        bool(p.label) for p in phones.intervals
    )


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setattr("coartic.errors.find_spec", lambda name: None)
    with pytest.raises(coartic.CoarticError, match=r'pip install "\.\[align\]"'):
        coartic.align_corpus(coartic.Corpus([]))


def test_alignments_add_up_in_their_folder_and_survive_being_used(
    real_data, tmp_path, coartic_command
):
    pytest.importorskip("pocketsphinx")
    sources = sorted((real_data / "timit-sample").glob("*/sa1.flac"))
    for source, name in zip(sources, ["one/a", "two/b", "three/a"], strict=False):
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.flac").write_bytes(source.read_bytes())
        (tmp_path / f"{name}.txt").write_text(
            "She had your dark suit in greasy wash water all year"
        )
    out = tmp_path / "aligned"

    def align(name):
        return coartic_command("align", tmp_path / name, "--out", out, "--jobs", 1)

    assert align("one")[0] == 0
    corrected = (out / "a.TextGrid").read_text().replace("dark", "DARK")
    (out / "a.TextGrid").write_text(corrected)
    assert [align("two")[0], align("two")[0]] == [0, 0]
    assert sorted(coartic.load_result(out).alignment.recording) == ["a", "b"]
    assert "another recording called a" in align("three")[1]
    assert coartic_command("transitions", tmp_path / "two", "--annotations", out, "--out", out)[0]
    assert (out / "a.TextGrid").read_text() == corrected
    assert (out / "b.TextGrid").exists()


@given(st.lists(st.tuples(st.floats(0, 60), st.floats(0.03, 2)), min_size=1, max_size=80))
def test_cutting_at_pauses_keeps_every_word_whole_and_in_order(timing):
    times = np.cumsum(timing).reshape(-1, 2).round(2)
    words = [Interval(start, end, str(n)) for n, (start, end) in enumerate(times)]
    pieces = cut_at_pauses(words)
    assert " ".join(piece.label for piece in pieces).split() == [word.label for word in words]
    assert all(first.end <= second.start + 1e-9 for first, second in pairwise(pieces))
    for start, end, text in pieces:
        assert end - start <= LONGEST_S + 1.001
        assert all(start <= words[int(n)].start < words[int(n)].end <= end for n in text.split())


@pytest.fixture
def session(real_data, tmp_path):
    """Two real sentences in one recording, and their words on its clock."""
    pytest.importorskip("pocketsphinx")
    audio, said, words = np.zeros(7001), [], []
    for name in ("si762", "sx42"):
        path, start = real_data / "timit-sample" / "dr2-faem0" / name, len(audio) / 16000
        audio = np.r_[audio, soundfile.read(path.with_suffix(".flac"))[0]]
        own = [w for w in coartic.read_tiers(path.with_suffix(".wrd"))[0].intervals if w.label]
        said.append(Interval(start, len(audio) / 16000, " ".join(word.label for word in own)))
        words += [word._replace(start=start + word.start) for word in own]
    audio = np.r_[audio, np.zeros(8000)] + np.random.default_rng(0).normal(
        0, 1e-4, len(audio) + 8000
    )
    (tmp_path / "audio").mkdir()
    soundfile.write(tmp_path / "audio" / "s01.wav", audio, 16000)
    return said, words


@pytest.mark.parametrize("form", ["tier", "table", "transcript"])
def test_a_long_recording_gets_one_textgrid_on_its_own_clock(
    form, session, tmp_path, monkeypatch, coartic_command
):
    (said, truth), source, options = session, tmp_path / "audio", []
    if form == "tier":
        unknown = Interval(0.1, 0.4, "zzyx")
        coartic.write_tiers(source / "s01.TextGrid", [Tier("Satz", (unknown, *said))])
        assert "It has no transcript" in coartic_command("align", source, "--out", source / "a")[1]
        options = ["--tier", "satz"]
    elif form == "table":
        rows = pd.DataFrame(said[::-1], columns=["start", "end", "text"]).assign(file="s01.wav")
        rows.to_csv(source := source / "rows.csv", index=False)
    else:
        for module in ("analysis", "utterances"):
            monkeypatch.setattr(f"coartic.align.{module}.LONGEST_S", 4.0)
        (source / "s01.txt").write_text(". ".join(item.label for item in said))
    line = ["align", source, *options, "--jobs", 1, "--out"]
    status, printed = coartic_command(*line, out := tmp_path / "out")
    assert status == 0, printed
    assert len(coartic.load_result(out).alignment) == 2
    tiers = coartic.read_tiers(out / "s01.TextGrid")
    assert [tier.name for tier in tiers] == ["words", "phones", "states", "utterances"]
    duration = soundfile.info(tmp_path / "audio" / "s01.wav").duration
    assert (tiers[0].intervals[0].start, tiers[0].intervals[-1].end) == pytest.approx((0, duration))
    words = [word for word in tiers[0].intervals if word.label]
    assert [word.label for word in words] == [word.label for word in truth]
    assert np.median([abs(a.start - b.start) for a, b in zip(words, truth, strict=True)]) < 0.03
    if form == "tier":
        assert "s01 at 0.100 s was not aligned" in printed
        assert unknown in tiers[3].intervals
        own = (source / "s01.TextGrid").read_bytes()
        assert "will not be replaced" in coartic_command(*line, source)[1]
        assert (source / "s01.TextGrid").read_bytes() == own


def test_a_row_takes_only_the_words_within_it(session, tmp_path):
    said, truth = session
    rows = pd.DataFrame(said[1:], columns=["start", "end", "note"]).assign(file="s01.wav")
    rows.to_csv(table := tmp_path / "audio" / "rows.csv", index=False)
    spoken = tuple(word._replace(end=word.start + 0.01) for word in truth)
    coartic.write_tiers(tmp_path / "audio" / "s01.TextGrid", [Tier("words", spoken)])
    marks = coartic.align_corpus(coartic.read_utterances(table), jobs=1).marks
    assert " ".join(marks.query("tier == 'words' and label != ''").label) == said[1].label


def test_segmented_recordings_are_aligned_with_their_prompts_text(
    session, tmp_path, coartic_command
):
    said, truth = session
    samples, rate = soundfile.read(path := tmp_path / "audio" / "s01.wav")
    soundfile.write(path, np.insert(samples, round(said[1].start * rate), samples[:7000]), rate)
    prompts = pd.DataFrame({"word": ["bowl", "second"], "Text": [item.label for item in said]})
    prompts.to_csv(tmp_path / "prompts.csv", index=False)
    options = ["--prompts", tmp_path / "prompts.csv", "--in-order", "--pause", 0.4]
    assert coartic_command("segment", path, *options, "--out", tmp_path / "tokens")[0] == 0
    line = ["align", tmp_path / "tokens" / "tokens.csv", "--jobs", 1, "--out", tmp_path / "out"]
    assert coartic_command(*line)[0] == 0
    words = [
        w for w in coartic.read_tiers(tmp_path / "out" / "s01.TextGrid")[0].intervals if w.label
    ]
    assert [word.label for word in words] == [word.label for word in truth]
    assert words[-1].start == pytest.approx(truth[-1].start + 7000 / rate, abs=0.05)
    (whole,) = coartic.read_utterances(tmp_path / "tokens", annotations=tmp_path / "out").tokens
    assert whole.read_tiers()[1].name == "phones"


def test_each_speaker_of_a_dialogue_gets_tiers_of_their_own(session, tmp_path):
    tiers = [
        Tier(f"{who} - utterances", (said,)) for who, said in zip("AB", session[0], strict=True)
    ]
    coartic.write_tiers(tmp_path / "audio" / "s01.TextGrid", tiers)
    marks = coartic.align_corpus(coartic.read_utterances(tmp_path / "audio"), jobs=1).marks
    for who, said in zip("AB", session[0], strict=True):
        assert (
            marks[marks.tier == f"{who} - words"].label.str.cat(sep=" ").split()
            == said.label.split()
        )
