"""Dialogues as turns of characters, each with its speaker."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fenlei.config.settings import Hcnngru, Settings
from fenlei.corpus.table import is_labelled, unit_starts
from fenlei.files import read_json, write_json
from fenlei.text.cleaner import Cleaner
from fenlei.text.encoding import Arrays, Encoded, Featurizer, Mistype, Ragged
from fenlei.text.nested import UNKNOWN_ID, EncodedNested, build_vocabulary, look_up


class DialogueFeaturizer(Featurizer):
    unknown_id = UNKNOWN_ID
    reads_context = True

    def __init__(self, vocabulary: list[str], speakers: list[str], settings: Hcnngru) -> None:
        self.vocabulary = vocabulary
        self.speakers = speakers  # the one with most labelled turns first
        self._ids = {character: number for number, character in enumerate(vocabulary)}
        self._settings = settings

    @classmethod
    def fit(cls, train: pd.DataFrame, settings: Settings, own: Hcnngru, cleaner: Cleaner) -> Self:
        turns = (text[: own.max_length] for text in train["text"])
        labelled = Counter(train.loc[is_labelled(train), "speaker"])
        speakers = [speaker for speaker, _ in Counter(train["speaker"]).most_common() if speaker]
        speakers.sort(key=lambda speaker: -labelled[speaker])
        return cls(build_vocabulary(turns, own), speakers, own)

    @classmethod
    def load(cls, folder: Path, settings: Settings, own: Hcnngru, cleaner: Cleaner) -> Self:
        saved = read_json(folder / "vocabulary.json")
        return cls(saved["characters"], saved["speakers"], own)

    def save(self, folder: Path) -> None:
        write_json(folder / "vocabulary.json", {"characters": self.vocabulary, "speakers": self.speakers})

    def encode(self, table: pd.DataFrame, wanted: np.ndarray) -> Encoded:
        turns = Ragged.of(look_up(text[: self._settings.max_length], self._ids) for text in table["text"])
        starts = unit_starts(table) | (not self._settings.context)
        bounds = pairwise([*np.flatnonzero(starts).tolist(), len(table)])
        sessions = Ragged.of(range(start, end) for start, end in bounds if wanted[start:end].any())
        speaker_ids = {speaker: number for number, speaker in enumerate(self.speakers, start=1)}
        speakers = np.array([speaker_ids.get(speaker, 0) for speaker in table["speaker"]], dtype=np.int64)
        return EncodedDialogues(turns, sessions, speakers, wanted)

    @classmethod
    def cuts(cls, table: pd.DataFrame, settings: Settings, own: Hcnngru, cleaner: Cleaner) -> np.ndarray:
        return (table["text"].str.len() > own.max_length).to_numpy(bool)


class EncodedDialogues(EncodedNested):
    """One output for each wanted turn. A dialogue is encoded once for all of them."""

    def __init__(self, turns: Ragged, sessions: Ragged, speakers: np.ndarray, wanted: np.ndarray) -> None:
        super().__init__(turns, sessions)
        self.sizes = np.diff(sessions.offsets)
        self._speakers = speakers
        self._wanted = wanted
        self._places = np.cumsum(wanted) - 1

    def output_count(self, units: np.ndarray) -> int:
        turns, present = self.members.padded(units)
        return int(self._wanted[turns[present]].sum())

    def batch(self, units: np.ndarray, mistype: Mistype | None = None) -> tuple[Arrays, np.ndarray]:
        arrays, _ = super().batch(units, mistype)
        turns, present = self.members.padded(units)
        scored = present & self._wanted[turns]
        arrays |= {"speakers": self._speakers[turns], "scored": np.flatnonzero(scored)}
        return arrays, self._places[turns[scored]]
