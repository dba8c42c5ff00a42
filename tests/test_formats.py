import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile
from ema_files import MLF, emu_bytes, est_bytes, movement, ndi_bytes, pos_bytes, ssff_bytes
from hypothesis import given, settings
from hypothesis import strategies as st

from coartic import InputError, Interval, Tier, read_tiers, read_track, write_tiers
from coartic.io.annotations import ending_of

VALUES = movement()
VALID = {
    "a.pos": pos_bytes(movement(12, 56)),
    "a.ema": est_bytes(VALUES),
    "a.tt": ssff_bytes(VALUES),
    "a.tsv": ndi_bytes(VALUES[:8]),
    "a.csv": b"time,x,y\n0,1.5,2\n0.01,1.6,2\n0.02,1.7,3\n0.03,1.8,4\n",
    "a.mlf": MLF,
    "a.lab": b"0 1300000 x^x-sil+hh=iy[2]\n1300000 2050000 x^x-sil+hh=iy[3]\n",
    "b.lab": b"separator ;\n#\n0.06 125 pau\n0.18 125 ao\n",
    "a.phn": b"0 7812 h#\n7812 9507 sh\n",
    "a.ctm": b";; comment\nu1 A 0.10 0.08 the 0.9\nu1 A 0.18 0.02 of\n",
    "a_annot.json": emu_bytes(),
}


def read(folder, name, data, **layout):
    (path := Path(folder, name)).write_bytes(data)
    return read_tiers(path) if ending_of(path) not in (None, ".mat") else read_track(path, **layout)


def plain(tiers):
    return {t.name: [(round(a, 6), round(b, 6), text) for a, b, text in t.intervals] for t in tiers}


def praat_reading(path):
    """One query for each item: slow, and independent of coartic's way."""
    parselmouth = pytest.importorskip("parselmouth")
    call, grid, tiers = parselmouth.praat.call, parselmouth.read(str(path)), []
    for n in range(1, call(grid, "Get number of tiers") + 1):
        is_points = not call(grid, "Is interval tier", n)
        unit = "point" if is_points else "interval"
        edges = ["time"] * 2 if is_points else ["start time", "end time"]
        items = [
            Interval(*(call(grid, f"Get {what} of {unit}", n, i) for what in (*edges, "label")))
            for i in range(1, call(grid, f"Get number of {unit}s", n) + 1)
        ]
        tiers.append(Tier(call(grid, "Get tier name", n), tuple(items), is_points))
    return tiers


def test_every_real_textgrid_equals_praats_reading(real_data):
    paths = sorted((real_data / "annotations").rglob("*.TextGrid"))
    assert len(paths) > 20
    for path in paths:
        ours, praats = read_tiers(path), praat_reading(path)
        assert [t.intervals for t in ours] == [t.intervals for t in praats], path
        assert [t.is_points for t in ours] == [t.is_points for t in praats], path


def test_every_real_file_converts(real_data, tmp_path, coartic_command):
    paths = [p for name in ("ema", "annotations") for p in (real_data / name).rglob("*.*")]
    for number, path in enumerate(p for p in paths if not p.name.startswith("LICENSE")):
        options = ["--sample-rate", 250] * (path.name == "ag501.txt") + ["--audio-channel", 1]
        assert coartic_command("convert", path, tmp_path / f"{number}.csv", *options)[0] == 0, path
        assert pd.read_csv(tmp_path / f"{number}.csv").columns[0] in ("time", "tier")


@pytest.mark.parametrize(
    ("binary", "text", "rate"),
    [
        ("ag500.pos", "ag500.txt", 200),
        ("ag501.pos", "ag501.txt", 250),
        ("esttrack.bin", "esttrack.txt", 200),
    ],
)
def test_binary_files_equal_their_text_twins(real_data, binary, text, rate):
    folder = real_data / "ema" / "layouts"
    first, second = read_track(folder / binary), read_track(folder / text, sample_rate=rate)
    assert (first.rate, first.channels) == (rate, second.channels)
    np.testing.assert_array_equal(first.values, second.values)
    np.testing.assert_array_equal(first.values.ravel(), 1 + np.arange(first.values.size))


def test_real_sensors_move_as_their_audio_and_labels_say(real_data):
    mview = real_data / "ema" / "mview" / "F01_B01_S01_R01_N.mat"
    raw = scipy.io.loadmat(mview, simplify_cells=True)[mview.stem]
    track = read_track(mview)
    np.testing.assert_array_equal(track.select(["TTz"]).values[:, 0], raw[3]["SIGNAL"][:, 2])
    assert [i.label for i in read_tiers(mview)[0].intervals[:3]] == ["sp", "THE", "BIRCH"]
    sweep = read_track(real_data / "ema" / "ag501" / "0023.pos", sensors={"UL": 8, "LL": 9})
    assert len(sweep) / sweep.rate == pytest.approx(3.584, abs=0.01)
    assert (sweep.select(["ULz"]).values > sweep.select(["LLz"]).values).all()
    wave = read_track(real_data / "ema" / "ndi" / "Example3.tsv")
    assert (len(wave), wave.start, wave.values[0, 0]) == (101, 0.0193, 45.170494)
    assert np.isnan(wave.select(["Sensor1_X"]).values).sum() == 1


