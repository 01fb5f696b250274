"""Builds a reduced, ordered decision diagram with one K-way node per choice.

Node 0 is false and node 1 true. Node ``n`` tests the choice at ``level[n]``, and its children
start at ``pool[first[n]]``. A child is always older than its parent.
"""

from typing import NamedTuple

import numpy as np

from cmn_studio.engine.circuit import Indices
from cmn_studio.engine.gates import ASSIGN, CONSTANT, FALSE, ITE, LEAF, TRUE
from cmn_studio.engine.jit import inner, kernel

_OVER_BUDGET = -1
NODES, _POOL_USED, _STEPS_LEFT = range(3)


class Store(NamedTuple):
    sizes: Indices
    level: Indices
    first: Indices
    pool: Indices
    unique: Indices
    cache: Indices
    stack: Indices
    scratch: Indices
    counters: Indices


class Diagram(NamedTuple):
    level: Indices
    first: Indices
    pool: Indices
    roots: Indices


def build(
    code: Indices, roots: Indices, order: Indices, sizes: Indices, steps: int
) -> Diagram | int:
    """Run gates with the choices in ``order``, top first.

    If that takes over ``steps``, the result is the number of gates that were done.
    """
    store = new_store(sizes[order], steps)
    nodes = np.zeros(len(code), np.int32)
    done = run(store, code, live_gates(code, roots), np.argsort(order).astype(np.int32), nodes)
    if done < len(code):
        return done
    return Diagram(store.level[: store.counters[NODES]], store.first, store.pool, nodes[roots])


def new_store(sizes: Indices, steps: int) -> Store:
    slots = 1 << max(steps - 1, 15).bit_length()
    store = Store(
        sizes=sizes,
        level=np.empty(steps + 2, np.int32),
        first=np.empty(steps + 2, np.int32),
        pool=np.empty(steps, np.int32),
        unique=np.zeros(slots, np.int32),
        cache=np.zeros((slots // 4, 4), np.int32),
        stack=np.empty((len(sizes) + 1, 6), np.int32),
        scratch=np.empty(sizes.sum() + 1, np.int32),
        counters=np.array([2, 0, steps], np.int32),
    )
    store.level[:2] = len(sizes)
    return store


@inner
def clear(store: Store) -> None:
    store.unique[:] = 0
    store.cache[:] = 0
    store.counters[NODES], store.counters[_POOL_USED] = 2, 0
    store.counters[_STEPS_LEFT] = len(store.pool)


@kernel
def live_gates(code: Indices, roots: Indices) -> Indices:
    live = np.zeros(len(code), np.int32)
    for root in roots:
        live[root] = 1
    for gate in range(len(code) - 1, -1, -1):
        if code[gate, 0] > ITE:
            live[gate] = live[code[gate, 1]] = live[code[gate, 2]] = 1
        elif live[gate] and code[gate, 0] == ITE:
            live[code[gate, 1]] = live[code[gate, 2]] = live[code[gate, 3]] = 1
    return live


@kernel
def run(store: Store, code: Indices, live: Indices, level_of: Indices, nodes: Indices) -> int:
    gate, changed = 0, False
    while gate < len(code):
        operation, a, b, c = code[gate, 0], code[gate, 1], code[gate, 2], code[gate, 3]
        if not live[gate]:
            pass
        elif operation == CONSTANT:
            nodes[gate] = a
        elif operation == LEAF:
            for value in range(store.sizes[level_of[a]]):
                store.scratch[value] = TRUE if value == b else FALSE
            nodes[gate] = _node(store, int(level_of[a]), 0)
        elif operation == ITE:
            nodes[gate] = _ite(store, int(nodes[a]), int(nodes[b]), int(nodes[c]))
        elif operation == ASSIGN:
            changed |= nodes[a] != nodes[b]
            nodes[a] = nodes[b]
        elif changed:
            store.counters[_STEPS_LEFT] -= gate - a
            gate, changed = a - 1, False
        if nodes[gate] == _OVER_BUDGET or store.counters[_STEPS_LEFT] < 0:
            break
        gate += 1
    return gate


@inner
def _node(store: Store, level: int, start: int) -> int:
    """The one node whose children are those in the scratch space from ``start`` on."""
    scratch, pool, counters = store.scratch, store.pool, store.counters
    size = store.sizes[level]
    counters[_STEPS_LEFT] -= size
    if counters[_STEPS_LEFT] < 0:
        return _OVER_BUDGET
    code, redundant = level, True
    for value in range(size):
        code = (code + scratch[start + value]) * 0x2545F4914F6CDD1D
        code ^= code >> 29
        redundant &= scratch[start + value] == scratch[start]
    if redundant:
        return int(scratch[start])
    mask = len(store.unique) - 1
    slot = (code >> 16) & mask
    while store.unique[slot]:
        node = store.unique[slot]
        if store.level[node] == level:
            value = 0
            while value < size and pool[store.first[node] + value] == scratch[start + value]:
                value += 1
            if value == size:
                return int(node)
        slot = (slot + 1) & mask
    node = store.unique[slot] = counters[NODES]
    store.level[node], store.first[node] = level, counters[_POOL_USED]
    for value in range(size):
        pool[counters[_POOL_USED] + value] = scratch[start + value]
    counters[NODES] += 1
    counters[_POOL_USED] += size
    return int(node)


@inner
def _ite(store: Store, f: int, g: int, h: int) -> int:
    """If ``f`` then ``g`` else ``h``. A frame is f, g, h, the next value, a level, a cache slot."""
    level, first, pool, cache, stack = (
        store.level,
        store.first,
        store.pool,
        store.cache,
        store.stack,
    )
    depth, used = 0, 0
    while True:
        g, h = (TRUE if g == f else g), (FALSE if h == f else h)
        result = -2
        if f == TRUE or g == h:
            result = g
        elif f == FALSE:
            result = h
        elif g == TRUE and h == FALSE:
            result = f
        else:
            if h == FALSE and g < f:
                f, g = g, f
            elif g == TRUE and h < f:
                f, h = h, f
            mixed = (f * 0x2545F491 + g) * 0x4F6CDD1D + h
            slot = ((mixed ^ (mixed >> 31)) * 0x2545F4914F6CDD1D >> 32) & (len(cache) - 1)
            if cache[slot, 0] == f and cache[slot, 1] == g and cache[slot, 2] == h:
                result = cache[slot, 3]
            else:
                stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = f, g, h, 0
                stack[depth, 4], stack[depth, 5] = min(level[f], level[g], level[h]), slot
                depth += 1
        while result != -2:
            if depth == 0 or result == _OVER_BUDGET:
                return result
            store.scratch[used] = result
            used += 1
            stack[depth - 1, 3] += 1
            if stack[depth - 1, 3] < store.sizes[stack[depth - 1, 4]]:
                break
            depth -= 1
            used -= stack[depth, 3]
            result = _node(store, int(stack[depth, 4]), used)
            for column in range(3):
                cache[stack[depth, 5], column] = stack[depth, column]
            cache[stack[depth, 5], 3] = result
        f, g, h = stack[depth - 1, 0], stack[depth - 1, 1], stack[depth - 1, 2]
        value, top = stack[depth - 1, 3], stack[depth - 1, 4]
        f = pool[first[f] + value] if level[f] == top else f
        g = pool[first[g] + value] if level[g] == top else g
        h = pool[first[h] + value] if level[h] == top else h
