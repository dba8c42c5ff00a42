"""What a study's folders and columns are taken to be, and that the rest is accounted for."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from figures import blank_figures
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import AB, QUICK, planted_pair, track_table, write_audio_study, write_recording

import coartic
from coartic import InputError, Interval, Tier, describe_corpus, read_corpus, read_utterances
from coartic.spelling import tidy

QUICK_AUDIO = QUICK | {"groups": {"energy": "c0"}}
FOLDERS = st.sampled_from(["", "s1", "s2", "s1/wav", "Ema", "tg", "s1/day2"])
NAMES = st.sampled_from(["a", "A", "e\u0301", "b c"])
ENDINGS = st.sampled_from([".wav", ".flac", ".m4a", ".TextGrid", ".txt", ".eaf"])


def speakers_in(folder, **layout):
    return [token.speaker for token in read_corpus(folder, words="bee", **layout).tokens]


def table_at(folder, text):
    (folder / "t.csv").write_text(text, "utf-8")
    return folder / "t.csv"


@settings(max_examples=60)
@given(st.sets(st.tuples(FOLDERS, NAMES, ENDINGS), max_size=12))
def test_every_file_is_used_or_listed(files):
    with tempfile.TemporaryDirectory() as name:
        write_recording((root := Path(name)) / "s3" / "sound")
        for folder, stem, ending in files:
            (root / folder).mkdir(parents=True, exist_ok=True)
            (root / folder / f"{stem}{ending}").write_text("words")
        corpus = read_utterances(root)
        told = " ".join([*map(str, corpus.excluded), *map(str, corpus.unused)])
        used = {*corpus.files(corpus.tokens)}
        used |= {token.transcript.args[0] for token in corpus.tokens if token.transcript}
        refused = {
            row.token.rpartition("/")[2] for row in corpus.excluded if "two audio" in row.reason
        }
        used |= {path for path in root.rglob("*.*") if tidy(path.stem) in refused}
        assert [
            p for p in root.rglob("*.*") if p not in used and str(p.relative_to(root)) not in told
        ] == []


@settings(max_examples=15)
@given(
    st.lists(st.lists(st.sampled_from(["bee", "a", "", "sp"]), min_size=1, max_size=6), max_size=3)
)
def test_every_target_and_every_recording_is_used_or_listed(recordings):
    with tempfile.TemporaryDirectory() as name:
        for number, labels in enumerate([["a", "bee"], *recordings]):
            write_recording(Path(name, f"u{number}"), labels)
        corpus = read_corpus(name, words="bee")
    assert len(corpus) + len(corpus.excluded) == 1 + sum(own.count("bee") for own in recordings)
    assert len(corpus.unused) == sum("bee" not in own for own in recordings)


@pytest.mark.parametrize(
    ("stems", "layout", "expected"),
    [
        (["Ema/u", "JB/u", "TG/u"], {}, ["Ema", "JB", "TG"]),
        (["Ema/wav/u", "JB/wav/u"], {}, ["Ema", "JB"]),
        (["Ema/u"], {"pattern": "{speaker}/*"}, ["Ema"]),
        (["s01/session1/u", "s01/session2/u"], {}, ["s01", "s01"]),
        (["S01_1", "s01_2"], {"pattern": "{speaker}_*"}, ["S01", "S01"]),
        (["f01bee3", "m02bee4"], {"pattern": "{speaker:3}{item}{repetition:1}"}, ["f01", "m02"]),
        (["Rene\u0301/u", "Ren\u00e9/v"], {}, ["René", "René"]),
    ],
)
def test_who_the_speaker_is(tmp_path, stems, layout, expected):
    for stem in stems:
        write_recording(tmp_path / stem, tiers=["participant - words"])
    assert speakers_in(tmp_path, **layout) == expected


def test_fields_that_nothing_parts_need_widths(tmp_path):
    write_recording(tmp_path / "f01bee")
    with pytest.raises(InputError, match="Give widths"):
        read_corpus(tmp_path, pattern="{speaker}{item}")


def test_a_linked_folder_is_read_once_and_results_among_recordings_hide_none(tmp_path, monkeypatch):
    monkeypatch.setattr("coartic.report.page.render_figures", blank_figures)
    write_recording(tmp_path / "elsewhere" / "u")
    write_recording(tmp_path / "study" / "s2" / "u")
    (tmp_path / "study" / "s1").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "loop").symlink_to(tmp_path / "study")
    coartic.save_result(coartic.find_onsets(planted_pair(), AB, **QUICK), tmp_path / "study" / "s2")
    assert speakers_in(tmp_path / "study") == ["s1", "s2"]
    assert [Path(item).name for item, _ in read_utterances(tmp_path / "study").unused] == ["loop"]


def test_each_speaker_of_a_dialogue_is_measured_on_their_own_microphone(tmp_path):
    levels = np.repeat([[0.01, 0.2], [0.2, 0.01]], 4000, axis=0)
    soundfile.write(
        tmp_path / "d.wav", levels * np.random.default_rng(0).normal(size=(8000, 2)), 8000
    )
    turns = {"A": 0.0, "B": 0.5}
    tiers = [
        Tier(f"{who} - words", (Interval(at, at + 0.2, "a"), Interval(at + 0.2, at + 0.4, "bee")))
        for who, at in turns.items()
    ]
    coartic.write_tiers(tmp_path / "d.TextGrid", tiers)
    tokens = read_corpus(tmp_path, words="bee").tokens
    assert [(t.speaker, t.start, t.signals[0].channel) for t in tokens] == [
        ("A", 0, 2),
        ("B", 0.5, 1),
    ]
    one = read_utterances(tmp_path, audio_channel=1)
    assert [t.speaker for t in one.tokens] == ["B"]
    assert "is on channel 2" in one.excluded[0].reason
    assert speakers_in(tmp_path, tier="A - words", audio_channel=1) == ["A"]


def test_labels_and_transcripts_are_found_for_a_table(tmp_path):
    for speaker in ("s1", "s2"):
        write_recording(tmp_path / speaker / "u", tiers=())
        (tmp_path / speaker / "u.txt").write_text(f"said by {speaker}")
        coartic.write_tiers(tmp_path / "grids" / speaker / "u.TextGrid", [Tier(speaker, ())])
    table = table_at(tmp_path, "file\ns1/u.wav\ns2/u.wav\n")
    tokens = read_utterances(table, annotations=tmp_path / "grids").tokens
    assert [(t.transcript(), t.read_tiers()[0].name) for t in tokens] == [
        ("said by s1", "s1"),
        ("said by s2", "s2"),
    ]


def test_a_file_is_opened_by_its_own_name(tmp_path):
    write_recording(tmp_path / "Rene\u0301" / "cafe\u0301")
    (token,) = read_corpus(table_at(tmp_path, "file,word\nRen\u00e9/caf\u00e9.wav,a\n")).tokens
    assert len(token.signals[0].read(None, None)) == 6400
    assert token.annotation


@pytest.mark.parametrize(
    "text", ["subj,tmin,tmax\n{},0.5,0.75", "Spk,Start (ms),end_ms\n{},500,750"]
)
def test_usual_names_for_times_and_speakers_are_read(tmp_path, text):
    (token,) = read_corpus(table_at(tmp_path, "file,word," + text.format("u.wav,a,s1"))).tokens
    assert (token.speaker, token.start, token.end) == ("s1", 0.5, 0.75)


@pytest.mark.parametrize(
    ("name", "standard"), [("Vowel onset", "start"), ("t_end", "end"), ("SubjNr", "speaker")]
)
def test_a_column_that_may_be_a_time_or_a_speaker_stops_the_run(tmp_path, name, standard):
    table = table_at(tmp_path, f"file,word,{name}\nu.wav,a,1\nv.wav,a,2\n")
    with pytest.raises(InputError, match=f'--column "{standard}={name}"'):
        read_corpus(table)
    assert float(getattr(read_corpus(table, columns={standard: name}).tokens[1], standard)) == 2
    assert read_corpus(table, columns={standard: "none"}).tokens[1].metadata == {name: "2"}


def test_rows_with_a_missing_end_or_a_stray_landmark_are_listed(tmp_path):
    rows = ["1,1.3,1.1", "2,--undefined--,2.1", "3,3.3,3100", "4,4.3,0.1"]
    corpus = read_corpus(
        table_at(
            tmp_path, "file,word,start,end,landmark\n" + "".join(f"u.wav,a,{row}\n" for row in rows)
        )
    )
    assert len(corpus) == 1
    causes = ["no end", "landmark (3100 s) lies outside", "landmark (0.1 s) lies outside"]
    assert all(cause in row.reason for cause, row in zip(causes, corpus.excluded, strict=True))


def test_options_that_cut_apply_to_a_table(tmp_path):
    table = table_at(tmp_path, "file,word,start,previous\nu.wav,a,1,x\nu.wav,b,2,x\nu.wav,a,3,y\n")
    (token,) = read_corpus(table, words="a", after="x", offset=-0.1, duration=0.3).tokens
    assert (token.start, token.end) == (0.9, 1.2)


@pytest.mark.parametrize(
    "option",
    [
        {"start": "word"},
        {"tier": "words"},
        {"after": "a"},
        {"sensors": {"TT": 1}},
        {"sample_rate": 100},
    ],
)
def test_an_option_that_cannot_apply_is_an_error(tmp_path, option):
    with pytest.raises(InputError, match=next(iter(option))):
        read_corpus(table_at(tmp_path, "file,word\nu.wav,a\n"), **option)


def test_clocks_and_counters_are_no_channels_and_the_reading_says_so(tmp_path):
    table = track_table(planted_pair(channels=2)).rename(columns={"word": "condition"})
    rate = table.condition.map({"a": 3, "b": 4})
    table = table.assign(X=table.index + 700, part=(table.time * rate).round(3), at=table.time + 12)
    table.loc[5, "part"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    said = " ".join(describe_corpus(read_corpus(tmp_path / "t.csv", columns={"word": "condition"})))
    facts = [
        "Speakers: s1, s2, s3.",
        "word (condition)",
        "text: X, part, at.",
        "200 frames",
        "Channels: x1, x2.",
    ]
    assert [fact for fact in facts if fact not in said] == []


def test_an_id_parts_the_tokens_of_one_file(tmp_path):
    frames = {
        "file": "talk",
        "word": "a",
        "time": np.arange(40) / 100,
        "F1": np.arange(40) % 7 + 500,
    }
    for ids, count in ((np.arange(40) // 10, 4), (np.arange(40), 1)):
        pd.DataFrame(frames | {"id": ids}).to_csv(tmp_path / "t.csv", index=False)
        assert len({token.name for token in read_corpus(tmp_path / "t.csv").tokens}) == count


def test_a_copy_of_a_recording_is_used_once(tmp_path):
    table = write_audio_study(tmp_path)
    (tmp_path / "a3 (1).wav").write_bytes((tmp_path / "a3.wav").read_bytes())
    table.write_text(table.read_text() + "a3 (1).wav,a,0.0,0.3\n")
    result = coartic.find_onsets(read_corpus(table), AB, **QUICK_AUDIO)
    assert result.excluded.token.tolist() == ["a3 (1).wav at 0 s"]
    assert result.onsets.n_a[0] == 10


def test_one_narrow_recording_is_said_to_cost_the_rest(tmp_path):
    table = write_audio_study(tmp_path)
    soundfile.write(tmp_path / "a0.wav", soundfile.read(tmp_path / "a0.wav")[0][::2], 8000)
    result = coartic.find_onsets(read_corpus(table), AB, **QUICK_AUDIO)
    for text in (coartic.summarise(result), coartic.methods_paragraph(result)):
        assert "above 4 kHz was left out of every token, because 1 of 20 (such as a0.wav" in text
