import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from studies import planted_pair, tone_audio, track_table, values_of, write_audio_study

from coartic import InputError, Pair, find_onsets, read_contrasts, read_corpus
from coartic.io.numbers import parse_number

AB = Pair("a", "b")
CLEAN = "file,word,speaker,start,end\nx/1.wav,NA,01,0.5,1.25\nx/2.wav,café,02,1,2.5\n"


def described(tmp_path, data):
    path = tmp_path / "tokens.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return [
        (t.signals[0].path.relative_to(tmp_path).as_posix(), t.word, t.speaker, t.start, t.end)
        for t in read_corpus(path).tokens
    ]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
        CLEAN.replace("\n", "\r\n").replace("x/", "x\\"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("file,word,speaker,start", "File,WORD,Subject,Start (s)"),
        "Word file for study 2\n\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("1.25\n", "1.25\nfile,word,speaker,start,end\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    assert described(tmp_path, data) == [
        ("x/1.wav", "NA", "01", 0.5, 1.25),
        ("x/2.wav", "café", "02", 1.0, 2.5),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.replace("word", "wrd"), "no column 'word'.*Did you mean 'wrd'"),
        (CLEAN.replace("0.5", "0,5"), "line 2 has more cells"),
        (CLEAN.replace("2.5", "2,5,7,8"), "line 3 has more cells"),
        (CLEAN.replace("café", '"café'), "never closed"),
        (CLEAN.replace("speaker", "WORD"), "two columns"),
        ("file,word\n", "no rows"),
        ("", "is empty"),
        (b"RIFF\0\0\0\0WAVE", "not a text file"),
    ],
)
def test_unreadable_tables_name_the_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        described(tmp_path, data)


def test_bad_rows_are_listed_with_their_lines(tmp_path):
    path = tmp_path / "tokens.csv"
    path.write_text(CLEAN + "3.wav,,01,0,1\n4.wav,a,01,2,1\nx/1.wav,NA,01,0.5,1.25\n", "utf-8")
    reasons = [row.reason for row in read_corpus(path).excluded]
    assert "line 4: no word" in reasons[0]
    assert "line 5: the end (1) is not after" in reasons[1]
    assert "line 6 repeats line 2" in reasons[2]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (CLEAN.replace("2.5", "soon"), "line 3: in column end, 'soon' is not a number"),
        (CLEAN.replace("2.5", '"1,234"'), "decimal or a number of thousands"),
        (CLEAN + "x/1.wav,other,01,0.5,1\n", "another word (lines 2, 4)"),
    ],
)
def test_doubtful_rows_are_left_out(tmp_path, data, reason):
    assert len(described(tmp_path, data)) == 1
    assert reason in read_corpus(tmp_path / "tokens.csv").excluded[0].reason


def test_a_workbook_with_its_own_column_names(tmp_path):
    rows = [
        ["Study 2", "", "", ""],
        [""] * 4,
        ["Path", "word", "Item", "Start"],
        ["1.wav", "gloss", "NA", 0.5],
    ]
    pd.DataFrame(rows).to_excel(tmp_path / "tokens.xlsx", header=False, index=False)
    corpus = read_corpus(tmp_path / "tokens.xlsx", columns={"file": "path", "word": "Item"})
    assert [(token.word, token.start) for token in corpus.tokens] == [("NA", 0.5)]


@given(st.floats(-1e7, 1e7), st.sampled_from([".", ","]), st.booleans())
def test_numbers_read_the_same_in_either_convention(value, mark, is_grouped):
    text = f"{value:,.4f}" if is_grouped else f"{value:.4f}"
    text = text.translate(str.maketrans(".,", ",.")) if mark == "," else text
    assert parse_number(text, mark) == pytest.approx(value, abs=1e-4)


@pytest.mark.parametrize("saving", [{}, {"sep": ";", "decimal": ","}])
def test_a_track_table_gives_back_its_tracks(tmp_path, saving):
    corpus = planted_pair(speakers=2, repetitions=3)
    shuffled = track_table(corpus).assign(take=7).sample(frac=1, random_state=0)
    shuffled.to_csv(tmp_path / "tracks.csv", index=False, **saving)
    read = {token.name: token for token in read_corpus(tmp_path / "tracks.csv").tokens}
    for token in corpus.tokens:
        np.testing.assert_allclose(values_of(read[token.name]), values_of(token), atol=1e-4)
        assert read[token.name].labels == token.labels | {"take": "7"}