def test_real_states_add_up_to_their_phones(real_data):
    folder = real_data / "annotations" / "nnmnkwii-hts"
    states = plain(read_tiers(folder / "arctic_a0009_state.lab"))
    assert states["phones"] == plain(read_tiers(folder / "arctic_a0009_phone.lab"))["phones"]
    assert len(states["states"]) == 5 * len(states["phones"])
    seconds, units = (read_tiers(folder / f"BASIC5000_0619_head{end}.lab") for end in ("_sec", ""))
    assert plain(seconds) == plain(units) == {"phones": [(0, 0.3125, "sil")]}


@pytest.mark.parametrize("order", ["01", "10"])
def test_est_byte_orders_breaks_and_repeated_names(tmp_path, order):
    track = read(tmp_path, "a.ema", est_bytes(VALUES, order, absent=[3]))
    assert (track.rate, track.start, track.channels) == (500, 0.002, ("tt_x", "tt_y", "tt_y_2"))
    np.testing.assert_array_equal(
        track.values, np.where(np.arange(40)[:, None] == 3, np.nan, VALUES)
    )


def test_big_endian_ssff_with_mixed_types(tmp_path):
    track = read(tmp_path, "a.tt", ssff_bytes(VALUES))
    assert (track.start, track.channels) == (0.0025, ("count", "pos1", "pos2", "pos3"))
    np.testing.assert_array_equal(track.values, np.column_stack([np.arange(40), VALUES]))


def test_ndi_with_worded_states(tmp_path):
    track = read(tmp_path, "a.tsv", ndi_bytes(VALUES, lost=[5]), sensors={"TT": 1})
    assert np.isnan(track.values).any(axis=1).nonzero()[0].tolist() == [5]
    np.testing.assert_allclose(track.values[6:], VALUES[6:], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", np.save),
        ("a.mat", lambda file, values: scipy.io.savemat(file, {"data": values})),
        ("a.txt", np.savetxt),
        ("a.csv", lambda file, values: np.savetxt(file, values, delimiter=",")),
        (
            "a.csv",
            lambda file, values: pd.DataFrame(values, columns=[*"abc"]).to_csv(
                file, sep=";", decimal=",", index=False
            ),
        ),
    ],
)
def test_plain_matrices_need_a_rate(tmp_path, name, save):
    save(file := io.BytesIO(), VALUES)
    with pytest.raises(InputError, match="sample_rate"):
        read(tmp_path, name, file.getvalue())
    np.testing.assert_allclose(read_track(tmp_path / name, sample_rate=100).values, VALUES, 1e-6)


def test_sensors_and_axes_are_named_as_told(tmp_path):
    values = movement(20, 56)
    layout = {"sensors": {"TT": 2}, "axes": {"front": "-y", "up": "x"}}
    track = read(tmp_path, "a.pos", pos_bytes(values), **layout)
    assert track.channels == ("TTx", "TTy", "TTz")
    np.testing.assert_array_equal(track.values, values[:, [8, 9, 7]] * [-1, 1, 1])


def test_label_formats(tmp_path):
    tiers = {name: plain(read(tmp_path, name, data)) for name, data in list(VALID.items())[5:]}
    assert tiers["a.mlf"]["one - words"] == [(0, 0.01, ""), (0.01, 0.06, "bee")]
    assert tiers["a.mlf"]["one - phones"] == [
        (0, 0.01, "sil"),
        (0.01, 0.03, "b"),
        (0.03, 0.06, "iy"),
    ]
    assert tiers["a.mlf"]["two - phones"] == [(0, 0.5, "ah")]
    assert tiers["a.lab"]["phones"] == [(0, 0.205, "sil")]
    assert tiers["b.lab"]["phones"] == [(0, 0.06, "pau"), (0.06, 0.18, "ao")]
    assert tiers["a.phn"]["phones"][0] == (0, 0.48825, "h#")
    assert tiers["a.ctm"]["labels"] == [(0.1, 0.18, "the"), (0.18, 0.2, "of")]
    assert tiers["a_annot.json"] == {
        "Word": [(0.1, 0.25, "a")],
        "Phone": [(0.1, 0.2, "?"), (0.2, 0.25, "a")],
        "Tone": [(0.22, 0.22, "H*")],
    }
    assert plain(read(tmp_path, "c.lab", b"0.0000 0.7200 sil\n"))["phones"] == [(0, 0.72, "sil")]


