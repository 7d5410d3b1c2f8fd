"""Token sequences merged into prefix trees, so that nothing is padded and a shared beginning runs once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass
class Row:
    """One tree, its nodes in depth-first order, and the nodes that each sequence passes through."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)

    @property
    def is_chain(self) -> bool:
        return self.depths[-1] == len(self.depths) - 1

    def mask(self) -> Tensor:
        """The additive attention mask that lets a node see itself and its ancestors."""
        depths = torch.tensor(self.depths)
        # Node j is an ancestor of a later node i if every node after j, up to i, is deeper than j.
        later = torch.ones(len(depths), len(depths), dtype=torch.bool).tril(-1)
        left_subtree = ((depths[:, None] <= depths[None, :]) & later).cummax(0).values
        return torch.where(left_subtree | later.T, torch.finfo(torch.float32).min, 0.0)[None, None]


def pack(sequences: Sequence[list[int]], capacity: int) -> Iterator[Row]:
    """Rows of at most `capacity` nodes. A longer sequence shares its row only with its own prefixes."""
    row = Row()
    path: list[int] = []
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        sequence = sequences[index]
        shared = 0
        while shared < min(len(path), len(sequence)) and row.tokens[path[shared]] == sequence[shared]:
            shared += 1
        extends_chain = shared == len(row.tokens)
        if len(row.tokens) + len(sequence) - shared > capacity and not extends_chain:
            yield row
            row, shared = Row(), 0
        path = [*path[:shared], *range(len(row.tokens), len(row.tokens) + len(sequence) - shared)]
        row.tokens += sequence[shared:]
        row.depths += range(shared, len(sequence))
        row.paths[index] = path
    if row.tokens:
        yield row
