"""Planning a study, from a pilot's results to a table of sizes."""

import inspect
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from coartic.core.result import Result
from coartic.errors import InputError
from coartic.execution.seeds import random_stream
from coartic.onsets.estimate.distribution import Z_95
from coartic.planning.forecast import Sizes, forecast_difference, forecast_lag
from coartic.planning.pilot import Pilot, read_pilot
from coartic.settings.binding import describe_options, require_known
from coartic.settings.plan import PlanSettings

# With fewer than three triplets, a result is about those words alone.
SIZES = Sizes((4, 6, 8, 10, 15, 20, 30, 50), (5, 10, 20), (3, 6, 10, 18, 30))
LONE_REPETITIONS = (10, 20, 40, 80, 160)
# The worlds that bound a forecast: four in five lie between them.
RANGE = (0.1, 0.9)
PLANNED = ["speakers", "repetitions", "triplets"]


def plan_study(pilot: Result, **options: Any) -> Result:
    """Forecast the interval, and the chance of a decisive result, for studies of many sizes.

    Args:
        pilot: A result of `find_onsets`.

    Returns:
        The table `plan`, with a row for each size, the smallest study first.
    """
    require_known(options, PlanSettings, "plan_study")
    settings = PlanSettings(**options)
    if not isinstance(pilot, Result) or pilot.analysis != "onsets":
        raise InputError("Planning starts from a pilot's onsets. Give results of coartic onsets.")
    if "spreads" not in pilot.tables:
        raise InputError(
            "These results are from a coartic that did not keep what planning needs. Run coartic "
            "onsets on the pilot again."
        )
    has_lags = (pilot.spreads["measure"] == "lag_s").any()
    measure = settings.measure or ("onset" if settings.difference and not has_lags else "lag")
    seen, rng = read_pilot(pilot, measure), random_stream(settings.seed, "plan")
    sizes, margin = _sizes(seen, settings), settings.margin or pilot.settings["margin"]
    reach, lags = (forecast_difference if settings.difference else forecast_lag)(seen, sizes, rng)
    reach = reach.reshape(len(reach), -1)
    if settings.difference:
        chances = ndtr(Z_95 * (abs(settings.difference) / reach - 1))
    else:
        lags = lags if settings.lag is None else np.full_like(lags, settings.lag)
        chances = _decisive(lags[:, None], reach, margin)
    table = pd.MultiIndex.from_product(sizes, names=PLANNED).to_frame(index=False)
    words = (3 if measure == "lag" else 2) * (2 if settings.difference else 1)
    table["tokens"] = words * table.prod(axis=1)
    table["width_s"] = 2 * np.exp(np.log(reach).mean(axis=0))
    table[["width_low_s", "width_high_s"]] = np.quantile(2 * reach, RANGE, axis=0).T
    table["chance"] = chances.mean(axis=0)
    table[["chance_low", "chance_high"]] = np.quantile(chances, RANGE, axis=0).T
    table = table.sort_values(["tokens", "chance"], ascending=[True, False], kind="stable")
    size = {"speakers": seen.speakers, "repetitions": seen.repetitions, "triplets": len(seen.items)}
    facts = {"measure": measure, "margin": margin, "pilot": size}
    facts["failed_checks"] = sorted(set(pilot.checks["check"][~pilot.checks["passed"]]))
    inputs = map(Path, pilot.inputs)
    record = asdict(settings) | facts
    return Result.of("plan", {"plan": table}, record, settings.seed, excluded=[], inputs=inputs)


plan_study.__doc__ = f"{inspect.getdoc(plan_study)}\n\n{describe_options(PlanSettings)}"


def _sizes(pilot: Pilot, settings: PlanSettings) -> Sizes:
    items = settings.triplets or SIZES.items
    if pilot.speakers > 1:
        settings.require("speakers", 1 not in settings.speakers, "2 or more, as the pilot has")
        speakers = settings.speakers or SIZES.speakers
        return Sizes(speakers, settings.repetitions or SIZES.repetitions, items)
    if set(settings.speakers) - {1}:
        raise InputError(
            "The pilot has one speaker, so it cannot show how speakers differ. Record at least "
            "three, or leave out --speakers to plan for that one."
        )
    return Sizes((1,), settings.repetitions or LONE_REPETITIONS, items)


def _decisive(lag: np.ndarray, reach: np.ndarray, margin: float) -> np.ndarray:
    """An estimate is inconclusive if its interval covers zero and also passes the margin."""
    nearest = (margin - reach).clip(0, reach)
    above, below = (
        ndtr(Z_95 * (reach - side) / reach) - ndtr(Z_95 * (nearest - side) / reach)
        for side in (lag, -lag)
    )
    return 1 - above - below
