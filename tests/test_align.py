import numpy as np
import pytest
import soundfile

import coartic
from coartic import InputError, Track
from coartic.align.transcript import dictionary_words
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
