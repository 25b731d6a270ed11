"""One model's held-out predictions for tables as they come, in the environment that holds it.

python benchmarks/peers/frames.py MODEL FOLDER

For each NAME.train.csv and NAME.test.csv in FOLDER, whose last column is the target, it writes the
mean, or the probability of the true class, and the fit's CPU seconds to NAME.MODEL.npz.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def nngp(train, test, classes):
    from nngp_tables import TableModel

    start = time.process_time()
    model = TableModel.fit(train, train.columns[-1])
    seconds, found = time.process_time() - start, model.predict(test)
    if not classes:
        return found["mean"], seconds
    return [found[f"probability_{label}"][row] for row, label in test.iloc[:, -1].items()], seconds


def catboost(train, test, classes):
    from catboost import CatBoostClassifier, CatBoostRegressor

    text = list(train.iloc[:, :-1].select_dtypes(exclude="number"))
    x, new = (
        t.iloc[:, :-1].fillna(dict.fromkeys(text, "")).astype(dict.fromkeys(text, str))
        for t in (train, test)
    )
    kind = CatBoostClassifier if classes else CatBoostRegressor
    model = kind(verbose=False, allow_writing_files=False, thread_count=1, cat_features=text)
    start = time.process_time()
    model.fit(x, train.iloc[:, -1])
    seconds = time.process_time() - start
    if not classes:
        return model.predict(new), seconds
    return model.predict_proba(new)[test.iloc[:, -1:].to_numpy() == model.classes_], seconds


def main(name, folder):
    run = catboost if name == "catboost" else nngp
    small = pd.DataFrame({"x": np.arange(60.0), "y": np.sin(np.arange(60) / 9)})
    small.iloc[0] = -999
    run(small, small, False)  # loads compiled code
    for path in sorted(Path(folder).glob("*.train.csv")):
        stem = path.name.removesuffix(".train.csv")
        if not (answers := path.with_name(f"{stem}.{name}.npz")).exists():
            train, test = (
                pd.read_csv(path.with_name(f"{stem}.{part}.csv")) for part in ("train", "test")
            )
            found, seconds = run(train, test, train.iloc[:, -1].dtype.kind not in "if")
            np.savez(answers, found=found, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
