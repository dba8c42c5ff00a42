"""The constants of the onset model. docs/model.md has its equations, and each one's reason."""

from typing import NamedTuple


class Model(NamedTuple):
    gesture_s: float = 0.06
    speed_spread: float = 0.5
    same_shape: float = 0.9
    misfit: float = 0.06
    jitter_df: float = 20
    weak_chance: float = 0.85
    weak_size: float = 0.9
    weak_lead_s: float = 0.24
    noise_floor: float = 0.02
    some_evidence: float = 5
    sure_evidence: float = 25


MODEL = Model()
