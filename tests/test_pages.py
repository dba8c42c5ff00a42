"""How numbers, tables, links and examples reach the reader."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from figures import blank_figures
from hypothesis import given
from hypothesis import strategies as st
from studies import AB, ABC, QUICK, planted_pair, tone_audio, triplet_study

import coartic
from coartic import Corpus, LoadedSignal, Token, Track, phrasing
from coartic.onsets.infer.synchrony import verdict
from coartic.report.onset_pictures import listening_pictures
from coartic.report.table import Table, shown_columns

pytestmark = pytest.mark.usefixtures("no_halves")
NEAR_A_LIMIT = st.builds(
    lambda limit, microseconds: round(limit + microseconds / 1e6, 6),
    st.sampled_from([-0.02, 0, 0.02]),
    st.integers(-900, 900),
)


@pytest.fixture
def page_of(tmp_path, monkeypatch):
    monkeypatch.setattr("coartic.report.page.render_figures", blank_figures)
    return lambda result: coartic.save_result(result, tmp_path).read_text("utf-8")


def text_of(html):
    return re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", " ", html)


def test_numbers_in_sentences():
    assert [phrasing.counted(n, "token") for n in (1, 1200)] == ["1 token", "1,200 tokens"]
    assert [phrasing.ms(value) for value in (-0.0002, 0.1254, np.nan)] == ["0 ms", "125 ms", ""]
    p_values = [phrasing.p_value(p) for p in (0.0004, 0.0496, 0.05, np.nan)]
    assert p_values == ["p < 0.001", "p = 0.0496", "p = 0.050", ""]
    assert phrasing.estimate_ms(0.012, np.nan, np.nan) == "12 ms"


@given(NEAR_A_LIMIT, NEAR_A_LIMIT)
def test_a_printed_interval_gives_the_same_verdict_as_the_true_one(low, high):
    said = phrasing.estimate_ms(0, low, high, limits=(-0.02, 0.02))
    printed = map(float, re.search(r"interval (\S+) to (\S+) ms", said).groups())
    assert verdict(*printed, 20) == verdict(low, high, 0.02)


def test_a_table_is_shown_in_its_headings_units():
    rows = pd.DataFrame(
        {
            "lag_s": [-0.0002, np.nan], "lag_low_s": [-0.0203, np.nan],
            "lag_high_s": [0.011, np.nan],
            "at_s": [61.25, 2.0], "share": [0.125, 1.0], "slope": [-0.00001, 0.04567],
            "n": pd.array([1200, None], "Int64"), "note": "", "unnamed": 1,
        }
    )  # fmt: skip
    first = {"lag_s": "Lag", "at_s": "Place (s)", "share": "Right (%)", "note": "Note", "no": "No"}
    table = Table("t", first, {"slope": "Slope", "n": "Tokens"}, limits=[-0.02])
    columns = shown_columns(table, rows)
    assert [(column.heading, column.cells, column.is_extra) for column in columns] == [
        ("Lag (ms)", ["0", ""], False),
        ("Place (s)", ["61.250", "2.000"], False),
        ("Right (%)", ["12.5", "100.0"], False),
        ("Slope", ["0.0000", "0.0457"], True),
        ("Tokens", ["1,200", ""], True),
    ]
    assert columns[0].intervals == ["-20.3 to 11", ""]


def test_a_table_too_large_to_carry_is_still_linked(page_of, monkeypatch):
    monkeypatch.setattr("coartic.report.page.MOST_BYTES_CARRIED", 2000)
    html = page_of(coartic.find_onsets(planted_pair(), AB, **QUICK))
    assert 'data-file="onsets.csv"' in html
    assert 'data-file="signals.csv"' not in html
    assert 'href="signals.csv"' in html


@pytest.mark.parametrize("strength", [0, 12])
def test_the_onset_page_is_in_words_and_milliseconds(page_of, strength):
    result = coartic.find_onsets(triplet_study(0, strength=strength, speakers=1), ABC, **QUICK)
    text = text_of(page_of(result))
    assert re.findall(r"\bnan\b|<NA>|not given|\b1 \w+s\b|\w+_s\b|\d s\b|-0\.0+\b", text) == []
    assert ("record more" in text) == (strength == 0)
    assert "We analysed 2 minimal pairs" in text


def test_the_page_of_measured_tracks_counts_each_word(page_of):
    text = " ".join(text_of(page_of(coartic.measure_tracks(planted_pair(), jobs=1))).split())
    assert "b 30 3 1,800 295" in text
    assert "We measured 60 tokens from 3 speakers" in text


def test_examples_are_typical_named_and_from_one_cell_and_only_on_request(page_of):
    """The cell that comes first lacks one word, and all but token 2 stray from their word."""
    rng, tokens = np.random.default_rng(0), []
    usual = {word: tone_audio(word, rng) for word in "ab"}
    for context, words in (("at", "a"), ("by", "ab"), ("with", "ab")):
        for word in words:
            for number in range(7 if context == "with" else 5):
                stray = tone_audio("a", rng) * (0.05 if number == 2 else 0.5)
                audio = Track((usual[word] + stray)[:, None], 16000, ("audio",))
                token = Token(f"{word}-{context}-{number}", word, (LoadedSignal(audio, True),))
                tokens.append(replace(token, metadata={"context": context}))
    options = QUICK | {"groups": {"energy": "c0"}, "strata": "context"}
    html = page_of(result := coartic.find_onsets(Corpus(tokens), AB, audio=True, **options))
    (picture,) = listening_pictures(result)
    assert picture.draw().axes[-1].get_xlim() == (0, picture.player.length) == (0, 0.3)
    assert re.search(r"a is a-with-2, b is b-with-2 \(.*context with\)", html)
    assert "recorded voices" in html
    silent = coartic.find_onsets(Corpus(tokens), AB, **options)
    assert "listening" not in silent.tables
    assert "data-samples=" not in page_of(silent)


def test_a_tokens_name_is_shown_to_the_millisecond():
    rows = pd.DataFrame({"token": ["a at 0.7287999988 s", "b at 0.35 s", "take 1.23456"]})
    (column,) = shown_columns(Table("gestures"), rows)
    assert column.cells == ["a at 0.729 s", "b at 0.35 s", "take 1.23456"]
