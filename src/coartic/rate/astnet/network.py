"""The network, laid out as in Tacotron 2."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from coartic.rate.astnet.settings import AstNetSettings

PRENET_DROPOUT, STATE_DROPOUT = 0.5, 0.1
# With more attention values than this in a batch, a CPU works them out again for the gradients, a
# stretch of steps at a time. Keeping them all would take 9 GB at the paper's size.
MOST_KEPT, STEPS_RECOMPUTED = 20_000_000, 32


class Memory(NamedTuple):
    """`penalty` is minus infinity on padding, and zero elsewhere."""

    states: Tensor
    keys: Tensor
    penalty: Tensor


class Focus(NamedTuple):
    """The first decoder layer's state, and where it attends."""

    state: tuple[Tensor, Tensor]
    context: Tensor
    weights: Tensor
    visited: Tensor


class AstNet(nn.Module):
    """Sequences are (batch, steps, width), with a step's frames side by side."""

    def __init__(self, channels: int, settings: AstNetSettings) -> None:
        super().__init__()
        self.settings, self.channels = settings, channels
        taken, half = channels * settings.encoder_stride, settings.encoder // 2
        context = 2 * half + taken * settings.copy_path
        self.onward, self.back = (nn.LSTM(taken, half, batch_first=True) for _ in range(2))
        self.prenet = nn.ModuleList(
            [nn.Linear(channels, settings.prenet), nn.Linear(settings.prenet, settings.prenet)]
        )
        self.first_layer = nn.LSTMCell(settings.prenet + context, settings.decoder)
        self.second_layer = nn.LSTM(settings.decoder + context, settings.decoder, batch_first=True)
        self.query = nn.Linear(settings.decoder, settings.attention)
        self.key = nn.Linear(context, settings.attention, bias=False)
        self.location_filters = nn.Linear(
            2 * settings.location_width, settings.location_filters, False
        )
        self.location = nn.Linear(settings.location_filters, settings.attention, bias=False)
        self.energy = nn.Linear(settings.attention, 1, bias=False)
        self.frames = nn.Linear(settings.decoder + context, channels * settings.frames_per_step)
        self.stop = nn.Linear(settings.decoder + context, 1)

    def encode(self, source: Tensor, lengths: Tensor) -> Memory:
        steps = torch.arange(source.shape[1], device=source.device)
        # Reversing each sequence within its own length is far quicker than packing.
        mirror = ((lengths[:, None] - 1 - steps) % len(steps))[..., None]
        back = self.back(source.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        states = torch.cat([self.onward(source)[0], back, *[source] * self.settings.copy_path], 2)
        penalty = torch.where(steps < lengths[:, None], 0.0, -torch.inf)
        return Memory(states, self.key(states), penalty)

    def begin(self, memory: Memory) -> Focus:
        nowhere = torch.zeros_like(memory.penalty)
        rest = nowhere.new_zeros(len(nowhere), self.settings.decoder)
        return Focus((rest, rest), torch.zeros_like(memory.states[:, 0]), nowhere, nowhere)

    def recall(self, frame: Tensor) -> Tensor:
        """The pre-net. Its dropout stays on in use, which is why inference has a seed."""
        for layer in self.prenet:
            frame = layer(frame).relu()
            # In use it is drawn on the CPU, so that a model predicts alike on every device.
            kept = torch.ones(frame.shape, device=frame.device if self.training else "cpu")
            frame = frame * functional.dropout(kept, PRENET_DROPOUT).to(frame.device)
        return frame

    def attend(self, recalled: Tensor, focus: Focus, memory: Memory) -> Focus:
        hidden, cell = self.first_layer(torch.cat([recalled, focus.context], 1), focus.state)
        hidden = functional.dropout(hidden, STATE_DROPOUT, self.training)
        width = self.settings.location_width
        history = functional.pad(
            torch.stack([focus.weights, focus.visited], 2), (0, 0, width // 2, (width - 1) // 2)
        )
        location = self.location(self.location_filters(history.unfold(1, width, 1).flatten(2)))
        energies = self.energy((self.query(hidden)[:, None] + memory.keys + location).tanh())[
            ..., 0
        ]
        weights = (energies + memory.penalty).softmax(1)
        context = (weights[:, None] @ memory.states)[:, 0]
        return Focus((hidden, cell), context, weights, focus.visited + weights)

    def emit(
        self, hidden: Tensor, context: Tensor, state: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        """Frames, stop logits and the second layer's state."""
        output, after = self.second_layer(torch.cat([hidden, context], 2), state)
        output = torch.cat([functional.dropout(output, STATE_DROPOUT, self.training), context], 2)
        return self.frames(output), self.stop(output)[..., 0], after

    def forward(
        self, source: Tensor, lengths: Tensor, target: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """With the true last frames as input: frames, stop logits and attention weights."""
        memory = self.encode(source, lengths)
        last_frames = functional.pad(target[:, :-1, -self.channels :], (0, 0, 1, 0))
        recalled, start = self.recall(last_frames), self.begin(memory)
        is_large = recalled.shape[1] * memory.keys.numel() > MOST_KEPT
        follow: Callable[..., Sequence[Tensor]] = self._follow
        if is_large and self.training and source.is_cpu:
            # The reentrant form builds no graph at first, whose many small parts would fragment
            # the heap.
            follow = partial(checkpoint, self._follow, use_reentrant=True)
        focus, parts = [*start.state, *start[1:]], []
        for stretch in recalled.split(STEPS_RECOMPUTED, 1):
            outputs = follow(stretch, *memory, *focus)
            parts.append(outputs[:3])
            focus = list(outputs[3:])
        hidden, context, weights = (torch.cat(part, 1) for part in zip(*parts, strict=True))
        # The second layer feeds nothing back, so it takes the whole sequence in one call.
        frames, stops, _ = self.emit(hidden, context, None)
        return frames, stops, weights

    def _follow(self, recalled: Tensor, *given: Tensor) -> tuple[Tensor, ...]:
        """Attend for a stretch of steps. Checkpointing needs memory and focus as flat tensors."""
        memory, focus, steps = Memory(*given[:3]), Focus((given[3], given[4]), *given[5:]), []
        for step_input in recalled.unbind(1):
            focus = self.attend(step_input, focus, memory)
            steps.append((focus.state[0], focus.context, focus.weights))
        stacked = (torch.stack(part, 1) for part in zip(*steps, strict=True))
        return *stacked, *focus.state, *focus[1:]

    @torch.no_grad()
    def generate(self, source: Tensor, cap: int) -> tuple[Tensor, Tensor, bool]:
        """One utterance's frames and attention, and whether it ran into the `cap` on steps."""
        memory = self.encode(source[None], torch.tensor([len(source)], device=source.device))
        focus, state, last = self.begin(memory), None, source.new_zeros(1, self.channels)
        outputs, attention = [], []
        for _ in range(cap):
            focus = self.attend(self.recall(last), focus, memory)
            frames, stop, state = self.emit(focus.state[0][:, None], focus.context[:, None], state)
            outputs.append(frames.reshape(-1, self.channels))
            attention.append(focus.weights)
            last = outputs[-1][-1:]
            if stop.item() > 0:
                break
        return torch.cat(outputs), torch.cat(attention), stop.item() <= 0
