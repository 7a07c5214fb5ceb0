"""How pinyin_gan trains: generators write fakes, a sampler picks some, and the classifier must spot them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fenlei.models.generator import Generator
from fenlei.models.layers import gumbel_noise
from fenlei.text.pinyin import NO_SYLLABLE, pack, spell
from fenlei.training.devices import Batch
from fenlei.training.losses import weighted_mean
from fenlei.training.objective import Objective, TrainingData
from fenlei.training.sampler import DifficultyAwareSampler

if TYPE_CHECKING:
    from fenlei.models.pinyin_gan import PinyinBert


@dataclass(frozen=True)
class Fakes:
    """The fakes that the sampler chose."""

    inputs: Tensor  # (fakes, tokens, size), ready for the fusion
    sources: Tensor  # the text of the batch that each was made from
    kept: Tensor  # false for those that only fill the fixed shape
    score_logits: Tensor  # how real its generator expects each to look
    masked_loss: Tensor  # the generators' loss at predicting the masked characters


class AdversarialObjective(Objective):
    """Every shape in a step follows from the batch's shape alone, so nothing waits for the GPU."""

    network: PinyinBert
    character_ids: Tensor  # the token ids that a generator may write
    character_of_id: Tensor  # the reverse; -1 for a token that is never masked
    character_spellings: Tensor
    character_syllables: Tensor

    def __init__(self, network: PinyinBert, data: TrainingData) -> None:
        super().__init__(network, data)
        self.settings = network.settings.pinyin_gan
        self.sampler = DifficultyAwareSampler(network.settings.sampler)
        config = network.bert.config

        # Fakes are written in the corpus's own characters: a foreign one would be spotted on sight.
        syllables = network.featurizer.syllables_by_id
        used = np.flatnonzero(np.bincount(data.train.ids.values))
        characters = used[syllables[used] != pack([NO_SYLLABLE])]
        character_of_id = np.full(len(syllables), -1)
        character_of_id[characters] = np.arange(len(characters))
        spellings, rows = spell(syllables[characters])
        for name, array in {
            "character_ids": characters,
            "character_of_id": character_of_id,
            "character_spellings": spellings,
            "character_syllables": rows,
        }.items():
            self.register_buffer(name, torch.from_numpy(array), persistent=False)

        count = min(self.settings.generators, config.num_hidden_layers) if len(characters) else 0
        self.real_fake = nn.Linear(config.hidden_size, 1)
        self.generators = nn.ModuleList(
            Generator(config, len(characters), self.settings.dropout) for _ in range(count)
        )

    def initialise(self, data: TrainingData, seed: int) -> None:
        self.start_at_base_rates(data)
        pretrained = self.network.pretrained()
        self.network.bert.load_state_dict(pretrained.bert.state_dict())
        for generator in self._each_generator():
            generator.start_from(pretrained.cls.predictions, self.character_ids)

    def forward(self, batch: Batch, targets: Tensor, progress: float) -> Tensor:
        if not self.generators:
            return super().forward(batch, targets, progress)
        return torch.stack(list(self.losses(batch, targets, progress).values())).sum()

    def losses(self, batch: Batch, targets: Tensor, progress: float) -> dict[str, Tensor]:
        network, settings = self.network, self.settings
        sounds = network.sounds(batch["spellings"])
        real = network.look_up(batch["ids"], batch["syllables"], sounds)
        fakes = self.make_fakes(batch, real, sounds, progress)

        mask = torch.cat([batch["mask"], batch["mask"][fakes.sources]])
        pooled = network.pool(network.encode(torch.cat([real, fakes.inputs]), mask), mask)
        sizes = [len(real), len(fakes.inputs)]
        real_logits, fake_logits = network.head(pooled).split(sizes)
        real_realness, fake_realness = self.real_fake(pooled).squeeze(-1).float().split(sizes)

        spotting = functional.softplus(-real_realness).mean()
        spotting = spotting + weighted_mean(functional.softplus(fake_realness), fakes.kept)
        score_errors = functional.binary_cross_entropy_with_logits(
            fakes.score_logits, fake_realness.detach().sigmoid(), reduction="none"
        )
        losses = {
            "labels": self.label_loss(real_logits, targets).mean(),
            "real_fake": settings.real_fake_weight * spotting / 2,
            "masked": fakes.masked_loss,
            "score": weighted_mean(score_errors, fakes.kept),
        }
        if settings.fake_labels != "ignore":
            sourced = targets[fakes.sources]
            wanted = sourced if settings.fake_labels == "source" else self.label_loss.all_off(sourced)
            # A fake weighs as much as a real text.
            losses["fake_labels"] = (self.label_loss(fake_logits, wanted) * fakes.kept).sum() / len(real)
        return losses

    def make_fakes(self, batch: Batch, real: Tensor, sounds: Tensor, progress: float) -> Fakes:
        network = self.network
        texts = math.ceil(self.settings.generator_share * len(real))
        originals = self.character_of_id[batch["ids"][:texts]]
        places, masked = self._choose_masks(originals >= 0)  # both (texts, slots)
        originals = originals.gather(1, places).clamp_min(0)
        states = self._read_masked(batch, sounds, places, masked)

        # (characters, token size + pinyin size): a written character brings its own pinyin.
        table = network.look_up(
            self.character_ids, self.character_syllables, network.sounds(self.character_spellings)
        )
        tied = table[:, : network.bert.config.hidden_size].detach()
        errors, noisy, scores = [], [], []
        for generator, layer in zip(self._each_generator(), states, strict=True):
            features, logits = generator(layer, tied)
            errors.append(
                functional.cross_entropy(logits.flatten(0, 1), originals.flatten(), reduction="none")
            )
            noisy.append(logits + gumbel_noise(logits))
            scores.append(
                generator.realness(features, tied[noisy[-1].argmax(dim=-1)], tied[originals], masked)
            )

        pool, score_logits = torch.cat(noisy), torch.cat(scores)  # (generators × texts, slots, characters)
        written = pool.argmax(dim=-1)
        differs = ((written.unflatten(0, (-1, texts)) != originals) & masked).any(dim=-1).flatten()
        chosen, kept = self.sampler(score_logits.detach().sigmoid(), differs, progress)
        sources = chosen % texts

        # Straight-through Gumbel-softmax. The second term is zero going forward. Going back it hands the
        # generators the discriminator's gradient reversed, so the two sides pull against each other.
        soft = (pool.index_select(0, chosen) / self.settings.gumbel_temperature).softmax(dim=-1)
        reversal = self.settings.adversarial_weight * ((soft.detach() - soft) @ table.detach())
        fillings = functional.embedding(written[chosen], table) + reversal
        inputs = _fill(real.index_select(0, sources), places[sources], masked[sources], fillings)
        masked_loss = weighted_mean(torch.stack(errors).mean(dim=0), masked.flatten())
        return Fakes(inputs, sources, kept, score_logits.index_select(0, chosen), masked_loss)

    def _each_generator(self) -> list[Generator]:
        return [module for module in self.generators if isinstance(module, Generator)]

    def _choose_masks(self, maskable: Tensor) -> tuple[Tensor, Tensor]:
        """Random places in each text, and which of them are masked: `mask_rate`, and one at least."""
        rate = self.settings.mask_rate
        slots = math.ceil(rate * maskable.shape[1])
        places = (torch.rand(maskable.shape, device=maskable.device) + 2 * maskable).topk(slots).indices
        counts = (rate * maskable.sum(dim=1, keepdim=True)).round().clamp_min(1)
        return places, (torch.arange(slots, device=maskable.device) < counts) & maskable.gather(1, places)

    @torch.no_grad()
    def _read_masked(self, batch: Batch, sounds: Tensor, places: Tensor, masked: Tensor) -> list[Tensor]:
        """The last layers' states at the masked places, one layer for each generator."""
        network, texts = self.network, len(places)
        hidden = torch.zeros_like(batch["mask"][:texts]).scatter(1, places, masked)
        ids = batch["ids"][:texts].masked_fill(hidden, network.featurizer.mask_id)
        # The syllable is hidden too, or it would give the answer away.
        syllables = batch["syllables"][:texts].masked_fill(hidden, 0)
        layers = network.encode(network.look_up(ids, syllables, sounds), batch["mask"][:texts])
        return [states.take_along_dim(places[..., None], dim=1) for states in layers[-len(self.generators) :]]


def _fill(inputs: Tensor, places: Tensor, masked: Tensor, fillings: Tensor) -> Tensor:
    """Put `fillings` (texts, slots, size) into `inputs` (texts, tokens, size) at the masked places."""
    index = places[..., None].expand_as(fillings)
    return inputs.scatter(1, index, torch.where(masked[..., None], fillings, inputs.gather(1, index)))
