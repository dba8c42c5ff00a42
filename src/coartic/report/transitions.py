"""The layout of the transition report."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from coartic.core.result import Result
from coartic.report import transition_findings as wording
from coartic.report.atlas import atlas
from coartic.report.page import Page, Picture, Section, file_safe, picture_of
from coartic.report.table import Table
from coartic.settings.transitions import FRAME_S
from coartic.transitions import plots
from coartic.transitions.locus import FEWEST_TOKENS
from coartic.transitions.summaries import TOTAL

ATLAS = (
    "A diphone is one phone followed by another. A phone's reference is its mean sound in other "
    "recordings. Each line follows how the sound around the boundary compares with one reference, "
    "so the lines cross where the first phone gives way to the second. A token is separable when "
    "each side is, on average, more like its own reference than the other's.",
    "The duration is that of the straight glide that best fits the change in sound. A token whose "
    "sound hardly changes is not timed. Bands and intervals are 95%, over {unit}s, and need three "
    "{unit}s: a diphone without them needs more recordings. The numbers are in diphones.csv and "
    "diphone_trajectories.csv, and each token is in transitions.csv.",
)
ORDERS = (
    "A pooled row mixes both orders: vowel-stop holds vowel to stop, which is the order as named, "
    "and stop to vowel, which is the reverse. Run with --ordered for a row and a figure of each."
)
SLOPES = (
    "Slopes say how fast the {measure} measure to each reference changes at the boundary, per 10 "
    "ms. Spectral distance is between the two tokens' mean sounds, in standard deviations (SD)."
)
ASYMMETRY = (
    "Asymmetry is the speed of leaving the first phone less that of approaching the second, in "
    "the measure's units per 10 ms. Two orders can have opposite signs, and cancel when pooled. "
    "Early or late labels can fake an asymmetry, so it is also given at the crossing. The p-values "
    "of class pairs are corrected for their number (Holm)."
)
LOCUS = (
    "A locus equation is the line that predicts F2 at a vowel's onset from F2 at its middle, after "
    "one consonant. A slope of 1 means that the vowel has wholly taken over at its onset. "
    "Coarticulation resistance is 1 minus the slope: how far the consonant keeps its own F2."
)
NO_LOCUS = (
    f"No locus equations were fitted. Each needs audio of {FEWEST_TOKENS} vowels after one "
    "consonant, at least two from each speaker, and labels that have classes. Add recordings, give "
    "--classes, or raise --locus-tokens."
)
SEPARABILITY = "Each measure compares frames with references, over whole phones or their centres."
BOUNDARIES = (
    "A polynomial is fitted to each of a transition's two lines. Where they cross is an estimate "
    "of the boundary that the labels can be held against."
)
COVERAGE = (
    "The share of one part's diphones and triphones that also occur in another. Where the two "
    "overlap, only other speakers' tokens count. missing.csv lists those that do not occur."
)
RECOGNITION = "The share of phones that pocketsphinx recognises. It was not trained on this corpus."
DOUBTFUL = (
    "The boundaries that the signal would most surely place elsewhere. Doubt is the log "
    "of how much likelier the sound is with the boundary moved. Check them in Praat: the folder "
    "marked-textgrids has your labels with a tier of crossings."
)
MOST_PAIRS, MOST_DOUBTS = 12, 15
PHONES = {"phone_1": "First phone", "phone_2": "Second phone"}
PAIR = {"classes": "Classes", "orders": "Orders", "n": "Tokens"}
ORDER_COUNTS = {"forward_n": "Tokens as named", "reverse_n": "Tokens reversed"}


def compose(result: Result) -> Page:
    sections = [*_atlas(result), *_class_pairs(result), _locus(result), *_details(result)]
    title, methods = "How one phone turns into the next", wording.methods(result)
    return Page(
        title, wording.warnings(result), wording.findings(result), sections, methods=methods
    )


def _atlas(result: Result) -> list[Section]:
    if wording.is_earlier(result):
        return []
    text = [line.format(unit=result.settings["study"]["intervals_by"]) for line in ATLAS]
    return [Section("Atlas of diphones", text, insert=atlas(result))]


def _split(result: Result, columns: Mapping[str, str]) -> dict[str, str]:
    return {name: name for name in result.settings["by"]} | dict(columns)


def _each_order(name: str, heading: str, unit: str = "") -> dict[str, str]:
    orders = {"": "", "forward_": " as named", "reverse_": " reversed"}
    return {prefix + name: heading + order + unit for prefix, order in orders.items()}


def _class_pairs(result: Result) -> list[Section]:
    orders = [ORDERS] * (not result.settings["ordered"])
    heat_map = partial(plots.plot_class_map, result)
    pictures = [
        picture_of("classes", "The share of separable tokens, with counts.", heat_map, 6.5, 5.2),
        Picture(
            "trajectories",
            "Mean trajectories of the commonest class pairs, with 95% bands (trajectories.csv).",
            partial(plots.trajectories_figure, result),
        ),
    ]
    main = PAIR | _each_order("transition_s", "Duration") | {"accuracy": "Separable (%)"}
    more = {"n_timed": "Tokens timed", **ORDER_COUNTS}
    more |= _each_order("accuracy", "Separable", " (%)")
    more |= {"slope_1": "Slope to the first", "slope_2": "Slope to the second"}
    more |= {"spectral_distance": "Spectral distance (SD)"}
    classes = Table("classes", _split(result, main), more)
    main = PAIR | _each_order("asymmetry", "Asymmetry")
    more = ORDER_COUNTS | {"p_value": "p"} | _each_order("at_crossing", "At the crossing")
    asymmetry = Table("asymmetry", _split(result, main), more | {"p_at_crossing": "p there"})
    text = [*orders, SLOPES.format(**result.settings)]
    classes, asymmetry = _commonest(result, classes), _commonest(result, asymmetry)
    return [
        Section("Pairs of classes", text, pictures, [classes], pictures_shown=1),
        Section("Leaving and arriving", [ASYMMETRY], tables=[asymmetry], is_folded=True),
    ]


def _commonest(result: Result, table: Table) -> Table:
    rows = result.tables[table.name]
    counts = rows[rows["classes"] != TOTAL].groupby("classes", sort=False)["n"].sum()
    if len(counts) <= MOST_PAIRS:
        return table
    is_shown = rows["classes"].isin([TOTAL, *counts.nlargest(MOST_PAIRS).index])
    caption = f"The {MOST_PAIRS} commonest of {len(counts)} pairs."
    return replace(table, rows=rows[is_shown], caption=caption)


def _locus(result: Result) -> Section:
    main = {"consonant": "Consonant", "n": "Vowels", "slope": "Slope", "resistance": "Resistance"}
    table = Table("locus", main, {"intercept_hz": "Intercept (Hz)", "r_squared": "R²"})
    text = LOCUS if len(result.locus) else NO_LOCUS
    return Section("Locus equations", [text], tables=[table], is_folded=True)


def _details(result: Result) -> list[Section]:
    examples = [
        Picture(
            f"example-{number}-{file_safe(name)}",
            f"{name}. Lines are the polynomials, fitted to the halves nearest the boundary.",
            partial(plots.example_figure, result, name),
        )
        for number, name in enumerate(dict.fromkeys(result.examples["example"]), start=1)
    ]
    measure = _split(result, {"measure": "Measure"})
    separability = {"frames": "Frames", "n": "Tokens", "accuracy": "Separable (%)"}
    fits = {"order": "Polynomial order", "n": "Tokens fitted", "usable": "Fits that cross (%)"}
    fits |= {"offset_s": "Distance from the label"}
    frames = result.boundaries.filter(like="offset_frames")
    seconds = (frames * FRAME_S).set_axis(["offset_s", "offset_low_s", "offset_high_s"], axis=1)
    is_chosen = result.boundaries["measure"] == result.settings["measure"]
    crossings = Table("boundaries", measure | fits, rows=result.boundaries.join(seconds)[is_chosen])
    covered = {"context": "Context", "target": "Of part", "source": "Found in"}
    covered |= {"type_coverage": "Types found (%)", "token_coverage": "Tokens found (%)"}
    recognised = {"part": "Part", "n": "Phones", "accuracy": "Recognised (%)"}
    moved = result.doubtful.head(MOST_DOUBTS).assign(
        move_s=lambda t: t["suggested_s"] - t["boundary_s"]
    )
    doubts = {"utterance": "Utterance", **PHONES, "boundary_s": "Labelled at (s)"}
    doubts |= {"move_s": "Suggested move", "doubt": "Doubt"}
    labels = result.phones.groupby("class", as_index=False).agg({"phone": " ".join, "n": "sum"})
    phones = Table("phones", {"class": "Class", "phone": "Labels", "n": "Tokens"}, rows=labels)
    parts = [
        ("Separability", SEPARABILITY, Table("separability", measure | separability)),
        ("Boundary tracking", BOUNDARIES, crossings),
        ("Doubtful boundaries", DOUBTFUL, Table("doubtful", doubts, rows=moved)),
        ("Coverage of contexts", COVERAGE, Table("coverage", covered)),
        ("Phone recognition", RECOGNITION, Table("recognition", recognised)),
        ("Phones", "The class that each label was given.", phones),
    ]
    is_asked = bool(result.settings["show"])
    return [Section("Single transitions", [], examples, is_folded=not is_asked)] * bool(
        examples
    ) + [
        Section(title, [text], tables=[table], is_folded=True)
        for title, text, table in parts
        if len(result.tables.get(table.name, ()))
    ]
