"""The lesson of /data."""

from nngp_dashboard.page.controls import Choice, Text
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import SEED
from nngp_dashboard.page.terms import Term

TABLE = Choice(
    "table",
    "Table",
    "diabetes",
    {
        "diabetes": "diabetes",
        "wine": "wine",
        "cancer": "breast cancer",
        "iris": "iris",
        "own": "your file",
    },
)

# Chosen in the form, which knows the table's columns.
FEATURE = Text("feature", "Feature", "", longest=1_000)

LESSON = Lesson(
    intro="",
    controls=(TABLE, SEED),
    views=(
        View(
            "scores",
            "Is it any good?",
            "A tuned NNGP and its rivals learn from the same rows, and are judged on rows that "
            "none of them saw. Good predictions lie on the left diagonal, honest uncertainty on "
            "the right one. **Upload your own table in the sidebar.**",
        ),
        View(
            "relevance",
            "What matters?",
            "A bar is how much the predictions change when that feature is shuffled among the "
            "rows. Each feature has a scale, and the evidence shrinks those that do not help. "
            "Features that carry the same news share their bar, or leave it to one of them.",
        ),
        View(
            "feature",
            "Along a feature",
            "The prediction as one feature changes while the others rest at their median or "
            "commonest value. The held-out rows differ in those other features too, so they "
            "scatter more widely than the fit.",
            (FEATURE,),
        ),
        View(
            "depth",
            "Which depth?",
            "Each depth is tuned on its own, and the one under which the data were most probable "
            "is kept. Differences below about 2 mean that the data do not care.",
        ),
        View(
            "doubts",
            "Any mistakes?",
            "Each row's target is predicted from all the other rows. One row may well reach the "
            "dashed line by chance; one far above it is worth checking against its source. Cells "
            "that are plainly wild are not learnt from.",
        ),
        View(
            "predict",
            "Predict",
            "The NNGP now learns from every row. Upload a second file with the same features "
            "to predict it; without one, each row is predicted from all the others. The model can "
            "be kept, too.",
        ),
    ),
    presets=(
        Preset(
            "A line is hard to beat",
            "With 442 noisy patients, a linear model does about as well as any kernel. "
            "New draw splits the rows anew: see how little the ranking means.",
            {"table": "diabetes", "view": "scores"},
        ),
        Preset(
            "Where one class ends",
            "Classes are learnt by regression on one-hot labels. Follow three grape varieties' "
            "probabilities along one measurement.",
            {"table": "wine", "view": "feature"},
        ),
        Preset(
            "Does depth matter?",
            "The evidence chooses the number of layers from the training rows alone.",
            {"table": "wine", "view": "depth"},
        ),
    ),
    notes="""
The RBF Gaussian process is tuned as the NNGP is. The linear model is Bayesian linear regression, or
logistic regression for classes. The boosted trees are scikit-learn's, with a band as wide as their
error on rows that a trial fit did not see. A 95% band runs from the 2.5% to the 97.5% quantile, and
is lopsided if the target was transformed. The AUC is the chance that a row of a class is given more
probability of it than a row of another.
""",
    terms=(
        Term("feature", "A column of the table that the prediction is made from."),
        Term("target", "The column that is predicted."),
        Term("RMSE", "Root mean square error: the typical miss, in the target's own units."),
        Term("tuned", "With its depth, scales and noise chosen from the training rows."),
    ),
)
