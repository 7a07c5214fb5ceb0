"""Each fast path computes what the plain one does."""

from functools import partial
from itertools import chain

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import dialogues, first_batch, texts, untrained
from torch import nn

from fenlei.models.dense import Dense
from fenlei.models.dropout import Dropout
from fenlei.models.layers import Bidirectional
from fenlei.text.encoding import Ragged
from fenlei.text.nested import EncodedNested
from fenlei.text.pretrained import pretrained_tokenizer
from fenlei.text.tokens import pinyinize
from fenlei.training.stepper import Stepper


def loss_and_gradients(objective, data):
    torch.manual_seed(0)
    loss = objective(*first_batch(data), 0.5)
    return loss, torch.autograd.grad(loss, list(objective.parameters()), materialize_grads=True)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_the_gru_is_torchs_on_packed_sequences(lengths):
    torch.manual_seed(0)
    ours, reference = Bidirectional(nn.GRU, 5, 3), nn.GRU(5, 3, batch_first=True, bidirectional=True)
    with torch.no_grad():
        for theirs, own in zip(reference.parameters(), ours.parameters(), strict=True):
            theirs.copy_(own)
    inputs = torch.randn(len(lengths), max(lengths), 5, requires_grad=True)
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    packed = nn.utils.rnn.pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    expected = nn.utils.rnn.pad_packed_sequence(reference(packed)[0], batch_first=True)[0][mask]
    found, pull = ours(inputs, mask)[mask], torch.randn_like(expected)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        torch.autograd.grad(found, [inputs, *ours.parameters()], pull),
        torch.autograd.grad(expected, [inputs, *reference.parameters()], pull),
    )


@pytest.mark.parametrize("model", ["hman", "han", "hcnngru", "textrnn"])
def test_a_models_loss_and_gradients_are_those_on_torchs_gru(model, settings, monkeypatch):
    objective, data, _ = untrained(dialogues() if model == "hcnngru" else texts(), model, settings())
    fast = loss_and_gradients(objective, data)
    monkeypatch.setattr("fenlei.models.layers._has_own_kernel", lambda *_: False)
    monkeypatch.setattr("fenlei.models.layers.run_gru", None)
    torch.testing.assert_close(fast, loss_and_gradients(objective, data))


@pytest.mark.parametrize("model", ["bert", "pinyin_gan"])
def test_a_compiled_encoder_gives_the_same_loss_and_gradients(model, settings, monkeypatch):
    # The graph is traced and differentiated as on a GPU. Only the writing of kernels is left out.
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend, fullgraph=True))
    results = []
    for compiled in (False, True):
        objective, data, _ = untrained(texts(), model, settings(compile=compiled, encoder={"layers": 1}))
        for module in objective.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
        results.append(loss_and_gradients(objective, data))
        assert bool(graphs) == compiled
    torch.testing.assert_close(*results)


def test_a_compiled_encoder_learns_once_it_thaws(settings, monkeypatch):
    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="aot_eager"))
    chosen = settings(compile=True, encoder={"layers": 1, "thaw_at": 0.3})
    objective, data, _ = untrained(texts(), "bert", chosen)
    weight = objective.network.bert.encoder.layer[0].output.dense.weight
    stepper, start = Stepper(objective, data, torch.device("cpu"), torch.float32), weight.detach().clone()
    for progress, moved in ((0.1, False), (0.2, False), (0.5, True)):
        stepper.step(np.arange(8), progress, np.random.default_rng(0))
        assert torch.equal(weight, start) != moved


@pytest.mark.parametrize("model", ["bert", "pinyin_gan"])
def test_attention_with_dropout_is_transformers_own(model, settings):
    results = []
    for own in (True, False):
        objective, data, _ = untrained(texts(), model, settings())
        for module in objective.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.1 if own else 0.0  # the path is taken, and nothing is dropped
                module.forward = lambda inputs: inputs
        if not own:
            objective.network.bert.set_attn_implementation("sdpa")
        results.append(loss_and_gradients(objective, data))
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("model", ["bert", "hman", "hcnngru"])
def test_sixteen_bits_on_a_cpu_give_nearly_the_same_loss_and_gradients(model, settings):
    objective, data, _ = untrained(dialogues() if model == "hcnngru" else texts(), model, settings())
    loss, gradients = loss_and_gradients(objective, data)
    torch.manual_seed(0)
    with torch.autocast("cpu", torch.bfloat16):
        narrow_loss = objective(*first_batch(data), 0.5)
    narrow = torch.autograd.grad(narrow_loss, list(objective.parameters()), materialize_grads=True)
    wide, narrow = (torch.cat([each.flatten() for each in both]) for both in (gradients, narrow))
    assert narrow_loss.item() == pytest.approx(loss.item(), rel=0.01)
    assert (narrow - wide).norm() < 0.1 * wide.norm()


