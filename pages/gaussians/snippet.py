"""The snippets of /gaussians. They need NumPy alone."""

from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.gaussians import model, scene
from pages.gaussians.lesson import NOISE, READ_AT, RHO, RULE, SEEN
from pages.gaussians.scene import DRAWS, SLICE, SLICED

_PAIRS = f"import numpy as np\n\n{snippets.quoted(model.pairs)}"
_FUNCTIONS = f"""{_PAIRS}
X = 0.5 + np.arange(200) / 40

{snippets.quoted(model.covariance, model.pulled, model.functions)}"""
_CORRELATION = f"""\
r = np.corrcoef(f1, f2)[0, 1]
print("measured", r, "±", (1 - r**2) / np.sqrt({DRAWS}))"""
_MEAN_AND_SD = """\
spread, count = values.std(ddof=1), len(values)
print("measured mean", values.mean(), "±", spread / np.sqrt(count))
print("measured sd", spread, "±", spread / np.sqrt(2 * (count - 1)))"""


def two(settings: Settings) -> str:
    """Return Python that measures a correlation, and counts the draws in the ellipse."""
    return f"""{_PAIRS}
rho = {settings[RHO]}
f1, f2 = pairs(rho, {DRAWS}, seed={settings[SEED]}).T
print("correlation", rho)
{_CORRELATION}

inside = 100.0 * (f1**2 + (f2 - rho * f1) ** 2 / (1 - rho**2) < 2**2)
print("per cent inside the ellipse", 100 * (1 - np.exp(-2)))
print("counted", inside.mean(), "±", inside.std(ddof=1) / np.sqrt({DRAWS}))
"""


def several(settings: Settings) -> str:
    """Return Python that measures the correlation of two values among many."""
    i, j = scene.chosen_pair(settings)
    return f"""{_prior(settings)}
f1, f2 = draws[:, {i}], draws[:, {j}]  # at x = {model.X[i]:g} and x = {model.X[j]:g}
print("correlation", k[{i}, {j}])
{_CORRELATION}
"""


def observe_one(settings: Settings) -> str:
    """Return Python that keeps the draws in a slice."""
    return f"""{_PAIRS}
rho, observed = {settings[RHO]}, {settings[SEEN]}
print("mean", rho * observed)
print("sd", np.sqrt(1 - rho**2))

f1, f2 = pairs(rho, {SLICED:_}, seed={settings[SEED]}).T
values = f2[np.abs(f1 - observed) < {SLICE}]
{_MEAN_AND_SD}
"""


def observe_several(settings: Settings) -> str:
    """Return Python that conditions on the observations, by formula and draw by draw."""
    seen, y = scene.observations(settings)
    at = scene.index(settings[READ_AT])
    return f"""{_prior(settings)}
seen, y = {seen}, np.array({y.tolist()})
noise, at = {settings[NOISE]}, {at}  # x = {model.X[at]:g}

gain = np.linalg.solve(k[np.ix_(seen, seen)] + noise**2 * np.eye(len(seen)), k[seen, at])
print("mean", y @ gain)
print("sd", np.sqrt(k[at, at] - k[at, seen] @ gain))

errors = noise * np.random.default_rng([{settings[SEED]}, 2]).standard_normal((len(y), {DRAWS})).T
values = pulled(draws, k, seen, y + errors, noise)[:, at]
{_MEAN_AND_SD}
"""


def _prior(settings: Settings) -> str:
    return f"""{_FUNCTIONS}
k = covariance({settings[RULE]!r}, rho={settings[RHO]})
draws = functions(k, {DRAWS}, seed={settings[SEED]})"""