@given(st.lists(st.text('aʃ?"\n =1!<', max_size=6), min_size=1, max_size=6), st.floats(-1, 0))
def test_textgrids_come_back_unchanged(labels, start):
    edges = [start + 1.1 * n for n in range(len(labels) + 1)]
    tiers = [
        Tier("same", tuple(map(Interval, edges, edges[1:], labels))),
        Tier("same", tuple(map(Interval, edges, edges, labels)), is_points=True),
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_tiers(Path(folder, "a.TextGrid"), tiers)
        assert read_tiers(Path(folder, "a.TextGrid")) == tiers


def test_overlapping_labels_survive_in_a_textgrid(tmp_path):
    items = [Interval(0, 0.5, "gas"), Interval(0.4, 0.9, "station"), Interval(0.9, 0.9, "a")]
    write_tiers(tmp_path / "a.TextGrid", [Tier("words", tuple(items))])
    assert [
        i for t in praat_reading(tmp_path / "a.TextGrid") for i in t.intervals if i.label
    ] == items


def audio_bytes(kind):
    soundfile.write(file := io.BytesIO(), movement(8000, 1) / 50, 16000, format=kind)
    return file.getvalue()


SHORTEN = audio_bytes("NIST").replace(b"-s3 pcm", b"-s26 pcm,embedded-shorten-v2.00")
HUGE_GRID = (
    b'File type = "ooTextFile"\nObject class = "TextGrid"\nxmin = 0\nxmax = 1\n'
    b"tiers? <exists>\nsize = 2000000000\n"
)
BAD = [
    ("a.wav", audio_bytes("WAV")[:9000], "cut off"),
    ("a.sph", audio_bytes("NIST")[:9000], "cut off"),
    ("a.flac", audio_bytes("FLAC")[:4000], "cut off|cannot be read"),
    ("b.sph", SHORTEN, "shorten"),
    ("a.amp", VALID["a.pos"], "amplitudes"),
    ("renamed.pos", pos_bytes(movement(70, 72)).replace(b"=10", b"=08"), "amplitudes"),
    ("cut.pos", VALID["a.pos"][:-5], "cut off"),
    ("headless.pos", movement(60, 112).tobytes(), "16 sensors"),
    ("huge.pos", VALID["a.pos"].replace(b"=8", b"=999999999"), "NumberOfChannels"),
    ("huge.ema", VALID["a.ema"].replace(b"s 40", b"s 99999999999"), "NumFrames"),
    ("cut.ema", VALID["a.ema"][:-20], "cut off"),
    ("huge.tt", VALID["a.tt"].replace(b"FLOAT 3", b"FLOAT 99999999999"), "header"),
    ("cut.tsv", VALID["a.tsv"][:-25], "cut off"),
    ("huge.TextGrid", HUGE_GRID, "2000000000 tiers"),
    ("cut.TextGrid", HUGE_GRID.replace(b"2000000000", b"2"), "2 tiers, and 0"),
    ("cut.mlf", MLF[:-3], "cut off"),
    ("said.lab", b"she had your dark suit", "transcript"),
    ("samples.lab", VALID["a.phn"], "count samples"),
    ("a.mat", b"MATLAB 5.0 and nothing more", "MATLAB"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[name for name, *_ in BAD])
def test_bad_files_name_themselves_and_the_cause(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(tmp_path, name, data)
    assert name in str(error.value)


@pytest.mark.parametrize("name", VALID)
@settings(max_examples=120)
@given(
    st.floats(0, 1),
    st.integers(0, 30) | st.just(10**6),
    st.binary(max_size=4)
    | st.sampled_from([b"\n", b"-", b"9" * 12, b"\t", b"nan", b'"', b"1e999"]),
)
def test_a_mutated_file_is_read_or_refused(name, place, removed, inserted):
    at = int(place * min(len(VALID[name]), 700))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            found = read(folder, name, VALID[name][:at] + inserted + VALID[name][at + removed :])
        except InputError as error:
            assert name in str(error)
        else:
            if isinstance(found, list):
                assert all(i.start <= i.end < np.inf for tier in found for i in tier.intervals)
            else:
                assert np.isfinite(found.times).all()


def test_convert_never_replaces_a_file(tmp_path, coartic_command):
    (tmp_path / "a.phn").write_bytes(VALID["a.phn"])
    assert coartic_command("convert", tmp_path / "a.phn", tmp_path / "a.TextGrid")[0] == 0
    assert read_tiers(tmp_path / "a.TextGrid") == read_tiers(tmp_path / "a.phn")
    assert (
        "already exists"
        in coartic_command("convert", tmp_path / "a.phn", tmp_path / "a.TextGrid")[1]
    )
