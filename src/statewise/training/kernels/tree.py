"""The prefix tree of a batch: strings that start alike share their states.

Node 0 is the empty prefix. Nodes with children come first, by depth, so that each depth's
recurrent product, and the one product that gives the weight's gradient, read whole rows in order.
Siblings share their parent's product.
"""

from typing import NamedTuple

import numba
import numpy as np

from statewise.training.kernels.lanes import Indices


class Tree(NamedTuple):
    parent: Indices
    symbol: Indices
    by_depth: Indices  # every node, the shallowest first
    depth_starts: Indices  # depth d is by_depth[depth_starts[d] : depth_starts[d + 1]]
    parent_starts: Indices  # its nodes with children are parent_starts[d] to parent_starts[d + 1]
    node_at: Indices  # the node of each position, string after string


def _grow(symbols: Indices, starts: Indices, chosen: Indices) -> Tree:
    positions = longest = 0
    for string in chosen:
        length = starts[string + 1] - starts[string]
        positions += length
        longest = max(longest, length)
    parent, symbol, depth, child, sibling, number = np.zeros((6, positions + 1), np.int32)
    node_at = np.empty(positions, np.int32)
    depth_starts, parent_starts = np.zeros((2, longest + 2), np.int32)
    depth_starts[1] = size = 1
    position = 0
    for string in chosen:
        node = 0
        for place in range(starts[string], starts[string + 1]):
            found = child[node]
            while found and symbol[found] != symbols[place]:
                found = sibling[found]
            if not found:
                found, size = size, size + 1
                parent[found], symbol[found], depth[found] = node, symbols[place], depth[node] + 1
                parent_starts[depth[found]] += child[node] == 0
                depth_starts[depth[found] + 1] += 1
                sibling[found], child[node] = child[node], found
            node_at[position] = node = found
            position += 1
    for level in range(longest + 1):
        depth_starts[level + 1] += depth_starts[level]
        parent_starts[level + 1] += parent_starts[level]

    new_parent, new_symbol, by_depth = np.empty((3, size), np.int32)
    next_place = depth_starts.copy()
    next_parent = parent_starts.copy()
    next_leaf = parent_starts[-1]
    for node in range(size):
        level = depth[node]
        if child[node]:
            new = next_parent[level]
            next_parent[level] += 1
        else:
            new, next_leaf = next_leaf, next_leaf + 1
        number[node] = by_depth[next_place[level]] = new
        next_place[level] += 1
        new_parent[new], new_symbol[new] = number[parent[node]], symbol[node]
    for position in range(positions):
        node_at[position] = number[node_at[position]]
    return Tree(new_parent, new_symbol, by_depth, depth_starts, parent_starts, node_at)


grow = numba.njit(no_cpython_wrapper=True)(_grow)
"""The tree of the `chosen` strings, where string s is symbols[starts[s] : starts[s + 1]]."""
