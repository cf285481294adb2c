"""Times the fenchel command beside specialised solvers and readers, on generated data.

    pip install scikit-learn skglm celer pandas
    cargo build --release
    python benches/peers.py target/release/fenchel [WORD...]

A WORD picks the rows whose names hold it. docs/performance.md gives the method.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import celer
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
import skglm
from numpy.typing import NDArray
from sklearn import datasets, linear_model, svm

Vector = NDArray[np.float64]
# From a tolerance to the seconds taken, the weights and the intercept.
Entrant = Callable[[float], tuple[float, Vector, float]]

ACCURACY = 1e-6
TOLERANCES = [10.0**-power for power in range(1, 10)]


@dataclass
class Model:
    """`text` is the objective in A, b, x and c. `value` is the same, from the scores A*x + c and from x."""

    name: str
    features: Any
    targets: Vector
    text: str
    value: Callable[[Vector, Vector], float]
    peers: dict[str, Callable[[float], Any]]


def features(rows: int, columns: int, density: float = 1.0) -> tuple[Any, Vector]:
    """Features by columns, and scores that a few of them explain, with a spread of 1."""
    random = np.random.default_rng(rows + columns)
    matrix: Any
    if density < 1:
        matrix = scipy.sparse.random(rows, columns, density, format="csc", random_state=random)
    else:
        noise = random.normal(size=(rows, columns))
        matrix = np.asfortranarray(noise + 0.5 * np.roll(noise, 1, axis=1))
    scores = matrix @ (random.normal(size=columns) * (random.random(columns) < max(0.05, 20 / columns)))
    return matrix, (scores - scores.mean()) / scores.std()


def noisy(scores: Vector) -> Vector:
    return scores + 0.5 * np.random.default_rng(0).normal(size=len(scores))


def elastic_net(name: str, matrix: Any, scores: Vector, ridge: float = 0.0, positive: bool = False) -> Model:
    targets = noisy(scores)
    weight = 0.02 * abs(matrix.T @ targets).max()
    alpha = weight * (1 + ridge) / len(targets)
    shared = {"alpha": alpha, "l1_ratio": 1 / (1 + ridge), "positive": positive}
    is_tall = isinstance(matrix, np.ndarray) and matrix.shape[0] > matrix.shape[1]
    text = f"1/2*sum_squares(A*x + c - b) + {weight}*norm1(x) + {weight * ridge / 2}*sum_squares(x)"
    return Model(
        name,
        matrix,
        targets,
        text + ("; subject to x >= 0" if positive else ""),
        lambda t, x: ((t - targets) ** 2).sum() / 2 + weight * (abs(x).sum() + ridge * (x @ x) / 2),
        {
            "scikit-learn": lambda tol: linear_model.ElasticNet(tol=tol, precompute=is_tall, max_iter=10**5, **shared),
            "celer": lambda tol: celer.ElasticNet(tol=tol, **shared),
            "skglm": lambda tol: skglm.ElasticNet(tol=tol * alpha, **shared),
        },
    )


def group_lasso(name: str, matrix: Any, scores: Vector) -> Model:
    targets, groups = noisy(scores), matrix.shape[1] // 5
    weight = 0.05 * np.linalg.norm((matrix.T @ targets).reshape(groups, 5), axis=1).max()
    alpha = weight / len(targets)
    return Model(
        name,
        matrix,
        targets,
        f"1/2*sum_squares(A*x + c - b) + {weight}*sum(norm2(x[5*i - 4:5*i]) for i in 1:{groups})",
        lambda t, x: ((t - targets) ** 2).sum() / 2 + weight * np.linalg.norm(x.reshape(groups, 5), axis=1).sum(),
        {
            "celer": lambda tol: celer.GroupLasso(groups=5, alpha=alpha, tol=tol),
            "skglm": lambda tol: skglm.GroupLasso(groups=5, alpha=alpha, tol=tol * alpha),
        },
    )


def huber(name: str, matrix: Any, scores: Vector) -> Model:
    targets = noisy(scores)
    weight = 0.05 * abs(matrix.T @ targets.clip(-0.5, 0.5)).max()
    alpha = weight / len(targets)

    def value(t: Vector, x: Vector) -> float:
        misses = abs(t - targets)
        return float(np.where(misses < 0.5, misses**2 / 2, misses / 2 - 1 / 8).sum() + weight * abs(x).sum())

    def peer(tol: float) -> Any:
        solver = skglm.solvers.AndersonCD(tol=tol * alpha, fit_intercept=True)
        return skglm.GeneralizedLinearEstimator(skglm.datafits.Huber(0.5), skglm.penalties.L1(alpha), solver)

    text = f"1/2*sum(huber(A*x + c - b, 0.5)) + {weight}*norm1(x)"
    return Model(name, matrix, targets, text, value, {"skglm": peer})


def poisson(name: str, matrix: Any, scores: Vector) -> Model:
    counts = np.random.default_rng(0).poisson(np.exp(0.7 * scores)).astype(float)

    def peer(solver: str, tol: float) -> Any:
        return linear_model.PoissonRegressor(alpha=1 / len(counts), solver=solver, tol=tol, max_iter=1000)

    return Model(
        name,
        matrix,
        counts,
        "sum(exp(A*x + c)) - b'*(A*x + c) + 1/2*sum_squares(x)",
        lambda t, x: np.exp(t).sum() - counts @ t + x @ x / 2,
        {f"scikit-learn {solver}": partial(peer, solver) for solver in ["lbfgs", "newton-cholesky"]},
    )


def classifier(name: str, matrix: Any, scores: Vector, loss: str, is_sparse: bool = False) -> Model:
    """liblinear penalises its intercept, so these have none."""
    labels = np.sign(noisy(scores))
    losses: dict[str, tuple[str, Callable[[Vector], Vector]]] = {
        "logistic": ("logistic(-b .* (A*x))", lambda margins: np.logaddexp(0, -margins)),
        "hinge": ("hinge(b .* (A*x))", lambda margins: np.maximum(0, 1 - margins)),
        "squared_hinge": ("hinge(b .* (A*x)).^2", lambda margins: np.maximum(0, 1 - margins) ** 2),
    }
    text, of_margins = losses[loss]

    def peer(is_dual: bool, tol: float) -> Any:
        shared = {"dual": is_dual, "tol": tol, "fit_intercept": False, "max_iter": 10**4, "random_state": 0}
        if loss == "logistic":
            return linear_model.LogisticRegression(solver="liblinear", l1_ratio=int(is_sparse), **shared)
        return svm.LinearSVC(loss=loss, penalty="l1" if is_sparse else "l2", **shared)

    sides = [False] if is_sparse else [True] if loss == "hinge" else [False, True]
    return Model(
        name,
        matrix if is_sparse else matrix.tocsr(),
        labels,
        f"sum({text}) + " + ("norm1(x)" if is_sparse else "1/2*sum_squares(x)"),
        lambda t, x: of_margins(labels * t).sum() + (abs(x).sum() if is_sparse else x @ x / 2),
        {"liblinear" + " dual" * is_dual: partial(peer, is_dual) for is_dual in sides},
    )


def models() -> Iterator[Model]:
    wide, tall, sparse, narrow = (100, 5000), (10_000, 400), (10_000, 30_000, 0.002), (30_000, 150, 0.1)
    yield elastic_net("lasso, wide", *features(*wide))
    yield elastic_net("lasso, tall", *features(*tall))
    yield elastic_net("lasso, sparse", *features(*sparse))
    yield elastic_net("lasso, small", *features(2000, 30))
    yield elastic_net("nonnegative lasso, wide", *features(*wide), positive=True)
    yield elastic_net("elastic net, sparse", *features(*sparse), ridge=1.0)
    yield group_lasso("group lasso, wide", *features(*wide))
    yield huber("Huber l1, tall", *features(*tall))
    yield poisson("Poisson l2, narrow", *features(*narrow))
    yield classifier("logistic l1, sparse", *features(*sparse), "logistic", is_sparse=True)
    yield classifier("logistic l2, sparse", *features(*sparse), "logistic")
    yield classifier("logistic l2, narrow", *features(*narrow), "logistic")
    yield classifier("SVM, sparse", *features(*sparse), "hinge")
    yield classifier("SVM, narrow", *features(*narrow), "hinge")
    yield classifier("squared hinge, narrow", *features(*narrow), "squared_hinge")


def fenchel(binary: str, problem: Path, tol: float) -> Any:
    command = [binary, "solve", str(problem), "--tol", str(tol), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def entrants(binary: str, model: Model, folder: Path) -> dict[str, Entrant]:
    is_dense = isinstance(model.features, np.ndarray)
    matrix, problem = folder / ("A.npy" if is_dense else "A.mtx"), folder / "problem.fen"
    if is_dense:
        np.save(matrix, model.features)
    else:
        scipy.io.mmwrite(matrix, model.features)
    np.save(folder / "b.npy", model.targets)
    variables = "x[n], c" if "+ c" in model.text else "x[n]"
    problem.write_text(
        f'param A[m, n] = load("{matrix.name}"), b = load("b.npy")\nvar {variables}\nminimize {model.text}'
    )

    def ours(tol: float) -> tuple[float, Vector, float]:
        reply = fenchel(binary, problem, tol)
        return reply["seconds"]["solve"], np.array(reply["variables"]["x"]), reply["variables"].get("c", 0.0)

    def theirs(estimator: Callable[[float], Any], tol: float) -> tuple[float, Vector, float]:
        started = time.perf_counter()
        fitted = estimator(tol).fit(model.features, model.targets)
        return time.perf_counter() - started, fitted.coef_.ravel(), float(np.ravel(fitted.intercept_)[0])

    return {"fenchel": ours} | {name: partial(theirs, estimator) for name, estimator in model.peers.items()}


def solve_times(binary: str, model: Model, folder: Path) -> dict[str, float]:
    def objective(entrant: Entrant, tol: float) -> float:
        _, weights, intercept = entrant(tol)
        return model.value(model.features @ weights + intercept, weights)

    runners, times = entrants(binary, model, folder), {}
    optimum = objective(runners["fenchel"], 1e-9)
    for name, entrant in runners.items():
        # The first accurate run also compiles a peer that needs it.
        accurate = (tol for tol in TOLERANCES if abs(objective(entrant, tol) - optimum) <= ACCURACY * abs(optimum))
        tol = next(accurate, None)
        times[name] = np.inf if tol is None else min(entrant(tol)[0] for _ in range(3))
    return times


def files(folder: Path) -> Iterator[tuple[str, Path, str, Callable[[Path], Any]]]:
    """Each file's name in the table, its path, the options of `load`, and the peer that reads it."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 20))).add_prefix("c")
    short, path, target = table.round(4), folder / "table.csv", ', target="c0"'
    labelled = short.assign(c0=np.where(short.c0 > 0, "yes", "no"))
    kinds: list[tuple[str, Any, dict[str, Any], str]] = [
        ("CSV, 4 decimals", short, {}, target),
        ("CSV, 4 decimals, small", short[:2000], {}, target),
        ("CSV, 17 digits", table, {}, target),
        ("CSV, quoted", short, {"quoting": 1}, target),
        ("CSV, decimal commas", short, {"sep": ";", "decimal": ","}, target),
        ("CSV, text labels", labelled, {}, target + ', positive="yes"'),
    ]
    for name, frame, dialect, options in kinds:
        frame.to_csv(path, index=False, **dialect)
        yield name, path, options, partial(pd.read_csv, **dialect)
    matrix, scores = features(20_000, 30_000, 0.002)
    datasets.dump_svmlight_file(matrix.tocsr(), np.sign(scores), str(folder / "rows.svm"), zero_based=False)
    yield "LIBSVM", folder / "rows.svm", "", datasets.load_svmlight_file


