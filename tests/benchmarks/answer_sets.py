"""Sudoku of MNIST digits with and without its constraints, and addition as .lp and as .pl.

    python tests/benchmarks/answer_sets.py MNIST_FOLDER

Networks train on MNIST's training digits. Its test digits are used only to measure.
"""

import argparse
import gzip
import os
import random
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

import cmn_studio as cmn
from cmn_studio.plugin import resource
from cmn_studio.syntax.asp.process import grounded

ADDITION_PL = """
nn(digit_net, [X], D, [0,1,2,3,4,5,6,7,8,9]) :: digit(X, D).
total(Sum) :- digit(digits(0), A), digit(digits(1), B), Sum is A + B.
"""
BATCH = 32


def mnist(folder, split):
    images, labels = (
        np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=offset)
        for name, offset in (
            (f"{split}-images-idx3-ubyte.gz", 16),
            (f"{split}-labels-idx1-ubyte.gz", 8),
        )
    )
    return torch.tensor(images).view(-1, 1, 28, 28) / 255, torch.tensor(labels).long()


class Reader(nn.Module):
    """Gives a row for each digit, however many an item has."""

    def __init__(self, classes):
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, 6, 5), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
            *(nn.Linear(256, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()),
            nn.Linear(84, classes),
        )

    def forward(self, images):
        return self.layers(images.reshape(-1, 1, 28, 28)).softmax(-1)


def trained_reader(images, labels, count, steps=1000):
    """On the first ``count`` digits from 1 to 9."""
    torch.manual_seed(0)
    images, labels = images[labels > 0][:count], labels[labels > 0][:count] - 1
    net = Reader(9)
    optimiser = torch.optim.Adam(net.parameters(), 1e-3)
    for batch in torch.randint(len(labels), (steps, 64)):
        optimiser.zero_grad()
        nn.functional.nll_loss(net(images[batch]).clamp(min=1e-12).log(), labels[batch]).backward()
        optimiser.step()
    return net.eval()


def filled_board(rng):
    """By backtracking over shuffled numbers, so that no one pattern underlies the boards."""
    cells = []

    def fill():
        row, column = divmod(len(cells), 9)
        taken = {
            number
            for (r, c), number in ((divmod(place, 9), n) for place, n in enumerate(cells))
            if r == row or c == column or (r // 3, c // 3) == (row // 3, column // 3)
        }
        for number in rng.sample(range(1, 10), 9):
            if number not in taken:
                cells.append(number)
                if len(cells) == 81 or fill():
                    return True
                cells.pop()
        return False

    fill()
    return cells


def boards(images, labels, count, seed=0):
    rng = random.Random(seed)
    places = {number: (labels == number).nonzero()[:, 0].tolist() for number in range(1, 10)}
    for _ in range(count):
        cells = filled_board(rng)
        yield images[[rng.choice(places[number]) for number in cells]], cells


def numbers_in(stable_model):
    return [int(atom[-2]) for atom in stable_model.atoms]


class Reading(NamedTuple):
    """The share of digits that the network reads right, and then counts of whole boards."""

    digits: float
    alone: int
    constrained: int
    proved: int
    seconds: list[float]

    def __str__(self):
        return (
            f"{self.digits:.2%} of digits; of {len(self.seconds)} boards {self.alone} alone, "
            f"{self.constrained} with constraints, {self.proved} proved best; "
            f"{statistics.median(self.seconds):.3f} s a board, at most {max(self.seconds):.3f} s"
        )


@torch.no_grad()
def sudoku(net, test, count):
    model = cmn.Model(cmn.Program.from_file(resource("examples", "sudoku.lp")), {"digit": net})
    alone = constrained = proved = digits = 0
    seconds = []
    for board, cells in boards(*test, count):
        read = net(board).argmax(1) + 1
        digits += int((read == torch.tensor(cells)).sum())
        alone += read.tolist() == cells
        started = time.perf_counter()
        (best,) = model.most_probable(board=board[None])
        seconds.append(time.perf_counter() - started)
        constrained += numbers_in(best) == cells
        proved += best.proved
    return Reading(digits / count / 81, alone, constrained, proved, seconds)


def by_column(model, pairs, sums):
    return model("total(S)", digits=pairs).log_probabilities.gather(1, sums[:, None])


def by_label(template):
    def logs(model, pairs, sums):
        results = model.each([template.format(total) for total in sums.tolist()], digits=pairs)
        return torch.cat([result.log_probabilities for result in results])

    return logs


def processor_time():
    """With that of the process in which clingo grounds."""
    return sum(os.times()[:4])


def addition(read_program, logs, train, test):
    """One pass over 30,000 pairs, with the time that it takes to read and compile the program."""
    torch.manual_seed(0)
    started, net = processor_time(), Reader(10)
    model = cmn.Model(read_program(), {"digit_net": net}, "exact")
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    pairs, sums = train[0].view(-1, 2, 1, 28, 28), train[1].view(-1, 2).sum(1)
    for batch in zip(pairs.split(BATCH), sums.split(BATCH), strict=True):
        optimiser.zero_grad()
        (-logs(model, *batch).mean()).backward()
        optimiser.step()
    seconds = processor_time() - started
    with torch.no_grad():
        return seconds, float((net(test[0]).argmax(1) == test[1]).float().mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--boards", type=int, default=200)
    options = parser.parse_args()
    torch.set_num_threads(1)
    train, test = mnist(options.mnist, "train"), mnist(options.mnist, "t10k")
    for count in (50_000, 500):
        result = sudoku(trained_reader(*train, count), test, options.boards)
        print(f"Sudoku, reader trained on {count:,} digits: {result}", flush=True)

    def pl():
        return cmn.Program.from_text(ADDITION_PL)

    def lp():
        grounded.cache_clear()
        return cmn.Program.from_file(resource("examples", "addition.lp"))

    addition(pl, by_column, [part[:64] for part in train], test)  # Loads the kernels.
    for title, pl_logs, lp_logs in (
        ("a label each", by_label("total({})"), by_label(":- not total({}).")),
        ("one query", by_column, by_column),
    ):
        (pl_time, pl_right) = addition(pl, pl_logs, train, test)
        (lp_time, lp_right) = addition(lp, lp_logs, train, test)
        print(
            f"Addition, {title}: .pl {pl_time:.1f} s, {pl_right:.1%} of digits; "
            f".lp {lp_time:.1f} s, {lp_right:.1%}; ratio {lp_time / pl_time:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
