"""For tests that save a result and never look at its figures."""

from coartic.report.rendering import Rendered


def blank_figures(draws, workers, meanwhile):
    """In place of `render_figures`, which takes nearly all the time that saving does."""
    meanwhile()
    return [Rendered(b"png", b"preview", b"pdf", 1.0, "")] * len(draws)
