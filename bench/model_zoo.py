# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Well-known models in f16 with random weights, as their usual packages define them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch


class Instance(NamedTuple):
    model: Any
    inputs: tuple[Any, ...]
    # It calls the model, or a compiled one, and gives the tensors to compare.
    call: Callable[..., Any] = lambda model, *inputs: model(*inputs)


class Network(NamedTuple):
    make: Callable[[int], Instance]
    large_batch: int


def _classify(model: Any, batch: int) -> Instance:
    """Fresh statistics would let the values vanish or overflow, so they are trained."""
    images = torch.randn(max(batch, 8), 3, 224, 224)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
    model.train()(images[:8])
    return Instance(model.eval().half(), (images[:batch].half(),))


def _from_torchvision(name: str) -> Callable[[int], Instance]:
    def make(batch: int) -> Instance:
        import torchvision

        return _classify(torchvision.models.get_model(name), batch)

    return make


def _from_timm(name: str, **settings: float) -> Callable[[int], Instance]:
    def make(batch: int) -> Instance:
        import timm

        return _classify(timm.create_model(name, **settings), batch)

    return make


def _bert(batch: int) -> Instance:
    import transformers

    model = transformers.BertModel(transformers.BertConfig()).eval().half()
    tokens = torch.randint(30000, (batch, 128))
    mask = torch.arange(128) < torch.randint(64, 128, (batch, 1))
    return Instance(model, (tokens, mask.long()))


def _whisper(batch: int) -> Instance:
    import transformers

    base = transformers.WhisperConfig(
        d_model=512,
        encoder_layers=6,
        encoder_attention_heads=8,
        encoder_ffn_dim=2048,
        decoder_layers=0,
    )
    encoder = transformers.WhisperModel(base).encoder.eval().half()
    return Instance(encoder, (torch.randn(batch, 80, 3000).half(),))


def _make_llama() -> Any:
    """The layers of TinyLlama, but only eight of them."""
    import transformers

    config = transformers.LlamaConfig(
        hidden_size=2048,
        intermediate_size=5632,
        num_hidden_layers=8,
        num_attention_heads=32,
        num_key_value_heads=4,
    )
    return transformers.LlamaForCausalLM(config).eval().half()


def _step(model: Any, tokens: Any, past: Any = ()) -> Any:
    import transformers

    cache = transformers.DynamicCache()
    for index, (keys, values) in enumerate(past):
        cache.update(keys[:, :, :0], values[:, :, :0], index)
        cache.layers[index].keys, cache.layers[index].values = keys, values
    logits = model(tokens, past_key_values=cache, logits_to_keep=1).logits
    return logits, [(layer.keys, layer.values) for layer in cache.layers]


def _prefill(batch: int) -> Instance:
    return Instance(_make_llama(), (torch.randint(32000, (batch, 512)),), _step)


def _decode(batch: int) -> Instance:
    past = [[torch.randn(batch, 4, 512, 64).half() for _ in "kv"] for _ in range(8)]
    return Instance(_make_llama(), (torch.randint(32000, (batch, 1)), past), _step)


NETWORKS = {
    "resnet50": Network(_from_torchvision("resnet50"), 64),
    "mobilenetv3": Network(_from_torchvision("mobilenet_v3_large"), 64),
    # With its default of 1e-6, no block would change the result.
    "convnext": Network(_from_timm("convnext_tiny", ls_init_value=0.5), 64),
    "vit": Network(_from_timm("vit_base_patch16_224"), 64),
    "bert": Network(_bert, 64),
    "whisper": Network(_whisper, 16),
    "prefill": Network(_prefill, 16),
    "decode": Network(_decode, 64),
}
