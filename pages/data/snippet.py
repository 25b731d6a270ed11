"""The snippets of /data. They need `nngp_tables`, which reads the table and fits the rivals."""

from nngp_dashboard.figures.matplotlib_code import BY_HAND, Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables.learning import LINEAR, NNGP, RBF_PROCESS, TREES, Comparison
from pages.data.lesson import FEATURE, TABLE
from pages.data.scene import followed
from pages.data.study import Doubts, Findings, Outcome

_MODELS = {"NNGP": NNGP, "RBF": RBF_PROCESS, "trees": TREES, "linear": LINEAR}
_DIAGONAL = 'ax.axline((0, 0), slope=1, color=GUIDE, ls=":")'
_BARS = "[found.mean - found.lower, found.upper - found.mean]"
_DOUBTS = """\
model = learning.model.fit(problem)
fit, doubts = model.fit, learning.least_plausible(model, problem, 1000)
rows = np.array([doubt.row for doubt in doubts])
odds = 1 / np.maximum([doubt.chance for doubt in doubts], 1e-6)
wild = np.array([bool(doubt.verdict) for doubt in doubts])"""
_SURPRISES = {
    "1 in *": "[rows.min(), rows.max()], [len(problem.rows)] * 2",
    "rows": "rows[~wild], odds[~wild]",
    "not learnt from": "rows[wild], odds[wild]",
}


def snippet(settings: Settings, found: Findings) -> Snippet:
    """Return Python that asks the same question of a bundled table."""
    classes, result = found.problem.has_classes, found.result
    target, ignore, classify = found.question
    if isinstance(result, Outcome):
        fitting, plots = _left_out(classes)
    elif isinstance(result, Doubts):
        fitting, plots = _DOUBTS, [_SURPRISES]
    else:
        score = '"accuracy", result.class_scores().accuracy' if classes else '"RMSE", result.rmse()'
        work, plots = _held_out(settings.view, result, settings[FEATURE])
        fitting = f"""\
result = learning.compare(problem, *learning.split(problem, {settings[SEED]}, {found.latest!r}))
fit = result.fit
print({score})
{work}"""
    code = f"""
from nngp_tables import learning
from nngp_tables.bundled import EXAMPLES

table = EXAMPLES[{settings[TABLE]!r}].read()
problem = learning.pose(table, {target!r}, {ignore!r}, {classify})
{fitting}
print("training rows", fit.rows, "tuned on", fit.tuning_rows)
print("depth", fit.depth, "σ_ω", fit.sigma_w, "σ_β", fit.sigma_b)
{"" if classes else 'print("noise σ_n", fit.noise)'}
"""
    return Snippet(code, plots)


def _left_out(classes: bool) -> tuple[str, list[Plot]]:
    code = f"""\
model = learning.model.fit(problem)
answers = learning.prediction.predict_own(model, problem, {None if classes else 0.95}).answers
fit, height = model.fit, {"answers.max(axis=1)" if classes else "answers[:, 0]"}
ranks = np.unique(np.linspace(0, len(height) - 1, 400).round().astype(int))
rows = np.argsort(height)[ranks]"""
    if classes:
        return code, [{"*": "ranks + 1, height[rows]"}]
    return f"{code}\nfound = learning.Values(*answers[rows].T)", [
        {"*": f"ranks + 1, found.mean, {_BARS}"}
    ]


def _held_out(view: str, result: Comparison, feature: str) -> tuple[str, list[Plot]]:
    if view == "scores":
        return _scores(result)
    if view == "feature":
        return _along(result, followed(result, feature))
    if view == "relevance":
        code = "names, shares = zip(*list(result.relevance.items())[:14])"
        return code, [{"*": "names, shares"}]
    line = "depths, evidence"
    return "depths, evidence = zip(*sorted(fit.evidence_by_depth.items()))", [
        {"best*": line, "": line, "chosen": "fit.depth, fit.evidence_by_depth[fit.depth]"}
    ]


def _scores(result: Comparison) -> tuple[str, list[Plot]]:
    curves = {name: f"*calibration[{model!r}]" for name, model in _MODELS.items()}
    code = "calibration = result.calibration()\n"
    if result.classes.size:
        code += "classes, counts = result.confusion()\nplaces = range(len(classes))"
        ticks = "ax.set_xticks(places, classes)\nax.set_yticks(places, classes)"
        accuracy = {"rows": "places, places, counts", BY_HAND: ticks}
    else:
        code += "found = result.values()"
        dots = "result.actual, found.mean"
        accuracy = {"mean": dots, "mean, *": f"{dots}, {_BARS}", BY_HAND: _DIAGONAL}
    return code, [accuracy, curves | {BY_HAND: _DIAGONAL}]


def _along(result: Comparison, feature: str) -> tuple[str, list[Plot]]:
    code = f"cut = result.slices[{feature!r}]\n"
    if result.classes.size:
        code += f"""\
stated = cut.answers[{NNGP!r}]
likeliest = np.sort(np.argsort(-stated.max(axis=0))[:5])"""
        return code, [{"*": tuple(f"cut.x, stated[:, likeliest[{i}]]" for i in range(5))}]
    plot = {name: f"cut.x, cut.answers[{model!r}][:, 0]" for name, model in _MODELS.items()}
    if result.slices[feature].kind == "text":
        plot["NNGP"] += f", {_BARS}"
    plot |= {
        "held-out rows": "cut.held_out, result.actual",
        "95% band": "cut.x, found.lower, found.upper",
    }
    return f"{code}found = learning.Values(*cut.answers[{NNGP!r}].T)", [plot]
