import numpy as np

import coartic
from coartic.onsets.describe.plots.curves import overview_figure, panels, triplet_figure
from coartic.simulate.planted import Effect, planted_corpus


def test_the_legend_of_long_words_stays_inside_the_figure():
    first, second = "internationalisation", "internationalism"
    corpus = planted_corpus({first: Effect(0.15, 6.0), second: None}, np.random.default_rng(0))
    result = coartic.find_onsets(corpus, coartic.Pair(first, second), permutations=99)
    figure = triplet_figure(result, *next(iter(panels(result).items())))
    assert all(ax.get_legend().get_window_extent().x1 < figure.bbox.x1 for ax in figure.axes)
    overview = overview_figure(result, {"-".join([first, second] * 2): result.onsets})
    assert overview.axes[0].title.get_window_extent().width < overview.bbox.width
