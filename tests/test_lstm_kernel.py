import numpy as np
import pytest

from coartic.onsets.detect.lstm.network import classify, dropout_masks, new_network
from coartic.onsets.detect.lstm.training import BATCH, find_gradient, predict, train

torch = pytest.importorskip("torch", reason='needs the neural extra: pip install ".[neural]"')
from torch_reference import TorchNetwork  # noqa: E402

# Tokens, steps and channels: whole and ragged tiles, padded and unpadded inputs.
SHAPES = [(32, 12, 30), (19, 5, 2), (5, 1, 7), (47, 23, 30)]


def problem(shape, epochs=1):
    rng = np.random.default_rng(shape)
    count, steps, channels = shape
    net = new_network(channels, steps, rng)
    frames = (3 * rng.standard_normal(shape)).astype(np.float32)
    targets = rng.integers(0, 2, count).astype(np.float32)
    weights = rng.uniform(0.5, 1.5, count).astype(np.float32)
    return net, frames, targets, weights, dropout_masks(net, (epochs, count), rng)


def loss(model, frames, targets, weights, masks):
    logits = model(torch.tensor(frames), torch.tensor(masks))
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits, torch.tensor(targets), torch.tensor(weights)
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_outputs_equal_pytorch(shape):
    net, frames, _, _, masks = problem(shape)
    expected = TorchNetwork(net, shape[2])(torch.tensor(frames), torch.tensor(masks[0]))
    np.testing.assert_allclose(predict(net, frames, masks[0]), expected.detach(), atol=2e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_equal_pytorch(shape):
    net, frames, targets, weights, masks = problem(shape)
    model = TorchNetwork(net, shape[2])
    loss(model, frames, targets, weights, masks[0]).backward()
    find_gradient(net, frames, targets, weights, np.arange(len(frames)), masks[0])
    assert np.abs(net.gradient).max() > 0.01
    np.testing.assert_allclose(net.gradient, model.flat("grad"), atol=5e-6)


@pytest.mark.parametrize("shape", [(70, 10, 30), (19, 5, 2)])
def test_adam_steps_equal_pytorch(shape):
    net, frames, targets, weights, masks = problem(shape, epochs=4)
    orders = np.stack([np.random.default_rng(e).permutation(len(frames)) for e in range(4)])
    model, before = TorchNetwork(net, shape[2]), net.parameters.copy()
    adam = torch.optim.Adam(model.parameters(), lr=1e-3, eps=1e-7)
    for order, mask in zip(orders, masks, strict=True):
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            adam.zero_grad()
            loss(model, frames[batch], targets[batch], weights[batch], mask[batch]).backward()
            adam.step()
    train(net, frames, targets, weights, orders, masks)
    assert np.abs(net.parameters - before).max() > 3e-3
    np.testing.assert_allclose(net.parameters, model.flat("data"), atol=5e-5)


def test_dropout_has_the_papers_rates_and_keeps_the_mean():
    *_, masks = problem((2000, 1, 30))
    np.testing.assert_allclose((masks[0, :, :60] == 0).mean(), 0.2, atol=0.01)
    np.testing.assert_allclose((masks[0, :, 60:] == 0).mean(), 0.3, atol=0.01)
    np.testing.assert_allclose(masks.mean(), 1, atol=0.01)


def test_it_learns_a_planted_difference():
    rng = np.random.default_rng(0)
    is_b = np.arange(200) % 2 == 1
    frames = rng.standard_normal((200, 10, 30))
    frames[is_b, 6:, :5] += 1.5
    logits = classify(frames[:140], is_b[:140], np.ones(140), frames[140:], rng)
    assert ((logits > 0) == is_b[140:]).mean() > 0.9
