"""Opening the parts of a pretrained encoder, from the hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tokenizers import Tokenizer

from fenlei.config.settings import Encoder
from fenlei.errors import FenleiError

ENCODER_KEY = "encoder.name"  # the setting that a message names


@contextmanager
def opening(name: str, key: str = ENCODER_KEY) -> Iterator[None]:
    from huggingface_hub.utils import logging as hub_logging
    from transformers.utils import logging

    hub_logging.set_verbosity_error()  # or each retry prints its own failure
    # Cutting an encoder short is meant, so the list of unused weights is noise.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # safetensors and tokenizers raise classes of their own
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise FenleiError(
            f"{key}: could not open {name}: {cause}\n"
            "If the model hub is out of reach, set HF_ENDPOINT to a mirror, or name a local folder"
        ) from None


def pretrained_tokenizer(name: str, key: str = ENCODER_KEY) -> Tokenizer:
    from transformers import AutoTokenizer

    with opening(name, key):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    # Without its vocabulary file, transformers makes a tokenizer that reads every text as [UNK].
    if not any("\u4e00" <= token <= "\u9fff" for token in tokenizer.get_vocab()):
        raise FenleiError(f"{key}: {name} has no Chinese tokens. Is vocab.txt or tokenizer.json missing?")
    return tokenizer


def encoder_size(name: str, key: str = ENCODER_KEY) -> tuple[int, int]:
    """Its layers, and the most tokens that it reads."""
    config = _configuration(name, key)
    return config.num_hidden_layers, config.max_position_embeddings


def pretrained_architecture(encoder: Encoder) -> dict[str, Any]:
    """The encoder's configuration, cut to `encoder.layers`."""
    config = _configuration(encoder.name)
    for key, asked, most in (
        ("layers", encoder.layers, config.num_hidden_layers),
        ("max_length", encoder.max_length, config.max_position_embeddings),
    ):
        if asked > most:
            raise FenleiError(f"encoder.{key}: {encoder.name} allows {most} at most, not {asked}")
    return config.to_diff_dict() | {"num_hidden_layers": encoder.layers}


def _configuration(name: str, key: str = ENCODER_KEY) -> Any:
    from transformers import AutoConfig

    with opening(name, key):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.model_type != "bert":
        raise FenleiError(f"{key}: {name} is a {config.model_type} model, and BERT is needed")
    return config
