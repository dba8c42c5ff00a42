import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import readings
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

import coartic
from coartic.segment.sequence import SKIP, follow

WORDS = ["bar", "bee", "dee", "cot"]
SLIPS = {5: "skip", 11: "repeat", 18: "restart", 26: "skip"}


def write_prompts(path, words, **columns):
    pd.DataFrame({"word": words} | columns).to_csv(path, index=False)
    return path


def read_out(folder, clips, name="s01", seed=1, **options):
    """The recording, its prompts and the truth."""
    audio = folder / f"{name}.wav"
    truth = readings.record(audio, clips, np.random.default_rng(seed), **options)
    return audio, write_prompts(folder / f"{name}.csv", [clip.word for clip in clips]), truth


def segment(*arguments, **options):
    return coartic.segment_recordings(*arguments, jobs=1, **options)


@pytest.fixture(scope="module")
def clips():
    rng = np.random.default_rng(0)
    return readings.in_order(readings.simulated_sentences(WORDS, 8, rng), "shuffled", rng)


@pytest.fixture(scope="module")
def session(clips, tmp_path_factory):
    return read_out(tmp_path_factory.mktemp("session"), clips, slips=SLIPS)


def test_slips_shift_no_label_and_all_that_is_left_out_is_listed(session):
    audio, prompts, truth = session
    result = segment(audio, prompts)
    tokens = readings.judge(result.tokens, truth)
    assert len(tokens) == 30 and tokens["is_right"].all() and tokens["true_is_due"].all()
    assert (tokens["start"] - tokens["true_begin"]).abs().median() < 0.008
    assert tokens["repetition"].tolist() == [str(n // 4 + 1) for n in range(32) if n not in (5, 26)]
    assert {"s01, prompt 6", "s01, prompt 27"} < set(result.excluded["token"])
    assert len(result.excluded) == len(result.tables["segments"]) - 30 + 2
    summary = coartic.summarise(result)
    assert "nothing was found for 2 prompts" in summary and "tokens were excluded" not in summary


@pytest.mark.parametrize("order", ["shuffled", "fixed", "blocked"])
def test_real_words_with_slips_and_talk(real_data, tmp_path, order):
    words = readings.isolated_words(real_data, "s05")
    words = readings.in_order(words, order, np.random.default_rng(3))
    talk = sorted((real_data / "emodb").glob("03a*.flac"))
    audio, prompts, truth = read_out(tmp_path, words, slips=SLIPS | {50: "talk"}, talk=talk)
    tokens = readings.judge(segment(audio, prompts).tokens, truth)
    assert tokens["is_right"].all() and len(tokens) >= 67


def test_a_misread_word_in_its_place_is_kept_and_flagged(clips, tmp_path):
    other = next(clip for clip in clips if clip.word != clips[13].word)
    said = [*clips[:13], replace(other, word=clips[13].word), *clips[14:]]
    result = segment(*read_out(tmp_path, said, slips=0)[:2])
    assert result.tokens["word"].tolist() == [clip.word for clip in clips]
    flagged = result.tables["segments"].query("status == 'listen'").set_index("prompt")
    assert other.word in flagged["note"][14]


def test_a_quick_restart_and_a_hesitation_keep_the_true_start(clips, tmp_path):
    said = list(clips)
    clip, cut = said[7], round(said[7].marks["end"] * 16_000)
    lead = cut / 16_000 + 0.05
    restarted = np.r_[clip.samples[:cut], np.zeros(800), clip.samples]
    said[7] = replace(clip, samples=restarted, marks={k: v + lead for k, v in clip.marks.items()})
    clip, cut = said[15], round(said[15].marks["landmark"] * 16_000)
    halting = np.r_[clip.samples[:cut], np.zeros(7_000), clip.samples[cut:]]
    said[15] = replace(clip, samples=halting)
    audio, prompts, truth = read_out(tmp_path, said, slips=0, pauses=(0.9, 1.3))
    result = segment(audio, prompts, pause=0.35)
    assert result.tokens["word"].tolist() == truth["word"].tolist()
    assert (result.tokens["start"] - truth["begin"]).abs().max() < 0.03
    assert "false start" in result.tables["segments"].set_index("prompt")["note"][8]


def test_a_fixed_order_that_could_be_shifted_gives_no_tokens_until_one_is_labelled(clips, tmp_path):
    cycle = readings.in_order(clips, "fixed", np.random.default_rng(0))
    audio, prompts, truth = read_out(tmp_path, cycle, slips={0: "skip"})
    coartic.save_result(result := segment(audio, prompts), out := tmp_path / "out")
    assert result.tokens.empty and "Label a few" in coartic.summarise(result)
    for number in (9, 10):
        relabel(out / "textgrids/s01.TextGrid", truth["begin"][number] + 0.2, truth["word"][number])
    tokens = readings.judge(segment(audio, prompts, corrections=out).tokens, truth)
    assert len(tokens) == 31 and tokens["is_right"].all()


@pytest.mark.parametrize("has_example", [False, True])
def test_changing_the_targets_audio_leaves_the_start_where_it_was(session, tmp_path, has_example):
    audio, prompts, truth = session
    due = truth[truth["is_due"]]
    example = readings.mark(tmp_path / "s01.TextGrid", due.iloc[0]) if has_example else None
    samples, rate = soundfile.read(audio)
    for number, row in enumerate(due.itertuples()):
        target = slice(round((row.start + 0.13) * rate), round(row.end * rate))
        samples[target] = samples[target][::-1] * (0.3, 1.1)[number % 2]
    soundfile.write(changed := tmp_path / "s01.wav", samples.clip(-1, 1), rate)
    before, after = (segment(file, prompts, example=example).tokens for file in (audio, changed))
    both = before.merge(after, on=["word", "repetition"])
    assert len(both) >= 28 and (both["start_x"] - both["start_y"]).abs().max() < 0.0005


def test_marks_reach_another_speaker_at_another_sampling_rate(session, tmp_path):
    audio, prompts, truth = session
    rng = np.random.default_rng(5)
    other = readings.simulated_sentences(WORDS, 4, rng, female=True)
    second, _, theirs = read_out(tmp_path, other, "s02", slips=0)
    soundfile.write(second, resample_poly(soundfile.read(second)[0], 441, 160), 44_100)
    words = pd.read_csv(prompts)["word"].tolist() + [clip.word for clip in other]
    table = write_prompts(tmp_path / "all.csv", words, File=["s01"] * 32 + ["S02.wav"] * 16)
    example = readings.mark(tmp_path / "s01.TextGrid", truth.iloc[0])
    tokens = segment([audio, second], table, example=example).tokens.query("speaker == 's02'")
    tokens = readings.judge(tokens, theirs)
    assert len(tokens) == 16 and tokens["is_right"].all()
    for mark in ("start", "landmark"):
        assert (tokens[mark] - tokens[f"true_{mark}"]).abs().median() < 0.008


def test_files_of_one_utterance_and_the_columns_that_pass_through(clips, tmp_path):
    (folder := tmp_path / "anna").mkdir()
    truths = [
        read_out(folder, [clip], f"t{n}", n, slips={0: "restart"} if n == 3 else 0)[2]
        for n, clip in enumerate(clips[:12])
    ]
    soundfile.write(folder / "t12.wav", np.zeros(16_000), 16_000)
    words, files = [clip.word for clip in clips[:13]], [f"anna/t{n}.wav" for n in range(13)]
    result = segment([], write_prompts(tmp_path / "p.csv", words, file=files, tone="=high"))
    tokens = result.tokens
    assert tokens["word"].tolist() == words[:12] and set(tokens["speaker"]) == {"anna"}
    assert np.abs(tokens["start"] - [truth["begin"].iloc[-1] for truth in truths]).max() < 0.02
    assert "t12, prompt 1" in set(result.excluded["token"])
    coartic.save_result(result, tmp_path / "out")
    corpus = coartic.read_corpus(tmp_path / "out/tokens.csv")
    assert [token.metadata for token in corpus.tokens] == [{"tone": "=high"}] * 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda words: words[:20], "list ends at prompt 20, .* on line 21, and the reading goes"),
        (lambda words: words + words[::-1], "list goes on from prompt 33"),
        (lambda words: words[:22] + ["x", "y", "z"] * 6 + words[22:], "part at prompt 23, 'x'"),
        (lambda words: np.random.default_rng(1).permutation(words), "does not fit .* part"),
    ],
)
def test_a_list_that_does_not_fit_says_where(session, clips, tmp_path, change, message):
    prompts = write_prompts(tmp_path / "p.csv", change([clip.word for clip in clips]))
    with pytest.raises(coartic.InputError, match=message):
        segment(session[0], prompts)


