import pandas as pd
import pytest
import torch
from support import first_batch, texts, trained, untrained
from transformers import BertForMaskedLM

from fenlei.classifier.storage import save_classifier
from fenlei.training.devices import to_batch


@pytest.fixture
def gan(settings):
    """Makes an objective without dropout, and a batch for it."""

    def make(multi_label=True, sampler=None, **own):
        chosen = settings(pinyin_gan={"generator_share": 1} | own, sampler=sampler or {})
        objective, data, _ = untrained(texts(multi_label=multi_label), "pinyin_gan", chosen)
        return objective.eval(), *first_batch(data, 32)

    return make


def losses(objective, batch, targets):
    torch.manual_seed(1)
    return objective.losses(batch, targets, progress=0.5)


def fakes_of(objective, batch):
    torch.manual_seed(1)
    sounds = objective.network.sounds(batch["spellings"])
    real = objective.network.look_up(batch["ids"], batch["syllables"], sounds)
    return objective.make_fakes(batch, real, sounds, progress=0.5), real


def realness(objective, batch, fakes):
    """How real the discriminator finds these fakes."""
    network, mask = objective.network, batch["mask"][fakes.sources]
    logits = objective.real_fake(network.pool(network.encode(fakes.inputs, mask), mask))
    return logits[fakes.kept].mean().item()


def descend(loss, parameters, size):
    parameters = list(parameters)
    gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
    norm = torch.nn.utils.get_total_norm(gradients)
    with torch.no_grad():
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter -= size * gradient / norm


def reached(loss, objective):
    """The top-level parts that a loss sends a gradient to."""
    names, parameters = zip(*objective.named_parameters(), strict=True)
    gradients = torch.autograd.grad(loss, parameters, materialize_grads=True, retain_graph=True)
    return {
        "scorer" if "scorer" in name else name.removeprefix("network.").split(".")[0]
        for name, gradient in zip(names, gradients, strict=True)
        if gradient.any()
    }


def test_homophones_share_a_pinyin_vector_and_other_tokens_share_another(gan):
    network = gan()[0].network
    encoded = network.featurizer.encode(pd.DataFrame({"text": ["工公攻中a1"]}), pd.Series([True]).to_numpy())
    batch = to_batch(encoded.batch(pd.Series([0]).to_numpy(copy=True))[0], torch.device("cpu"))
    inputs = network.look_up(batch["ids"], batch["syllables"], network.sounds(batch["spellings"]))[0]
    tokens, (start, gong, gong_too, gong_again, zhong, letter, digit, _) = inputs[:, :32], inputs[:, 32:]
    assert torch.equal(gong, gong_too) and torch.equal(gong, gong_again)
    assert not torch.equal(gong, zhong) and not torch.equal(tokens[1], tokens[2])
    for other in (start, letter, digit):
        assert torch.equal(other, network.pinyin.not_chinese[0])


def test_step_zero_is_the_pretrained_bert_pooled_over_its_last_layers(gan, tiny_bert):
    objective, batch, _ = gan(pooled_layers=2)
    bert = BertForMaskedLM.from_pretrained(tiny_bert).bert
    for row, logits in enumerate(objective.network(batch)[:5]):
        layers = bert(batch["ids"][row][batch["mask"][row]][None], output_hidden_states=True).hidden_states
        expected = objective.network.head((layers[2] + layers[3])[0].mean(dim=0) / 2)
        torch.testing.assert_close(logits, expected, atol=1e-5, rtol=0)


def test_generators_start_as_the_masked_language_head_one_for_each_layer_at_most(gan, tiny_bert):
    objective, _, _ = gan(generators=5)
    assert len(objective.generators) == 3
    states = torch.randn(2, 3, 32)
    expected = BertForMaskedLM.from_pretrained(tiny_bert).cls(states)[..., objective.character_ids]
    tied = objective.network.bert.embeddings.word_embeddings(objective.character_ids)
    for generator in objective.generators:
        torch.testing.assert_close(generator(states, tied)[1], expected)


def test_a_mask_hides_the_character_and_its_syllable(gan, monkeypatch):
    objective, batch, _ = gan()
    network, seen = objective.network, []
    look_up = network.look_up
    monkeypatch.setattr(network, "look_up", lambda *inputs: seen.append(inputs) or look_up(*inputs))
    fakes_of(objective, batch)
    ids, syllables, _ = seen[1]
    hidden = ids != batch["ids"]
    assert (ids[hidden] == network.featurizer.mask_id).all()
    assert (batch["syllables"][hidden] > 0).all() and (syllables[hidden] == 0).all()
    assert hidden.any(dim=1).all()
    assert hidden.sum() / (batch["syllables"] > 0).sum() == pytest.approx(0.15, abs=0.03)


def test_a_fake_differs_from_its_source_and_each_new_character_has_its_own_pinyin(gan):
    objective, batch, _ = gan()
    fakes, real = fakes_of(objective, batch)
    changed = (fakes.inputs - real[fakes.sources]).abs().amax(dim=-1) > 1e-5
    assert changed[fakes.kept].any(dim=1).all()
    network = objective.network
    sounds = network.sounds(objective.character_spellings)
    known = network.look_up(objective.character_ids, objective.character_syllables, sounds)
    assert (fakes.inputs[changed][:, None] == known).all(dim=-1).any(dim=-1).all()