def test_absent_frames_and_undefined_values_are_missing(tmp_path):
    table = track_table(planted_pair()).drop(index=[5, *range(125, 140)]).astype({"x1": object})
    table.loc[70, "x1"] = "--undefined--"
    table.to_csv(tmp_path / "tracks.csv", index=False)
    result = find_onsets(read_corpus(tmp_path / "tracks.csv"), AB)
    assert result.excluded.token.tolist() == ["s1-a-3"]
    assert result.dropouts[["token", "frames_filled"]].values.tolist() == [
        ["s1-a-1", 1],
        ["s1-a-2", 1],
    ]


def test_a_channel_with_odd_minus_signs_is_never_skipped(tmp_path):
    table = track_table(planted_pair(speakers=1, repetitions=2))
    table["x1"] = "\u2212" + table.x1.abs().astype(str)
    table.to_csv(tmp_path / "tracks.csv", index=False)
    assert (values_of(read_corpus(tmp_path / "tracks.csv").tokens[0])[:, 0] <= 0).all()
    table.assign(x1="(" + table.x1.str[1:] + ")").to_csv(tmp_path / "tracks.csv", index=False)
    with pytest.raises(InputError, match="in column x1"):
        read_corpus(tmp_path / "tracks.csv")


def test_times_in_milliseconds_are_refused_unless_that_is_said(tmp_path):
    table = track_table(planted_pair())
    table.assign(time=table.time * 1000).to_csv(tmp_path / "tracks.csv", index=False)
    with pytest.raises(InputError, match="not in seconds"):
        find_onsets(read_corpus(tmp_path / "tracks.csv"), AB)
    for unit in ({"time_unit": "ms"}, {"time_unit": "samples", "sample_rate": 1000}):
        assert read_corpus(tmp_path / "tracks.csv", **unit).tokens[0].signals[0].track.rate == 200


def test_contrasts_may_have_one_pair(tmp_path):
    path = tmp_path / "contrasts.csv"
    path.write_text("A;B;C;Syllable type\nbar;bee;dee;Singleton\nscar;;ski;cluster\n;see;fee;\n")
    full, vowel, consonant = read_contrasts(path)
    assert full.pairs == {"vowel": Pair("bar", "bee"), "consonant": Pair("bee", "dee")}
    assert full.syllable_type == "singleton"
    assert vowel.pairs == {"vowel": Pair("scar", "ski")}
    assert consonant.pairs == {"consonant": Pair("see", "fee")}


@pytest.mark.parametrize(
    "options",
    [
        {"suffix": ".flac"},
        {"suffix": ".sph", "format": "NIST"},
        {"rate_of": lambda number: (16000, 44100, 48000)[number % 3]},
    ],
    ids=["flac", "sphere", "mixed rates"],
)
def test_audio_formats_and_rates(tmp_path, options):
    result = find_onsets(read_corpus(write_audio_study(tmp_path, **options)), AB)
    assert result.excluded.empty
    assert 0.15 < result.onsets.detected_s[0] <= 0.175


def test_many_tokens_in_one_channel_of_a_long_recording(tmp_path):
    rng, words = np.random.default_rng(0), list("ab" * 10)
    speech = np.concatenate([tone_audio(word, rng) for word in words])
    other = rng.standard_normal(len(speech)) / 10
    soundfile.write(tmp_path / "all.wav", np.column_stack([other, speech]), 16000)
    starts = 0.3 * np.arange(20)
    table = pd.DataFrame({"file": "all.wav", "word": words, "start": starts, "end": starts + 0.3})
    table.to_csv(tmp_path / "tokens.csv", index=False)
    with pytest.raises(InputError, match="--audio-channel"):
        find_onsets(read_corpus(tmp_path / "tokens.csv"), AB)
    result = find_onsets(read_corpus(tmp_path / "tokens.csv", audio_channel=2), AB)
    assert 0.15 < result.onsets.detected_s[0] <= 0.175


def test_unusable_recordings_are_listed(tmp_path):
    path = write_audio_study(tmp_path)
    (tmp_path / "a0.wav").unlink()
    (tmp_path / "a1.wav").write_text("not audio")
    soundfile.write(tmp_path / "b0.wav", np.zeros(4800), 16000)
    soundfile.write(tmp_path / "b1.wav", np.ones(1600) / 2, 16000)
    reasons = find_onsets(read_corpus(path), AB).excluded.reason
    causes = ["does not exist", "cannot be read", "silent", "is outside"]
    assert all(cause in reason for cause, reason in zip(causes, reasons, strict=True))
