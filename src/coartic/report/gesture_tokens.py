"""tokens.html: every gesture with its signal, drawn by the browser as it comes into view."""

import json

from coartic.core.result import Result
from coartic.gestures.summary import with_all_columns
from coartic.gestures.traces import CLOCK, Trace, with_curves
from coartic.report.page import render
from coartic.report.table import token_label
from coartic.tables.landmarks import NAMES, TIMES, gesture_label

MOST_DRAWN = 5000


def tokens_page(result: Result) -> str:
    table = with_all_columns(result.gestures)
    shown = table.sort_values("doubt", ascending=False, kind="stable").head(MOST_DRAWN)
    shown = shown.assign(**with_curves(result.traces.loc[shown.index]))
    shown = shown.assign(
        token=shown["token"].map(token_label),
        gesture=list(map(gesture_label, shown["gesture"], shown["occurrence"])),
        **(1000 * shown[[*TIMES, *CLOCK]]).round(1),
    )
    texts = ["token", "word", "gesture", "articulator", "note", "corrected"]
    columns = shown[[*texts, "doubt", "start_s", *TIMES, *Trace._fields]]
    return render(
        "tokens.html",
        ["tokens.js"],
        # By way of pandas, which writes NaN as null.
        columns=json.loads(columns.to_json(orient="split", index=False, double_precision=4)),
        landmarks=NAMES,
        notes=shown["note"][shown["note"] != ""].value_counts(sort=False).to_dict(),
        corrected=(shown["corrected"] != "").sum(),
        total=len(table),
    )
