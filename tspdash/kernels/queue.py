"""Don't-look bits (Bentley, 1992), kept as a queue of the nodes that are still worth a look."""

from typing import Any, NamedTuple

import numpy as np

from tspdash.kernels.jit import inline, int64, routine
from tspdash.kernels.moves import Move


class Queue(NamedTuple):
    ring: np.ndarray
    waiting: np.ndarray
    ends: np.ndarray  # how many have left, and how many have entered


def queue_of(nodes: np.ndarray, n: int) -> Queue:
    queue = Queue(np.zeros(1 << n.bit_length(), np.uint32), np.zeros(n, np.bool_), np.array([0, len(nodes)]))
    queue.ring[: len(nodes)] = nodes
    queue.waiting[nodes] = True
    return queue


@inline
def is_empty(queue: Queue) -> Any:
    return queue.ends[0] == queue.ends[1]


@inline
def push(queue: Queue, a: int) -> None:
    node = np.uint32(a)
    queue.ring[np.uint32(queue.ends[1] & (len(queue.ring) - 1))] = node
    queue.ends[1] += not queue.waiting[node]
    queue.waiting[node] = True


@inline
def pop(queue: Queue) -> Any:
    node = queue.ring[np.uint32(queue.ends[0] & (len(queue.ring) - 1))]
    queue.ends[0] += 1
    queue.waiting[node] = False
    return int64(node)


@routine
def push_ends(queue: Queue, move: Move) -> None:
    for a in (move.t1, move.t2, move.t3, move.t4, move.t5, move.t6):
        push(queue, a)
