"""The chance of success and the interval's width, against a study's size."""

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from coartic.core.result import Result
from coartic.figure_style import GREY, figure_style, in_milliseconds


@figure_style()
def plan_figure(result: Result) -> Figure:
    """A line for each number of triplets, and a column for each number of repetitions."""
    table, settings = result.plan, result.settings
    across = "speakers" if table["speakers"].nunique() > 1 else "repetitions"
    panels = list(table.groupby("repetitions")) if across == "speakers" else [(None, table)]
    figure = Figure(figsize=(max(4.5, 1.6 + 1.9 * len(panels)), 4.6), layout="constrained")
    axes = figure.subplots(2, len(panels), sharex=True, sharey="row", squeeze=False)
    counts = sorted(set(table["triplets"]))
    for (repetitions, rows), (above, below) in zip(panels, axes.T, strict=True):
        for count, line in rows.sort_values(across).groupby("triplets"):
            colour = colormaps["viridis"](0.85 * counts.index(count) / max(1, len(counts) - 1))
            above.plot(line[across], line["chance"], ".-", color=colour, label=str(count))
            below.plot(line[across], line["width_s"], ".-", color=colour)
        above.axhline(settings["chance"], color=GREY, linewidth=0.8, linestyle="--")
        above.set_title(f"{repetitions!s} repetitions" if repetitions else "")
        is_grouped = settings["difference"] and across == "speakers"
        below.set_xlabel("Speakers in each group" if is_grouped else across.capitalize())
    _label(axes[0, 0], axes[1, 0], "finding it" if settings["difference"] else "a verdict")
    title = "Triplets" if settings["measure"] == "lag" else "Pairs"
    figure.legend(*axes[0, 0].get_legend_handles_labels(), title=title, loc="outside right upper")
    return figure


def _label(chance: Axes, width: Axes, success: str) -> None:
    chance.set(ylim=(0, 1.03), ylabel=f"Chance of {success}")
    chance.yaxis.set_major_formatter(PercentFormatter(1))
    width.set(ylim=(0, None), ylabel="Width of the interval (ms)")
    in_milliseconds(width.yaxis)
