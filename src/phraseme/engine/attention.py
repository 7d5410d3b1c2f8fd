"""Attention over a packed row that skips what the mask hides, through transformers' own plug-in point."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "phraseme_tree"
_BLOCK = 48

Block = tuple[slice, Tensor, Tensor]  # some nodes, the nodes that any of them sees, and their mask


def blocks_of(mask: Tensor) -> list[Block]:
    blocks = []
    for start in range(0, mask.shape[2], _BLOCK):
        queries = slice(start, start + _BLOCK)
        keys = (mask[0, 0, queries].amax(0) == 0).nonzero().flatten()
        blocks.append((queries, keys, mask[:, :, queries].index_select(3, keys)))
    return blocks


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    tree_blocks: list[Block] | None = None,
    **settings: Any,
) -> tuple[Tensor, None]:
    if tree_blocks is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **settings)
    by_node = [states.transpose(1, 2).contiguous() for states in (key, value)]  # or each gather copies it all
    outputs = []
    for queries, keys, mask in tree_blocks:
        seen = [states.index_select(1, keys).transpose(1, 2) for states in by_node]
        outputs.append(sdpa_attention_forward(module, query[:, :, queries], seen[0], seen[1], mask, **settings)[0])
    return torch.cat(outputs, 1), None


def attend_in_blocks(model: Any) -> None:
    """Use it in this model, if the model takes plug-ins and would otherwise use torch's attention."""
    if model.config._attn_implementation == "sdpa" and model.is_backend_compatible():
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, sdpa_mask)
        model.set_attn_implementation(_NAME)


def attends_in_blocks(model: Any) -> bool:
    return bool(model.config._attn_implementation == _NAME)