@pytest.mark.parametrize("speaker", ["s07", "s13"])
def test_another_speakers_shuffled_list_is_refused(real_data, tmp_path, speaker):
    words, rng = readings.isolated_words(real_data, speaker), np.random.default_rng(4)
    said, listed = (readings.in_order(words, "shuffled", rng) for _ in range(2))
    audio, prompts, _ = read_out(tmp_path, said)
    with pytest.raises(coartic.InputError, match="does not fit"):
        segment(audio, write_prompts(prompts, [clip.word for clip in listed]))


def test_words_that_sound_the_same_need_in_order(tmp_path):
    rng = np.random.default_rng(2)
    same = readings.simulated_sentences(["bar"], 26, rng)
    same = [replace(clip, word=str(rng.choice(["Rad", "Rat"]))) for clip in same]
    audio, prompts, _ = read_out(tmp_path, same, slips=0)
    with pytest.raises(coartic.InputError, match="--in-order"):
        segment(audio, prompts)
    assert segment(audio, prompts, in_order=True).tokens["word"].tolist() == [c.word for c in same]


def call(*arguments):
    return pytest.importorskip("parselmouth").praat.call(*arguments)


def in_praat(path, edit):
    grid = pytest.importorskip("parselmouth").read(str(path))
    edit(grid)
    grid.save(str(path))


