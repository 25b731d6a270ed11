"""Real tables that come with scikit-learn, read by the same reader as an upload."""

from typing import NamedTuple

from nngp_tables.reading import Table, read_table
from nngp_tables.writing import to_csv


class Example(NamedTuple):
    """How to load a table, what to call its target, and whose work it is."""

    loader: str
    target: str
    credit: str
    options: dict[str, bool]

    def read(self) -> Table:
        from sklearn import datasets  # slow to import, and the lesson's text needs only the names

        data = getattr(datasets, self.loader)(**self.options)
        labels = data.target_names[data.target] if "target_names" in data else data.target
        text = to_csv([*data.feature_names, self.target], [*data.data.T, labels])
        return read_table(text.encode(), self.loader.removeprefix("load_") + ".csv")


EXAMPLES = {
    "diabetes": Example(
        "load_diabetes",
        "progression",
        "Disease progression of 442 patients after one year, from Efron, Hastie, Johnstone and "
        "Tibshirani (2004)",
        {"scaled": False},
    ),
    "wine": Example(
        "load_wine",
        "cultivar",
        "Chemical analyses of 178 Italian wines by M. Forina and others, from the UCI repository",
        {},
    ),
    "cancer": Example(
        "load_breast_cancer",
        "diagnosis",
        "Cell nuclei of 569 breast masses, measured by Wolberg, Street and Mangasarian (1995), "
        "from the UCI repository",
        {},
    ),
    "iris": Example("load_iris", "species", "150 iris flowers, from R. A. Fisher (1936)", {}),
}
