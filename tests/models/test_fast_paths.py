"""Each fast path computes what the plain one does."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import dialogues, first_batch, texts, untrained
from torch import nn

from fenlei.models.layers import Bidirectional, Dropout
from fenlei.text.pretrained import pretrained_tokenizer
from fenlei.text.tokens import pinyinize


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
    found = pinyinize(texts, tokenizer, settings(encoder={"max_length": 8}))
    tokenizer.enable_truncation(8)
    assert [ids.tolist() for ids in found["token_ids"]] == [tokenizer.encode(text).ids for text in texts]


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return pretrained_tokenizer(str(tiny_bert))
