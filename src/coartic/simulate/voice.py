"""A source-filter synthesiser."""

import math

import numpy as np

from coartic.compiling import kernel

RATE = 16_000
CONTROL_RATE = 1_000
# The columns of the controls that drive it.
F1, F2, F3, F4, PITCH, VOICING, ASPIRATION, HISS, HISS_LEVEL = range(9)
CONTROLS = 9
BANDWIDTHS = (80.0, 110.0, 160.0, 250.0)
HISS_BANDWIDTH = 1_200.0


@kernel(nogil=True)
def synthesise(controls: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Glottal pulses and aspiration through four formants, plus friction through one resonance.

    `controls` has a row for each millisecond, and `noise` a normal deviate for each sample.
    """
    samples = RATE // CONTROL_RATE
    audio = np.zeros(len(controls) * samples)
    resonators = np.zeros((5, 3))
    memory = np.zeros((5, 2))
    phase, glottal, last_glottal = abs(noise[0]) % 1, 0.0, 0.0
    for row in range(len(controls)):
        now = controls[row]
        for index in range(5):
            centre = now[HISS] if index == 4 else now[index]
            radius = math.exp(
                -math.pi * (HISS_BANDWIDTH if index == 4 else BANDWIDTHS[index]) / RATE
            )
            first, second = 2 * radius * math.cos(2 * math.pi * centre / RATE), -(radius**2)
            gain = 1 - radius if index == 4 else 1 - first - second
            resonators[index] = gain, first, second
        for at in range(row * samples, (row + 1) * samples):
            phase = (phase + now[PITCH] / RATE * (1 + 0.1 * noise[at - 1])) % 1
            # The glottis is open for 60% of a cycle, and the lips radiate the change in its flow.
            opening = min(phase / 0.6, 1.0)
            glottal = opening**2 * (1 - opening)
            voice = 40 * (glottal - last_glottal) * now[VOICING]
            last_glottal = glottal
            value = voice + (0.01 * now[VOICING] + 0.06 * now[ASPIRATION]) * noise[at]
            for index in range(5):
                if index == 4:
                    audio[at] = value
                    value = now[HISS_LEVEL] * noise[at]
                gain, first, second = resonators[index]
                value = gain * value + first * memory[index, 0] + second * memory[index, 1]
                memory[index] = value, memory[index, 0]
            audio[at] += value
    return audio
