"""Every table that a result can have, for editors and type checkers. See docs/outputs.md."""

import pandas as pd


class TableNames:
    onsets: pd.DataFrame
    synchrony: pd.DataFrame
    means: pd.DataFrame
    models: pd.DataFrame
    checks: pd.DataFrame
    stretches: pd.DataFrame
    stability: pd.DataFrame
    speakers: pd.DataFrame
    channels: pd.DataFrame
    carryover: pd.DataFrame
    signals: pd.DataFrame
    strength: pd.DataFrame
    distributions: pd.DataFrame
    curves: pd.DataFrame
    channel_curves: pd.DataFrame
    carryover_curves: pd.DataFrame
    trials: pd.DataFrame
    listening: pd.DataFrame
    tracks: pd.DataFrame
    transitions: pd.DataFrame
    separability: pd.DataFrame
    boundaries: pd.DataFrame
    classes: pd.DataFrame
    asymmetry: pd.DataFrame
    trajectories: pd.DataFrame
    locus: pd.DataFrame
    doubtful: pd.DataFrame
    coverage: pd.DataFrame
    missing: pd.DataFrame
    recognition: pd.DataFrame
    phones: pd.DataFrame
    classes_to_fill: pd.DataFrame
    examples: pd.DataFrame
    scores: pd.DataFrame
    utterances: pd.DataFrame
    sdat: pd.DataFrame
    phone_durations: pd.DataFrame
    example: pd.DataFrame
    attention: pd.DataFrame
    gestures: pd.DataFrame
    intervals: pd.DataFrame
    coordination: pd.DataFrame
    traces: pd.DataFrame
    alignment: pd.DataFrame
    comparison: pd.DataFrame
    excluded: pd.DataFrame
    unused: pd.DataFrame
    dropouts: pd.DataFrame
    tokens: pd.DataFrame
    marks: pd.DataFrame