def read_times(binary: str, path: Path, options: str, peer: Callable[[Path], Any]) -> dict[str, float]:
    def theirs() -> float:
        started = time.perf_counter()
        peer(path)
        return time.perf_counter() - started

    problem = path.with_name("problem.fen")
    problem.write_text(f'param A, b = load("{path.name}"{options})\nvar x\nminimize x^2')
    ours = min(fenchel(binary, problem, ACCURACY)["seconds"]["load"] for _ in range(5))
    return {"fenchel": ours, "pandas" if path.suffix == ".csv" else "scikit-learn": min(theirs() for _ in range(5))}


def report(name: str, times: dict[str, float]) -> float:
    ours = times.pop("fenchel")
    peer, theirs = min(times.items(), key=lambda entry: entry[1])
    print(f"| {name} | {1e3 * ours:.1f} | {peer} | {1e3 * theirs:.1f} | {theirs / ours:.1f} |", flush=True)
    return theirs / ours


def main(binary: str, *words: str) -> None:
    def is_wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    warnings.simplefilter("ignore")
    print("| Problem | fenchel, ms | Fastest peer | Peer, ms | Ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        ratios = [report(own.name, solve_times(binary, own, folder)) for own in models() if is_wanted(own.name)]
        for name, path, options, peer in files(folder):
            if is_wanted(name):
                report(name, read_times(binary, path, options, peer))
    if ratios:
        print(f"\nThe geometric mean over the solves is {geometric_mean(ratios):.1f}.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
