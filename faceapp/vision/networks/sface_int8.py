"""SFace rebuilt for OpenVINO with its heavy layers in 8-bit integers, from the publisher's own file.

No calibration pictures are needed. Each layer ends in batch normalisation with a scale of one and a PReLU,
so the file itself says how every channel's values are spread.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import openvino
import openvino.opset13 as ops
from onnx import numpy_helper

from faceapp.vision.geometry import Floats

# In standard deviations. Activations have long tails: cutting them at 5 costs ten times the error.
REACH = 12
# Without VNNI the processor sums pairs of products in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LIMIT = 63


def build(path: Path) -> Any:
    """An `openvino.Model` with the same input and output as the file."""
    graph = onnx.load(path).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    convolutions, norms, prelus, (dense,) = (
        [node for node in graph.node if node.op_type == kind]
        for kind in ("Conv", "BatchNormalization", "PRelu", "Gemm")
    )
    pixels = ops.parameter([1, 3, 112, 112], np.float32)
    flow = ops.multiply(ops.subtract(pixels, _per_channel(127.5)), _per_channel(1 / 128))
    spread = np.empty(0, np.float32)
    for convolution, norm, prelu in zip(convolutions, norms, prelus, strict=False):
        scale, bias = _as_affine(norm, arrays)
        kernel = arrays[convolution.input[1]] * scale[:, None, None, None]
        if kernel.shape[-1] == 1:
            flow = _in_integers(flow, spread, kernel, bias)
        else:
            flow = _in_floats(flow, kernel, bias, list(_attribute(convolution, "strides").ints))
        slopes = arrays[prelu.input[1]].ravel()
        flow = ops.prelu(flow, _per_channel(slopes))
        before = arrays[norm.input[2]] + np.linspace(-REACH, REACH, 97, dtype=np.float32)[:, None]
        spread = np.where(before > 0, before, before * slopes)

    # The dense layer and the normalisations on both sides of it are one convolution over the whole map.
    (scale_in, bias_in), (scale_out, bias_out) = (_as_affine(norm, arrays) for norm in norms[-2:])
    kernel = arrays[dense.input[1]].reshape(len(scale_out), len(scale_in), 7, 7)
    bias = (arrays[dense.input[2]] + kernel.sum(axis=(2, 3)) @ bias_in) * scale_out + bias_out
    flow = _in_integers(flow, spread, kernel * np.outer(scale_out, scale_in)[..., None, None], bias)
    return openvino.Model([ops.reshape(flow, [1, -1], special_zero=False)], [pixels])


def _in_floats(flow: Any, kernel: Floats, bias: Floats, strides: list[int]) -> Any:
    """The 3 x 3 layers do a twentieth of the arithmetic, and suffer most from rounding."""
    layout = strides, [1, 1], [1, 1], [1, 1]
    if kernel.shape[1] == 1:
        flow = ops.group_convolution(flow, ops.constant(kernel[:, None]), *layout)
    else:
        flow = ops.convolution(flow, ops.constant(kernel), *layout)
    return ops.add(flow, _per_channel(bias))


def _in_integers(flow: Any, spread: Floats, kernel: Floats, bias: Floats) -> Any:
    """`spread` holds each input channel's value at even steps across its normal distribution."""
    low, high = spread.min(axis=0), spread.max(axis=0)
    step = (high - low) / 255
    low = np.round(low / step) * step  # Zero, the commonest value, must be exact.
    limits = (_per_channel(limit) for limit in (low, low + 255 * step, 0, 255))
    flow = ops.fake_quantize(flow, *limits, levels=256)

    stepped = kernel * step[:, None, None]
    scale = np.abs(stepped).max(axis=(1, 2, 3), keepdims=True) / WEIGHT_LIMIT
    whole = np.round(stepped / scale)
    # The bias makes up for the shift and for the rounding, exactly so for the average input.
    mean = np.average(spread, axis=0, weights=np.exp(-(np.linspace(-REACH, REACH, len(spread)) ** 2) / 2))
    bias = bias + kernel.sum(axis=(2, 3)) @ mean - (whole * scale).sum(axis=(2, 3)) @ ((mean - low) / step)
    rounded = ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), np.float32), ops.constant(scale))
    return ops.add(ops.convolution(flow, rounded, [1, 1], [0, 0], [0, 0], [1, 1]), _per_channel(bias))


def _as_affine(norm: onnx.NodeProto, arrays: dict[str, Floats]) -> tuple[Floats, Floats]:
    gamma, beta, mean, variance = (arrays[name] for name in norm.input[1:])
    scale = gamma / np.sqrt(variance + np.float32(_attribute(norm, "epsilon").f))
    return scale, beta - mean * scale


def _attribute(node: onnx.NodeProto, name: str) -> Any:
    return next(attribute for attribute in node.attribute if attribute.name == name)


def _per_channel(values: Floats | float) -> Any:
    return ops.constant(np.asarray(values, np.float32).reshape(1, -1, 1, 1))
