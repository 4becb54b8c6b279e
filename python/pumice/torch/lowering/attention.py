# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The forms that scaled_dot_product_attention takes on each device."""

import math
from typing import Any

from torch.fx import Node

from pumice.torch.lowering.reductions import softmax, zero_hidden_rows
from pumice.torch.lowering.rules import Context, Kind, require, require_numbers, rule
from pumice.torch.module import Value, is_static, replace
from pumice.torch.tensors import get_element, get_shape


def _share_heads(c: Context, x: Value) -> Value:
    """Neighbouring heads of the queries share one of the keys or the values."""
    heads, own = c.shape[1], x.shape[1]
    if heads != own:
        require(is_static(heads) and is_static(own), "its heads are symbolic")
        x = c.module.reshape(x, replace(x.shape, 1, own, 1))
        x = c.module.broadcast(x, replace(x.shape, 2, heads // own))
    return c.module.reshape(x, (x.shape[0], heads, *x.shape[-2:]))


def _attend(
    c: Context,
    operands: tuple[Node, ...],
    mask: Any,
    dropout: float,
    is_causal: bool,
    scale: Any,
) -> Value:
    require_numbers(dropout, is_causal, scale)
    require(not dropout, "it has dropout")
    require(len(c.shape) == 4, "its tensors do not have four axes")
    m = c.module
    q, k, v = map(c.get_stored, operands)
    require(is_static(q.shape[-1]), "the size of its heads is symbolic")
    scores = m.dot(q, m.swap(_share_heads(c, k), 2, 3))
    scores = c.apply("mul", scores, q.shape[-1] ** -0.5 if scale is None else scale)
    hidden = m.constant(-math.inf, scores.shape)
    if mask is not None and get_element(mask) == "si8":
        scores = c.apply("where", mask, scores, hidden)
    elif mask is not None:
        scores = c.apply("add", scores, mask)
    if is_causal:
        rows, columns = (
            m.add("iota", [], scores.shape, "si32", axis=n) for n in (2, 3)
        )
        is_later = m.convert(m.add("greater", [columns, rows]), "si8")
        scores = m.add("where", [is_later, hidden, scores])
    weights, peak = softmax(c, scores, 3)
    result = m.dot(m.convert(weights, v.element), _share_heads(c, v))
    return result if mask is None else zero_hidden_rows(c, result, peak)


@rule(Kind.ATTENTION, "_scaled_dot_product_flash_attention_for_cpu")
def _flash_on_cpu(c: Context, *arguments: Any) -> Value:
    dropout, is_causal, mask, scale = arguments[3:]
    return _attend(c, arguments[:3], mask, dropout, is_causal, scale)


@rule(Kind.ATTENTION, "_scaled_dot_product_flash_attention")
def _flash(c: Context, *arguments: Any) -> Value:
    dropout, is_causal, _, scale = arguments[3:]
    queries, keys = (get_shape(x)[-2] for x in arguments[:2])
    require(not is_causal or queries == keys, "its causal mask is aligned to the end")
    return _attend(c, arguments[:3], None, dropout, is_causal, scale)


@rule(Kind.ATTENTION, "_scaled_dot_product_efficient_attention")
@rule(Kind.ATTENTION, "_scaled_dot_product_cudnn_attention")
def _with_bias(c: Context, *arguments: Any) -> Value:
    mask, _, dropout, is_causal, *_, scale = arguments[3:]
    return _attend(c, arguments[:3], mask, dropout, is_causal, scale)
