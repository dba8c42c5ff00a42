"""Users' words in figures."""

import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from studies import QUICK

import coartic
from coartic.execution.parallel import Workers
from coartic.report import fonts, onset_pictures
from coartic.report.rendering import render_figures
from coartic.simulate.planted import Effect, planted_corpus

WORDS = (
    "antidisestablishmentarianism",
    "antidisestablishmentarianist",
    "Donaudampfschifffahrtswesens",
)


def titled(title):
    """Drawn as a report would, with the title as the label of a category's tick."""

    def draw():
        figure = Figure(figsize=(1, 1), layout="constrained")
        figure.subplots().plot([title], [1])
        return figure

    return render_figures([draw], Workers(1))[0]


def test_long_words_stay_inside_their_figures_and_apart(no_halves):
    effects = dict(zip(WORDS, [Effect(0.15, 6.0), None, Effect(0.15, 9.0)], strict=True))
    corpus = planted_corpus(effects, np.random.default_rng(0), speakers=2, channels=1, duration=0.3)
    contrasts = [coartic.Triplet(*WORDS), coartic.Pair(*WORDS[::2])]
    result = coartic.find_onsets(corpus, contrasts, **QUICK)
    pictures = onset_pictures.lag_pictures(result) + onset_pictures.channel_pictures(result)
    pictures += (
        onset_pictures.evidence_pictures(result)[:1] + onset_pictures.curve_pictures(result)[:2]
    )
    for picture in pictures:
        FigureCanvasAgg(figure := picture.draw()).draw()
        texts = [text for ax in figure.axes for text in (ax.title, *ax.get_yticklabels())]
        texts += [text for ax in figure.axes if ax.get_legend() for text in ax.get_legend().texts]
        boxes = [text.get_window_extent() for text in texts if len(text.get_text()) > 20]
        assert boxes
        assert all(figure.bbox.contains(*c) for box in boxes for c in box.corners()), picture.name
        assert not any(one.overlaps(two) for one, two in combinations(boxes, 2)), picture.name


@pytest.fixture
def fonts_forgotten():
    """Which fonts were found is remembered, and must not pass between tests that hide some."""
    caches = fonts._family_with, fonts._registered
    [cache.cache_clear() for cache in caches]
    yield
    [cache.cache_clear() for cache in caches]


@pytest.mark.usefixtures("fonts_forgotten")
def test_chinese_is_drawn_with_a_font_that_matplotlib_has_not_listed(monkeypatch, recwarn):
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        pytest.skip("no CJK font is installed")
    listed = [font for font in font_manager.fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", listed)
    monkeypatch.setattr("coartic.figure_style._installed_fonts", lambda: ["DejaVu Sans"])
    # Boxes would look the same for both.
    north, south = titled("北京"), titled("南京")
    assert north.missing == ""
    assert north.png != south.png
    assert not recwarn


@pytest.mark.usefixtures("fonts_forgotten")
def test_a_letter_in_no_font_is_named_without_a_python_warning(monkeypatch, recwarn):
    monkeypatch.setattr("coartic.report.fonts._font_files", list)
    assert titled("a𐀀").missing == "𐀀"
    assert not recwarn


@pytest.mark.parametrize("word", ["ʃiː", "ɛ̃ж"])
def test_text_in_a_pdf_can_be_edited_and_the_preview_is_the_png(word):
    drawn = titled(word)
    assert b"/CIDFontType2" in drawn.pdf
    assert b"LastResort" not in drawn.pdf
    whole, small = (Image.open(io.BytesIO(png)).convert("L") for png in (drawn.png, drawn.preview))
    assert np.abs(np.asarray(whole, int) - np.asarray(small)).max() < 20