def test_fakes_equal_to_their_source_are_dropped(settings):
    objective, data, _ = untrained(texts().assign(text="球球球"), "pinyin_gan", settings())
    batch, targets = first_batch(data)
    assert not fakes_of(objective, batch)[0].kept.any()
    assert objective(batch, targets, 0.5).isfinite()


@pytest.mark.parametrize(("ratio", "count"), [(0.25, 24), (0.5, 48)])
def test_the_easy_ratio_sets_how_many_fakes_are_seen(gan, ratio, count):
    objective, batch, _ = gan(sampler={"easy_ratio": ratio})
    assert len(fakes_of(objective, batch)[0].inputs) == count


def test_a_generators_step_makes_its_fakes_look_more_real(gan):
    objective, batch, targets = gan(sampler={"easy_ratio": 1})
    before = realness(objective, batch, fakes_of(objective, batch)[0])
    descend(losses(objective, batch, targets)["real_fake"], objective.generators.parameters(), size=1.0)
    # The same masks and noise, so only what the generators learned differs.
    assert realness(objective, batch, fakes_of(objective, batch)[0]) > before + 1e-3


def test_the_discriminators_step_makes_them_look_less_real(gan):
    objective, batch, targets = gan()
    with torch.no_grad():
        fakes, real = fakes_of(objective, batch)
    originals = type(fakes)(**vars(fakes) | {"inputs": real[fakes.sources]})
    discriminator = [*objective.network.bert.encoder.parameters(), *objective.real_fake.parameters()]

    def lead_over_originals():
        return realness(objective, batch, fakes) - realness(objective, batch, originals)

    # Starting where real and fake balance, no step can gain by moving both alike.
    with torch.no_grad():
        objective.real_fake.bias -= realness(objective, batch, fakes)
    before, lead = realness(objective, batch, fakes), lead_over_originals()
    for _ in range(10):
        descend(losses(objective, batch, targets)["real_fake"], discriminator, size=0.02)
    assert realness(objective, batch, fakes) < before
    assert lead_over_originals() < lead


def test_each_loss_trains_only_its_own_side(gan):
    objective, batch, targets = gan()
    torch.nn.init.normal_(objective.network.fusion.weight, std=0.1)
    parts = losses(objective, batch, targets)
    assert reached(parts["masked"], objective) == {"generators"}
    assert reached(parts["score"], objective) == {"scorer"}
    assert reached(parts["labels"], objective) == {"bert", "pinyin", "fusion", "head"}
    assert reached(parts["real_fake"], objective) == {"bert", "pinyin", "fusion", "real_fake", "generators"}


def test_without_adversarial_weight_generators_only_fill_masks(gan):
    objective, batch, targets = gan(adversarial_weight=0)
    assert "generators" not in reached(losses(objective, batch, targets)["real_fake"], objective)


def test_the_score_learns_what_the_discriminator_says(gan):
    objective, batch, targets = gan()
    torch.nn.init.constant_(objective.real_fake.bias, 4)
    for _ in range(10):
        descend(losses(objective, batch, targets)["score"], objective.generators.parameters(), size=0.5)
    assert fakes_of(objective, batch)[0].score_logits.sigmoid().mean() > 0.85


@pytest.mark.parametrize("multi_label", [True, False])
def test_a_fakes_labels_are_ignored_or_its_sources_or_all_off(gan, multi_label):
    def pull_on_labels(mode):
        """How training on fakes moves each label's bias, when every source has only the first label."""
        objective, batch, targets = gan(multi_label, fake_labels=mode)
        targets = torch.tensor([1.0, 0, 0]).expand_as(targets)
        with torch.no_grad():
            objective.network.head.weight.zero_()
            objective.network.head.bias.copy_(torch.tensor([1.0, 0, 0]))
        loss = losses(objective, batch, targets).get("fake_labels")
        return loss and (-torch.autograd.grad(loss, objective.network.head.bias)[0]).sign().tolist()

    assert pull_on_labels("ignore") is None
    assert pull_on_labels("source") == [1, -1, -1]
    assert pull_on_labels("all_off") == ([-1, -1, -1] if multi_label else [-1, 1, 1])


@pytest.mark.parametrize("train_embeddings", [False, True])
def test_frozen_layers_never_move_and_the_others_thaw_within_one_epoch(settings, tiny_bert, train_embeddings):
    chosen = settings(
        encoder={"frozen_layers": 1, "train_embeddings": train_embeddings}, pinyin_gan={"epochs": 1}
    )
    after = trained(texts(), "pinyin_gan", chosen)[0].network.bert
    before = BertForMaskedLM.from_pretrained(tiny_bert).bert

    def moved(name):
        return not torch.equal(after.get_parameter(name), before.get_parameter(name))

    assert [moved(f"encoder.layer.{layer}.output.dense.weight") for layer in range(3)] == [False, True, True]
    assert moved("embeddings.word_embeddings.weight") == train_embeddings


@pytest.mark.parametrize("own", [{"use_pinyin": False}, {"generators": 0}, {"generators": 1}], ids=str)
def test_a_variant_trains_and_saves_no_more_than_it_needs(settings, tmp_path, own):
    from safetensors.torch import load_file

    save_classifier(trained(texts(24), "pinyin_gan", settings(pinyin_gan=own))[0], tmp_path / "model")
    parts = {key.split(".")[0] for key in load_file(tmp_path / "model" / "weights.safetensors")}
    assert parts == {"bert", "head"} | ({"pinyin", "fusion"} if own.get("use_pinyin", True) else set())
