"""`read_table`, which also examines every column, against pandas, which only parses the file."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from peers.race import Peer, Race
from suite.tables.table import read_table

FOLDER = TemporaryDirectory()


def written(n: int, numbers: int, categories: int, seed: int) -> Path:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((n, numbers)).round(4)).add_prefix("x")
    for j in range(categories):
        frame[f"c{j}"] = rng.choice(["red", "green", "dark grey", ""], n)
    frame.assign(y=rng.choice(["yes", "no"], n)).to_csv(
        path := Path(FOLDER.name) / "table.csv", index=False
    )
    return path


def exported(n: int, seed: int) -> Path:
    """With identifiers, dates and prices, which pandas leaves as text, and NA for the gaps."""
    rng, path = np.random.default_rng(seed), written(n, 8, 2, seed)
    frame = pd.read_csv(path)
    frame.iloc[:, :4] = frame.iloc[:, :4].mask(rng.random((n, 4)) < 0.05)
    frame["id"] = [f"P{i:07}" for i in rng.permutation(n)]
    frame["day"] = np.datetime64("2020-01-01") + rng.integers(900, size=n)
    frame["price"] = [f"${price:,.2f}" for price in rng.lognormal(4, 1, n)]
    frame.to_csv(path, index=False, na_rep="NA")
    return path


RACES = [
    Race(
        "read-table",
        {
            f"{n} rows, {numbers} numbers, {words} categories": partial(written, n, numbers, words)
            for n, numbers, words in [
                (300, 3, 2),
                (300, 100, 0),
                (3000, 1000, 0),
                (20_000, 0, 20),
                (50_000, 10, 10),
                (200_000, 2, 0),
                (200_000, 20, 0),
            ]
        }
        | {f"{n} rows of an export": partial(exported, n) for n in (300, 50_000)},
        lambda path: read_table(path, "y").y > 0,
        [Peer("pandas", [lambda path: pd.read_csv(path)["y"] == "yes"])],
        lambda path, positive: float(np.mean(positive != (pd.read_csv(path)["y"] == "yes"))),
        0,
        target=1 / 3,
    )
]
