"""What a reader does with a report that was sent alone, in real browsers."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from browsers import started, wait_for
from figures import blank_figures
from PIL import Image
from studies import changed, write_audio_study, write_recording

import coartic

LABELS = {"a": "<script>document.title='hacked'</script>", "b": '北京ʃ"><img src=x>'}
ODD_PHONE = "t͡ʃ-1</script><b>"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Word b's tone starts at 150 ms, and every token ends at 300 ms."""
    folder = tmp_path_factory.mktemp("audio")
    corpus = coartic.read_corpus(write_audio_study(folder))
    corpus = changed(corpus, lambda token: replace(token, word=LABELS[token.word]))
    options = {"audio": True, "permutations": 99, "groups": {"energy": "c0"}, "jobs": 1}
    result = coartic.find_onsets(corpus, coartic.Pair(*LABELS.values()), **options)
    return coartic.save_result(result, folder / "out").parent


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    """The transition report, with the figures that the browser draws and no others."""
    folder = tmp_path_factory.mktemp("phones")
    for seed in range(6):
        write_recording(
            folder / "in" / f"u{seed}", ["s", ODD_PHONE, "t", "aa", "s"], ["phones"], seed=seed
        )
    result = coartic.measure_transitions(coartic.read_utterances(folder / "in"), jobs=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("coartic.report.page.render_figures", blank_figures)
        return coartic.save_result(result, folder / "out").parent


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    """Three buzzes of half a second, as the words of a list."""
    folder, times = tmp_path_factory.mktemp("reading"), np.arange(5 * 16000) / 16000
    buzz = 0.3 * (120 * times % 1 - 0.5) * (times % 1.5 > 1)
    noise = np.random.default_rng(0).normal(0, 0.001, len(times))
    soundfile.write(folder / "s01.wav", buzz + noise, 16000)
    (folder / "prompts.csv").write_text("word\nbar\nbee\ndee\n")
    options = {"in_order": True, "audio": True, "jobs": 1}
    result = coartic.segment_recordings(folder / "s01.wav", folder / "prompts.csv", **options)
    return coartic.save_result(result, folder / "out").parent


# One test for each browser, so that it starts once however the tests are shared out.
@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_a_report_sent_alone(name, request, tmp_path):
    with started(name, tmp_path) as browser:
        results = request.getfixturevalue("results")
        shutil.copy(results / "report.html", tmp_path)
        browser.open(tmp_path / "report.html")
        labels_stay_text(browser)
        for width in (390, 1366):
            browser.resize(width)
            the_slider_cuts_the_picture_on_its_time_axis(browser, results)
        the_sound_ends_at_the_cut(browser)
        figures_and_tables_are_saved(browser, results)
        print_unfolds_every_figure(browser)
        more_columns_come_on_request(browser)
        nothing_overflows(browser)
        a_figure_can_be_enlarged(browser)
        browser.open(request.getfixturevalue("atlas") / "report.html")
        a_diphone_is_found(browser)
        nothing_overflows(browser)
        browser.open(request.getfixturevalue("segments") / "report.html")
        an_utterance_plays(browser)
        nothing_overflows(browser)
        assert browser.errors == []


def labels_stay_text(browser):
    assert browser.value("document.title") == "When the words start to differ"
    buttons = browser.value("$$('.player button').map((button) => button.textContent)")
    assert buttons == [f"▶ {label}" for label in LABELS.values()]


def the_slider_cuts_the_picture_on_its_time_axis(browser, results):
    """The axes are found in the picture itself, as its longest black lines."""
    pixels = np.asarray(Image.open(results / "figures" / "spectrogram-01.png").convert("L")) < 10
    left = pixels.sum(axis=0).argmax() / pixels.shape[1]
    right = np.flatnonzero(pixels[pixels.sum(axis=1).argmax()])[-1] / pixels.shape[1]
    picture = browser.box("figure:has(.cut) img")
    for milliseconds in (299, 120):
        x = picture["x"] + picture["width"] * (left + (right - left) * milliseconds / 300)
        browser.click("[type=range]", x)
        assert browser.box(".cut")["x"] == pytest.approx(x, abs=2)
        said = re.fullmatch(r"Chopped at (\d+) ms", browser.value("$('output').value"))
        assert int(said[1]) == pytest.approx(milliseconds, abs=2)


def the_sound_ends_at_the_cut(browser):
    browser.value("""void (AudioBufferSourceNode.prototype.start = new Proxy(
        AudioBufferSourceNode.prototype.start,
        {apply(start, source) { window.heard = source.buffer; start.call(source); }}))""")
    for share, has_tone in ((0.4, False), (0.9, True)):
        slider = browser.box("[type=range]")
        browser.click("[type=range]", slider["x"] + share * slider["width"])
        browser.click(".player button:last-child")
        heard = np.array(browser.value("[...heard.getChannelData(0)]"))
        assert len(heard) == 16 * int(browser.value("$('[type=range]').value"))
        # The last 100 ms have a bin every 10 Hz.
        spectrum = np.abs(np.fft.rfft(heard[-1600:]))
        assert (spectrum[120] > 10 * np.median(spectrum[1:600])) == has_tone


def figures_and_tables_are_saved(browser, results):
    browser.click("figure img")
    (figure,) = results.glob("figures/evidence-*.pdf")
    assert browser.saved(figure.name) == figure.read_bytes()
    browser.click("figcaption a[href='strength.csv']")
    assert browser.saved("strength.csv") == (results / "strength.csv").read_bytes()


def print_unfolds_every_figure(browser):
    assert browser.value("$$('details:not([open]) img').length") > 0
    printed = len(re.findall(rb"/Subtype\s*/Image", browser.printed()))
    assert printed == browser.value("document.images.length")
    assert browser.value("$$('details[open]').length") == 0


def more_columns_come_on_request(browser):
    assert "Best accuracy (%)" not in browser.value("$('table').innerText")
    browser.click(".table .switch")
    assert "Best accuracy (%)" in browser.value("$('table').innerText")
    browser.click(".table .switch")


def nothing_overflows(browser):
    """On a phone a table may scroll within its own frame. On a laptop nothing does."""
    browser.value("$$('details').forEach((details) => (details.open = true))")
    for width, parts in ((1366, "html, .scroll"), (390, "html, figure .scroll")):
        browser.resize(width)
        too_wide = f"$$('{parts}').filter((part) => part.scrollWidth > part.clientWidth)"
        assert browser.value(f"{too_wide}.map((part) => part.innerText.slice(0, 80))") == []


def a_figure_can_be_enlarged(browser):
    small = browser.box("figure img")["width"]
    browser.click("figure .switch")
    assert small < 390 < 700 < browser.box("figure img")["width"]
    assert browser.value("$('html').scrollWidth") <= 390


def a_diphone_is_found(browser):
    titles = "$$('#atlas h3').map((title) => title.textContent)"
    assert len(browser.value(titles)) == 4 and f"{ODD_PHONE} → t" in browser.value(titles)
    browser.click("#atlas [type=search]")
    browser.type("T aa")
    assert browser.value(titles) == ["t → aa"]
    browser.click("#atlas a[download]")
    assert b"Mean trajectory of t to aa" in browser.saved("diphone.svg")
    browser.click("#atlas [type=search]")
    browser.type("x")
    assert "no such diphone" in browser.value("$('#atlas').innerText")
    browser.value(f"$('#atlas [type=search]').value = {json.dumps(ODD_PHONE)}")
    browser.type(" t")
    assert browser.value(titles) == [f"{ODD_PHONE} → t"]
    assert browser.value("$$('#atlas polygon').map((band) => band.points.length)") == [22, 22]


def an_utterance_plays(browser):
    browser.click("summary")
    # The play button is at the left end in both browsers.
    browser.click("audio", browser.box("audio")["x"] + 22)
    wait_for(lambda: browser.value("$('audio').played.length || $('audio').error?.message"), 20)
    # Firefox decodes the sound, and then says this on a machine with no loudspeaker.
    assert browser.value("$('audio').error?.message") in (None, "OnMediaSinkAudioError")
    assert 0.5 < browser.value("$('audio').duration") < 1.5