def relabel(path, time, word):
    def edit(grid):
        call(grid, "Set interval text", 1, call(grid, "Get interval at time", 1, time), word)

    in_praat(path, edit)


def test_corrections_survive_every_run(session, tmp_path, coartic_command):
    audio, prompts, truth = session
    out, due = tmp_path / "out", truth[truth["is_due"]].reset_index()
    path = out / "textgrids/s01.TextGrid"

    def run(*options):
        status, printed = coartic_command(
            "segment", audio, "--prompts", prompts, "--out", out, "--jobs", 1, *options
        )
        assert status == 0, printed
        return readings.judge(pd.read_csv(out / "tokens.csv"), due).set_index("said")

    run()
    assert "<audio" not in (out / "report.html").read_text("utf-8")
    relabel(path, due["start"][2], "ʃiː")
    relabel(path, due["start"][3], "")
    moved = round(due["begin"][4] - 0.05, 3)

    def edit(grid):
        number = call(grid, "Get interval at time", 1, due["start"][4])
        call(grid, "Remove left boundary", 1, number)
        call(grid, "Insert boundary", 1, moved)
        call(grid, "Set interval text", 1, number - 1, "")
        call(grid, "Set interval text", 1, number, due["word"][4])
        call(grid, "Insert point tier", 3, "mine")
        call(grid, "Insert point", 3, due["start"][0], "start")

    in_praat(path, edit)
    with pytest.raises(coartic.InputError, match="corrections="):
        coartic.save_result(segment(audio, prompts), out)
    for _ in range(2):
        tokens = run()
        assert tokens["word"][2] == "ʃiː" and 3 not in tokens.index and len(tokens) >= 28
        assert tokens["start"][4] == moved
    tokens = run("--example", path, "--audio")
    assert (tokens["start"] - tokens["true_start"]).abs().median() < 0.008
    assert "<audio" in (out / "report.html").read_text("utf-8")

    def move_start(grid):
        call(grid, "Remove point", 4, call(grid, "Get nearest index from time", 4, due["start"][7]))
        call(grid, "Insert point", 4, due["start"][7] + 0.03, "start")

    in_praat(path, move_start)
    edited = path.read_bytes()
    assert coartic_command("report", out)[0] == 0 and path.read_bytes() == edited
    for loses_record in (False, False, True):
        if loses_record:
            (out / "textgrids/.s01.json").unlink()
        tokens = run("--example", path)
        assert tokens["word"][2] == "ʃiː" and 3 not in tokens.index and len(tokens) >= 28
        assert tokens["start"][7] == pytest.approx(due["start"][7] + 0.03, abs=1e-5)
    tiers = coartic.read_tiers(path)
    assert [tier.name for tier in tiers] == ["utterances", "notes", "mine", "marks"]
    assert len(tiers[3].intervals) == len(tokens)


def test_bad_input_is_explained(session, tmp_path):
    audio, prompts, truth = session
    soundfile.write(silent := tmp_path / "silent.wav", np.zeros(800), 8_000)
    two = truth.iloc[0].copy()
    two["end"] = truth["end"][1]
    shutil.copy(audio, tmp_path / "s09.wav")
    for arguments, options, message in [
        ((silent, prompts), {}, "No speech"),
        ((audio, write_prompts(tmp_path / "a.csv", ["a", ""], n=[1, 2])), {}, "line 3 has no word"),
        ((audio, write_prompts(tmp_path / "b.csv", ["a"], file="s09.wav")), {}, "has no prompts"),
        ((audio, prompts), {"example": readings.mark(tmp_path / "x.TextGrid", two)}, "one utter"),
        ((audio, prompts), {"in_order": True, "pause": 5}, "needs one for each"),
    ]:
        with pytest.raises(coartic.InputError, match=message):
            segment(*arguments, **options)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(1, 14), st.integers(0, 99))
def test_any_evidence_gives_chances_and_a_way_forward(words, count, seed):
    rng = np.random.default_rng(seed)
    odds, strangeness = rng.lognormal(0, 4, (count, 4)), rng.lognormal(0, 4, count)
    reading = follow(np.array(words), odds, strangeness, SKIP)
    assert (reading.labels.sum(axis=1) + reading.stray <= 1 + 1e-9).all()
    assert not reading.labels[:, sorted({0, 1, 2, 3} - set(words))].any()
    assert (np.diff(reading.prompts[reading.prompts >= 0]) > 0).all()
