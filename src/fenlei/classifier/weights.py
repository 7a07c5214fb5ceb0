"""A saved classifier's network, in torch."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save

from fenlei.errors import FenleiError
from fenlei.training.devices import choose_device
from fenlei.training.objective import Network


def weights_of(network: Network) -> bytes:
    # Copied, because cuDNN keeps a recurrent layer's weights in one shared buffer.
    return save({key: value.to("cpu", copy=True) for key, value in network.state_dict().items()})


def with_weights(network: Network, path: Path, device: str) -> Network:
    target = choose_device(device)
    network.load_state_dict(load_file(path))
    try:
        return network.to(target)
    except torch.OutOfMemoryError:
        raise FenleiError("the model does not fit in the GPU's free memory. Set the device to cpu") from None
