"""Every interval of an annotation is read as its format defines it, or the fault is named."""

import tempfile
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import write_recording

import coartic
from coartic import InputError, read_corpus, read_tiers, read_utterances
from coartic.phonetics.phones import fold_phones, guess_phone_set


def grid_text(rows, size=None, tier="words"):
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n1\n'
    head += f'"IntervalTier"\n"{tier}"\n0\n9\n'
    return (
        head
        + f"{size or len(rows)}\n"
        + "".join(f'{a}\n{b}\n"{text}" ! a note\n' for a, b, text in rows)
    )


def tiers_of(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return {
        tier.name: [tuple(item) for item in tier.intervals] for tier in read_tiers(folder / name)
    }


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from(["", "sp", "ʃ", "TextTier", "1,5", "!"])),
        min_size=1,
    ),
    st.booleans(),
)
def test_no_interval_of_a_textgrid_is_lost(items, has_commas):
    edges = [0, *accumulate(length / 4 for length, _ in items)]
    rows = [(edges[n], edges[n + 1], label) for n, (_, label) in enumerate(items)]
    typed = [(str(a).replace(".", ","), str(b).replace(".", ","), label) for a, b, label in rows]
    with tempfile.TemporaryDirectory() as folder:
        assert tiers_of(Path(folder), "a.TextGrid", grid_text(typed if has_commas else rows)) == {
            "words": rows
        }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (grid_text([(0, 1, "a"), (1, 2, "b")], size=1), "has 1 intervals.*last is number 2"),
        (grid_text([(0, 1, "a"), (2, 1, "b")]), "ends before it starts: number 2, 'b'"),
        (grid_text([(0, "--undefined--", "a")]), "undefined time"),
        (grid_text([(0, 1, "a")]).replace("<exists>\n1", "<exists>\n2"), "has 2 tiers, and 1"),
    ],
)
def test_a_faulty_textgrid_says_where(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        tiers_of(tmp_path, "a.TextGrid", text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.lab", "0.0\t0.5\tred wine\n0.5\t1\tlist\n", {"phones": ["red wine", "list"]}),
        ("a.lab", "0 900000 s+i\n900000 2000000 s-i\n", {"phones": ["s", "i"]}),
        ("a.lab", "0 900000 ax-h\n900000 2000000 t\n", {"phones": ["ax-h", "t"]}),
        ("a.rec", '0 900000 r -1 "red wine"\n', {"words": ["red wine"], "phones": ["r"]}),
        ("a.lab", "0 900000 \\312\\203\n900000 2000000 \\'em\n", {"phones": ["ʃ", "'em"]}),
        ("a.lab", "0 900000 a\n///\n0 900000 b\n", {"phones": ["a"], "phones 2": ["b"]}),
        ("a.words", "signal a\n#\n0.3 121 okay; ow k ey; k ey; UH\n", {"words": ["okay"]}),
        (
            "a.mlf",
            '#!MLF!#\n"*/a.rec"\n.\n"*/b.rec"\n0 900000 x\n.\n',
            {"a - phones": [], "b - phones": ["x"]},
        ),
    ],
)
def test_label_files_as_their_formats_define_them(tmp_path, name, text, expected):
    tiers = tiers_of(tmp_path, name, text)
    assert {tier: [label for *_, label in items] for tier, items in tiers.items()} == expected


def test_samples_are_those_of_the_recording_in_another_folder(tmp_path):
    write_recording(tmp_path / "wav" / "u", tiers=(), rate=48000, labels="abcdefghij")
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab" / "u.lab").write_text("0 48000 the\n48000 96000 bee\n")
    with pytest.raises(InputError, match="seem to count samples"):
        read_corpus(tmp_path, words="bee")
    (tmp_path / "lab" / "u.lab").rename(tmp_path / "lab" / "u.wrd")
    assert read_corpus(tmp_path, words="bee").tokens[0].landmark == 1


def test_one_mlf_labels_several_speakers_and_lends_nobody_anothers(tmp_path):
    for speaker in ("s1", "s2", "s3"):
        write_recording(tmp_path / speaker / "u", tiers=())
    entries = [f'"/lab/{name}/u.lab"\n0 900000 by_{name}\n.\n' for name in ("s1", "s2", "s9")]
    (tmp_path / "all.mlf").write_text("#!MLF!#\n" + "".join(entries))
    corpus = read_corpus(tmp_path, start="word")
    assert [(token.speaker, token.word) for token in corpus.tokens] == [
        ("s1", "by_s1"),
        ("s2", "by_s2"),
    ]
    assert [row.token.split()[0] for row in corpus.excluded] == ["lab/s9/u", "s3/u"]


