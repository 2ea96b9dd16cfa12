"""Feature maps in the shapes of the real robot's detector, from MobileNetV3-Large.

The real network is unpublished, so a head trained on these works here but not on a robot.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kachaka_isaac_sim.errors import UnavailableError

_INPUT_SIZE = (398, 224)  # px: width, height
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's
_STRIDE_16_END, _STRIDE_32_END = 13, 16  # numbers of blocks
_CHANNELS = 96
_PROJECTION_SEED = 0  # part of the format: heads that users have trained depend on it


def load_blocks(weights: Path | None) -> Any:
    try:
        import torch
        from torchvision import models
    except (ImportError, OSError, RuntimeError) as error:  # the last: a mismatched torchvision
        raise UnavailableError(
            f"detection features need torch and torchvision ({error}); in the simulator's folder,"
            " run: python3 scripts/install.py features"
        ) from None
    network = models.mobilenet_v3_large(weights=None)
    try:
        if weights is None:
            published = models.MobileNet_V3_Large_Weights.IMAGENET1K_V2
            state = published.get_state_dict(progress=False, check_hash=True, weights_only=True)
        else:
            state = torch.load(weights.expanduser(), map_location="cpu", weights_only=True)
        network.load_state_dict(state)
    except Exception as error:  # torch raises a dozen kinds, from the network to the unpickler
        reason = " ".join(str(error).split())[:200]
        failed = f"load {weights} as" if weights else "download"
        raise UnavailableError(
            f"could not {failed} the weights of MobileNetV3-Large ({reason}); set"
            " api.detection_weights to a file of torchvision's weights for it"
        ) from None
    return network.eval().features


def compute_features(blocks: Any, pixels: NDArray[np.uint8]) -> dict[str, NDArray[np.float32]]:
    import torch

    resized = np.asarray(Image.fromarray(pixels).resize(_INPUT_SIZE, Image.Resampling.BILINEAR))
    normalised = ((resized / 255 - _MEAN) / _DEVIATION).astype(np.float32)
    with torch.inference_mode():
        stride_16 = blocks[:_STRIDE_16_END](torch.from_numpy(normalised).permute(2, 0, 1)[None])
        stride_32 = blocks[_STRIDE_16_END:_STRIDE_32_END](stride_16)
        p4, p5 = (
            torch.nn.functional.conv2d(maps, torch.from_numpy(_projection(maps.shape[1])))
            for maps in (stride_16, stride_32)
        )
        p6 = torch.nn.functional.max_pool2d(p5, kernel_size=3, stride=2, padding=1)
    return {"p4_out": p4.numpy(), "p5_out": p5.numpy(), "p6_out": p6.numpy()}


def _projection(inputs: int) -> NDArray[np.float32]:
    """A 1 × 1 convolution. NumPy promises that this generator's numbers never change."""
    normal = np.random.RandomState(_PROJECTION_SEED).standard_normal((_CHANNELS, inputs, 1, 1))
    return np.asarray(normal / np.sqrt(inputs), dtype=np.float32)
