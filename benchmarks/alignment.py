"""The aligner's boundaries against TIMIT's, its fit for right and wrong transcripts, and its speed.

python benchmarks/alignment.py ../shared/data/timit-sample
"""

import sys
import time
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

import coartic
from coartic.core.tier import Interval, usual_tier
from coartic.features.damage import damaged_times
from coartic.phonetics.phones import fold_phones

RATE = 16_000

corpus = coartic.read_utterances(sys.argv[1])
damaged = [t for t in corpus.tokens if len(damaged_times(t.signals[0].read(None, None)))]
corpus = coartic.Corpus([token for token in corpus.tokens if token not in damaged])
print(f"{len(corpus)} sentences, leaving out {len(damaged)} with damaged audio")
result = coartic.align_corpus(corpus)
for kind in ("words", "phones"):
    errors = []
    for token in corpus.tokens:
        ours = result.marks.query("recording == @token.name and tier == @kind and label != ''")
        theirs = usual_tier(token.read_tiers(), kind).intervals
        theirs = [
            i for i in (fold_phones(theirs, "timit") if kind == "phones" else theirs) if i.label
        ]
        match = SequenceMatcher(
            None, ours["label"].str.lower().tolist(), [i.label for i in theirs], False
        )
        # A boundary counts where both transcriptions have the same labels on its two sides.
        errors += [
            ours["start"].iloc[a + k] - theirs[b + k].start
            for a, b, size in match.get_matching_blocks()
            for k in range(1, size)
        ]
    size = 1000 * np.abs(errors)
    print(
        f"{kind}: {len(size)} boundaries, bias {1000 * np.median(errors):+.1f} ms, median error "
        f"{np.median(size):.1f} ms, {np.mean(size <= 20):.0%} within 20 ms, "
        f"{np.mean(size <= 50):.0%} within 50 ms"
    )
others = corpus.tokens[3:] + corpus.tokens[:3]
swapped = [replace(t, transcript=o.transcript) for t, o in zip(corpus.tokens, others, strict=True)]
for name, found in (("right", result), ("wrong", coartic.align_corpus(coartic.Corpus(swapped)))):
    fits = found.alignment["fit"]
    print(
        f"{name} transcripts: fit {fits.min():.1f} to {fits.max():.1f}, "
        f"{found.alignment['doubtful'].sum()} of {len(fits)} flagged; refused:",
        found.excluded["reason"].str[:30].value_counts().to_dict(),
    )


# The same sentences end to end: with a tier of utterances, and as one text.
usable = [token for token in corpus.tokens if token.name in set(result.alignment["token"])]
for count in (4, 18, 36, len(usable)):
    samples, said, starts = [], [], []
    for token in usable[:count]:
        start = sum(map(len, samples)) / RATE
        samples.append(token.signals[0].read(None, None).values)
        words = result.marks.query("recording == @token.name and tier == 'words' and label != ''")
        said.append(Interval(start, start + len(samples[-1]) / RATE, " ".join(words["label"])))
        starts += list(start + words["start"])
    audio = (coartic.LoadedSignal(coartic.Track(np.vstack(samples), RATE, ("audio",)), True),)
    forms = {
        "tier": {"annotation": coartic.LoadedTiers([coartic.Tier("utterances", tuple(said))])},
        "one text": {"metadata": {"text": " ".join(item.label for item in said)}},
    }
    for form, given in forms.items():
        began = time.process_time()
        long = coartic.align_corpus(
            coartic.Corpus([coartic.Token("s", "", audio, **given)]), jobs=1
        )
        spent = time.process_time() - began
        moved = abs(long.marks.query("tier == 'words' and label != ''")["start"] - starts)
        print(
            f"{said[-1].end:.0f} s, {form}: {spent:.1f} CPU s; {np.mean(moved <= 0.02):.1%} "
            f"of words start within 20 ms of where they do in single sentences; "
            f"{long.alignment['doubtful'].sum()} of {len(long.alignment)} pieces flagged"
        )