def test_a_ctm_keeps_to_its_folder_and_two_give_a_tier_each(tmp_path):
    for speaker in ("s1", "s2"):
        write_recording(tmp_path / speaker / "u", tiers=())
    (tmp_path / "s1" / "words.ctm").write_text("u 1 0 0.2 a\nu 1 0.2 0.2 bee\n")
    (tmp_path / "s1" / "phones.ctm").write_text("u 1 0.2 0.1 B\n")
    corpus = read_corpus(tmp_path, words="bee", tier="words")
    assert [(token.speaker, token.landmark_end) for token in corpus.tokens] == [("s1", 0.3)]
    assert [row.token for row in corpus.excluded] == ["s2/u"]


def test_overlaps_and_empty_phones_are_listed_and_an_empty_pause_parts_nothing(tmp_path):
    rows = [
        (0, 0.1, "s"),
        (0.1, 0.1, "sp"),
        (0.1, 0.25, "a"),
        (0.2, 0.3, "m"),
        (0.3, 0.3, "t"),
        (0.3, 0.4, "i"),
    ]
    for number in range(4):
        write_recording(tmp_path / f"u{number}", tiers=(), seed=number)
        (tmp_path / f"u{number}.TextGrid").write_text(grid_text(rows, tier="phones"))
    result = coartic.measure_transitions(read_utterances(tmp_path), locus_tokens=0)
    assert result.transitions[["phone_1", "phone_2"]].values.tolist() == [["s", "a"]] * 4
    assert result.excluded.reason.str.contains("'a' .* overlaps 'm'").sum() == 4
    assert result.excluded.reason.str.contains("'t' has no length").sum() == 4
    assert (
        "u0.TextGrid, on the tier 'phones'" in read_corpus(tmp_path, words="m").excluded[0].reason
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("a i u e o k ky sh ch ny y r", "unknown"),
        ("a o u e i y b p v f g k d t zh sh z s m n l r ch", "unknown"),
        ("a ao ai er ou ü b p m f d t n l g k h zh ch sh r z s", "unknown"),
        ("a: @ aI S t n E <usb>", "unknown"),
        ("a i ə ʃ tʰ y ŋ spn", "ipa"),
        ("AH0 IY1 B DH ns lg br", "arpabet"),
    ],
)
def test_a_phone_set_needs_good_evidence(labels, expected):
    assert guess_phone_set(labels.split()) == expected


@pytest.mark.parametrize(("phone_set", "kept"), [("arpabet", []), ("unknown", ["ns", "br"])])
def test_noises_are_pauses(phone_set, kept):
    items = [coartic.Interval(0, 1, label) for label in ["<usb>", "<nib>", "VOCNOISE", "ns", "br"]]
    assert [item.label for item in fold_phones(items, phone_set) if item.label] == kept


def test_an_unknown_phone_set_gets_a_table_to_fill_in(tmp_path, coartic_command):
    for number in range(3):
        write_recording(tmp_path / "in" / f"u{number}", ["ky", "@", "y"], ["phones"], seed=number)
    line = ["transitions", tmp_path / "in", "--out", tmp_path / "out"]
    assert "Fill in classes_to_fill.csv" in coartic_command(*line)[1]
    form = tmp_path / "out" / "classes_to_fill.csv"
    form.write_text(form.read_text().replace("@,", "@,vowel").replace("y,", "y,stop"))
    assert coartic_command(*line, "--classes", form)[0] == 0
    assert coartic.load_result(tmp_path / "out").phones["class"].tolist() == [
        "vowel",
        "stop",
        "stop",
    ]
    assert form.exists()


def test_a_dictionarys_probabilities_are_no_phones(tmp_path):
    (tmp_path / "a.dict").write_text("dop\t0.99\t0.14\t1.0\t1.0\tD AA1 P\n")
    assert coartic.read_pronunciations(tmp_path / "a.dict") == {"dop": ["D AA1 P"]}
