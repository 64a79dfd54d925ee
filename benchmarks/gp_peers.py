"""Prints gplearn's and DEAP's seconds and test accuracy on each split in a file.

It runs in the peers' environment.
"""

import json
import random
import sys
import time
import warnings

import numpy as np
from deap import algorithms, base, creator, gp, tools
from gplearn.genetic import SymbolicClassifier

POPULATION = GENERATIONS = 100
creator.create("Rates", base.Fitness, weights=(1.0, 1.0))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Rates)


def with_gplearn(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    learner = SymbolicClassifier(
        population_size=POPULATION, generations=GENERATIONS, stopping_criteria=-1, random_state=seed
    )
    return learner.fit(x, y).predict(test)


def with_deap(x: np.ndarray, y: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Model C's objectives under NSGA-II, with trees worked out on whole columns, and the front voting."""
    random.seed(seed)
    symbols = gp.PrimitiveSet("formula", x.shape[1])
    for function in (np.add, np.subtract, np.multiply):
        symbols.addPrimitive(function, 2)
    symbols.addPrimitive(lambda a, b: np.where(np.abs(b) < 1e-6, 1, np.divide(a, b)), 2, "divide")
    symbols.addEphemeralConstant(f"constant{seed}", lambda: random.uniform(-1, 1))

    def calls(tree: gp.PrimitiveTree, rows: np.ndarray) -> np.ndarray:
        return np.broadcast_to(gp.compile(tree, symbols)(*rows.T) >= 0, len(rows))

    def rates(tree: gp.PrimitiveTree) -> tuple[float, float]:
        called = calls(tree, x)
        return called[y].mean(), 1 - called[~y].mean()

    box = base.Toolbox()
    box.register("evaluate", rates)
    box.register("select", tools.selNSGA2)
    box.register("mate", gp.cxOnePoint)
    box.register("mutate", gp.mutUniform, expr=lambda pset, type_: gp.genGrow(pset, 0, 2), pset=symbols)
    for step in ("mate", "mutate"):
        box.decorate(step, gp.staticLimit(len, 31))
    trees = [creator.Tree(gp.genHalfAndHalf(symbols, 1, 4)) for _ in range(POPULATION)]
    trees, _ = algorithms.eaMuPlusLambda(
        trees, box, POPULATION, POPULATION, 0.8, 0.2, GENERATIONS, verbose=False
    )
    front = {
        tree.fitness.values: tree
        for tree in tools.sortNondominated(trees, POPULATION, first_front_only=True)[0]
    }
    return np.mean([calls(tree, test) for tree in front.values()], axis=0) >= 0.5


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    data, results = np.load(sys.argv[1]), {}
    for name, learn in {"gplearn": with_gplearn, "DEAP": with_deap}.items():
        for seed, test in enumerate(data["tests"]):
            x = np.asfortranarray((data["x"] - data["x"][~test].mean(axis=0)) / data["x"][~test].std(axis=0))
            started = time.process_time()
            called = learn(np.asfortranarray(x[~test]), data["y"][~test], x[test], seed)
            results.setdefault(name, []).append(
                (time.process_time() - started, np.mean(called == data["y"][test]))
            )
    print(json.dumps(results))