@pytest.mark.parametrize("limit", [1e-3, 1e3])
def test_clipping_inside_the_optimiser_is_torchs_clipping(limit, settings, monkeypatch):
    def first_moments():
        objective, data, _ = untrained(texts(), "textcnn", settings(textcnn={"clip_norm": limit}))
        stepper = Stepper(objective, data, torch.device("cpu"), torch.float32)
        stepper.step(np.arange(8), 0.5, np.random.default_rng(0))
        return [state["exp_avg"] / min(limit, 1) for state in stepper.optimiser.state.values()]

    fused = first_moments()
    monkeypatch.setattr(
        Stepper, "_clip", lambda self: nn.utils.clip_grad_norm_(self.objective.parameters(), limit)
    )
    torch.testing.assert_close(fused, first_moments())


@given(st.lists(st.lists(st.integers(1, 60), min_size=1, max_size=50), min_size=1, max_size=6))
def test_blocks_hold_each_sequence_where_the_layout_says(units):
    sequences = [[number] * length for number, length in enumerate(chain(*units), start=1)]
    members = Ragged(np.arange(len(sequences)), np.cumsum([0, *map(len, units)]))
    arrays, _ = EncodedNested(Ragged.of(sequences), members).batch(np.arange(len(units)))
    rows = [row[row > 0].tolist() for block in arrays["blocks"] for row in block]
    assert [rows[place] for place in arrays["layout"][arrays["present"]]] == sequences


def test_dropouts_masks_are_independent_and_follow_the_seed():
    def mask(seed):
        torch.manual_seed(seed)
        return Dropout(0.5)(torch.ones(100_000)) > 0

    assert torch.equal(mask(0), mask(0))
    assert (mask(0) & mask(1)).float().mean().item() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.99999])
def test_dropout_drops_its_share_everywhere_and_scales_the_rest(rate):
    torch.manual_seed(0)
    inputs = torch.randn(50_001, 4, requires_grad=True)
    outputs = Dropout(rate)(inputs)
    kept = outputs != 0
    np.testing.assert_allclose(kept.float().mean(dim=0), 1 - rate, atol=0.01)
    plain = inputs * kept / (1 - rate)
    torch.testing.assert_close(outputs, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), inputs) for each in (outputs, plain)))
    assert torch.equal(Dropout(rate).eval()(inputs), inputs)


@given(
    st.lists(
        st.lists(st.sampled_from([*"足球龘a1,。 \n\x00😀㐀", "nba", "iphone", "[SEP]"])).map("".join),
        max_size=4,
    )
)
def test_tokens_by_the_piece_are_the_tokenizers_own(tokenizer, settings, texts):
    texts = texts * 5  # a few texts are tokenised whole
    found = pinyinize(texts, tokenizer, settings(encoder={"max_length": 8}))
    tokenizer.enable_truncation(8)
    assert [ids.tolist() for ids in found["token_ids"]] == [tokenizer.encode(text).ids for text in texts]


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return pretrained_tokenizer(str(tiny_bert))


@pytest.mark.parametrize("shape", [(1, 1, 24), (3, 7, 24)])
def test_dense_predicts_through_onednn_what_numpy_computes(shape):
    plain, vectors = nn.Linear(24, 10), torch.randn(shape[::-1]).permute(2, 1, 0)
    weight, bias = (each.detach().numpy().astype(float) for each in (plain.weight, plain.bias))
    with torch.inference_mode(), torch.profiler.profile() as profile:
        found = Dense.sharing(plain)(vectors)
    np.testing.assert_allclose(found.numpy(), vectors.numpy() @ weight.T + bias, atol=1e-5)
    used = any(event.key == "aten::mkldnn_linear" for event in profile.key_averages())
    assert used == torch.backends.mkl.is_available()


def test_dense_gives_onednn_few_shapes_since_each_takes_memory(monkeypatch):
    counts, plain, dense = [], nn.Linear.forward, Dense(2, 2)
    monkeypatch.setattr(
        nn.Linear, "forward", lambda layer, rows: counts.append(len(rows)) or plain(layer, rows)
    )
    monkeypatch.setattr("fenlei.models.dense._suits_onednn", lambda vectors: True)
    with torch.inference_mode():
        assert all(dense(torch.ones(1, count, 2)).shape == (1, count, 2) for count in range(1, 1025))
    assert len(set(counts)) == 40
    assert all(padded <= max(count + 7, 1.125 * count) for count, padded in enumerate(counts, start=1))


def test_dense_trains_the_layer_that_it_replaces_and_draws_no_random_numbers():
    plain, before = nn.Linear(4, 2), torch.get_rng_state()
    Dense.sharing(plain)(torch.ones(3, 4)).sum().backward()
    assert plain.weight.grad.tolist() == [[3.0] * 4] * 2
    assert torch.equal(torch.get_rng_state(), before)
