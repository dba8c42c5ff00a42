"""A source-filter synthesiser."""

import math

import numpy as np

from coartic.compiling import kernel

RATE = 16_000
CONTROL_RATE = 1_000
SAMPLES_A_ROW = RATE // CONTROL_RATE
# The columns of the controls that drive it.
F1, F2, F3, F4, PITCH, VOICING, ASPIRATION, HISS, HISS_LEVEL = range(9)
CONTROLS = 9
# Of the four formants, and of the friction.
BANDWIDTHS = (80.0, 110.0, 160.0, 250.0, 1_200.0)


def synthesise(controls: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Glottal pulses and aspiration through four formants, plus friction through one resonance.

    `controls` has a row for each millisecond, and `noise` a normal deviate for each sample.
    """
    audio = np.empty(len(controls) * SAMPLES_A_ROW)
    _run(controls, noise, *np.zeros((5, 5)), audio)
    return audio


# Single numbers only: anything done to a whole array takes many times as long to compile.
@kernel(nogil=True)
def _run(
    controls: np.ndarray, noise: np.ndarray, gain: np.ndarray, first: np.ndarray,
    second: np.ndarray, last: np.ndarray, earlier: np.ndarray, audio: np.ndarray,
) -> None:  # fmt: skip
    """The five short arrays hold each resonator's coefficients and its two latest outputs."""
    phase, last_glottal = abs(noise[0]) % 1, 0.0
    for row in range(len(controls)):
        now = controls[row]
        for index in range(5):
            centre = now[HISS] if index == 4 else now[index]
            radius = math.exp(-math.pi * BANDWIDTHS[index] / RATE)
            first[index] = 2 * radius * math.cos(2 * math.pi * centre / RATE)
            second[index] = -radius * radius
            gain[index] = 1 - radius if index == 4 else 1 - first[index] - second[index]
        for at in range(row * SAMPLES_A_ROW, (row + 1) * SAMPLES_A_ROW):
            phase = (phase + now[PITCH] / RATE * (1 + 0.1 * noise[at - 1])) % 1
            # The glottis is open for 60% of a cycle, and the lips radiate the change in its flow.
            opening = phase / 0.6
            glottal = opening * opening * (1 - opening) if opening < 1 else 0.0
            voice = 40 * (glottal - last_glottal) * now[VOICING]
            last_glottal = glottal
            value = voice + (0.01 * now[VOICING] + 0.06 * now[ASPIRATION]) * noise[at]
            for index in range(5):
                if index == 4:
                    audio[at] = value
                    value = now[HISS_LEVEL] * noise[at]
                value = (
                    gain[index] * value
                    + first[index] * last[index]
                    + second[index] * earlier[index]
                )
                earlier[index], last[index] = last[index], value
            audio[at] += value
