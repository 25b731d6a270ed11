"""The snippets of /gaussians. They need NumPy and Matplotlib alone."""

from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.gaussians import model, scene
from pages.gaussians.lesson import NOISE, READ_AT, RHO, RULE, SEEN
from pages.gaussians.scene import DRAWS, SLICE, SLICED

_ELLIPSE = '''\
def ellipse(rho):
    """Return the points that are two standard deviations out."""
    angle = np.linspace(0, 2 * np.pi, 121)
    return 2 * np.cos(angle), 2 * (rho * np.cos(angle) + max(1 - rho**2, 0) ** 0.5 * np.sin(angle))
'''
_PAIRS = f"{snippets.quoted(model.pairs)}\n\n{_ELLIPSE}\n"
_CORRELATION = f"""\
print("correlation", rho)
r = np.corrcoef(f1, f2)[0, 1]
print("measured", r, "±", (1 - r**2) / np.sqrt({DRAWS}))"""
_MEAN_AND_SD = """\
spread, count = values.std(ddof=1), len(values)
print("measured mean", values.mean(), "±", spread / np.sqrt(count))
print("measured sd", spread, "±", spread / np.sqrt(2 * (count - 1)))"""
_CLOUD = {"*draws": "f1[:200], f2[:200]", "2 sd*": "*ellipse(rho)", "one of them": "f1[3], f2[3]"}
_JOINED = {"± 2 sd": "x, -2, 2", "draws": "x, shown[:12].T", "one of them": "x, shown[3]"}


def two(settings: Settings) -> Snippet:
    """Return Python that measures a correlation, and counts the draws in the ellipse."""
    code = f"""{_PAIRS}
rho = {settings[RHO]}
x, shown = [1, 2], pairs(rho, {DRAWS}, seed={settings[SEED]})
f1, f2 = shown.T
{_CORRELATION}

inside = 100.0 * (f1**2 + (f2 - rho * f1) ** 2 / (1 - rho**2) < 2**2)
print("per cent inside the ellipse", 100 * (1 - np.exp(-2)))
print("counted", inside.mean(), "±", inside.std(ddof=1) / np.sqrt({DRAWS}))
"""
    return Snippet(code, [_CLOUD, _JOINED])


def several(settings: Settings) -> Snippet:
    """Return Python that measures the correlation of two values among many."""
    i, j = scene.chosen_pair(settings)
    kept, cells = ("20::40", "20::40") if settings.view == "five" else (":", "::4")
    code = f"""{_ELLIPSE}
{_prior(settings)}
x, shown = X[{kept}], draws[:, {kept}]
i, j = {i}, {j}  # at x = {model.X[i]:g} and x = {model.X[j]:g}
f1, f2, rho = draws[:, i], draws[:, j], k[i, j]
{_CORRELATION}
"""
    matrix = {"covariance": f"X[{cells}], X[{cells}], k[{cells}, {cells}]", "": "X[i], X[j]"}
    return Snippet(code, [_JOINED, matrix, _CLOUD])


def observe_one(settings: Settings) -> Snippet:
    """Return Python that keeps the draws in a slice."""
    code = f"""{_PAIRS}
def bell(values, mean, sd):
    return np.exp(-(((values - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))


rho, observed = {settings[RHO]}, {settings[SEEN]}
mean, sd = rho * observed, np.sqrt(1 - rho**2)
print("mean", mean)
print("sd", sd)

f1, f2 = pairs(rho, {SLICED:_}, seed={settings[SEED]}).T
kept = np.abs(f1 - observed) < {SLICE}
values = f2[kept]
{_MEAN_AND_SD}

counts, edges = np.histogram(values, mean + sd * np.linspace(-4, 4, 21))
anywhere, near = np.linspace(-3.5, 3.5, 141), mean + sd * np.linspace(-5, 5, 101)
"""
    side = {
        "draws*": "(edges[1:] + edges[:-1]) / 2, counts / count / np.diff(edges)",
        "before*": "anywhere, bell(anywhere, 0, 1)",
        "after*": "near, bell(near, mean, sd)",
    }
    return Snippet(code, [_CLOUD | {"draws in*": "f1[kept][:60], values[:60]"}, side])


def observe_several(settings: Settings) -> Snippet:
    """Return Python that conditions on the observations, by formula and draw by draw."""
    seen, y = scene.observations(settings)
    at = scene.index(settings[READ_AT])
    code = f"""{_prior(settings)}

seen, y = {seen}, np.array({y.tolist()})
noise, at = {settings[NOISE]}, {at}  # x = {model.X[at]:g}
gain = np.linalg.solve(k[np.ix_(seen, seen)] + noise**2 * np.eye(len(seen)), k[seen])
mean, left = y @ gain, k - k[:, seen] @ gain
sd = np.sqrt(left.diagonal().clip(0))
print("mean", mean[at])
print("sd", sd[at])

errors = noise * np.random.default_rng([{settings[SEED]}, 2]).standard_normal((len(y), {DRAWS})).T
x, shown = X, pulled(draws, k, seen, y + errors, noise)
values = shown[:, at]
{_MEAN_AND_SD}
"""
    given = {"± 2 sd": snippets.band("x", "mean", "sd"), "mean": "x, mean", "data": "x[seen], y"}
    return Snippet(code, [_JOINED | given, {"covariance": "x[::4], x[::4], left[::4, ::4]"}])


def _prior(settings: Settings) -> str:
    return f"""
X = 0.5 + np.arange(200) / 40


{snippets.quoted(model.pairs, model.covariance, model.pulled, model.functions)}

k = covariance({settings[RULE]!r}, rho={settings[RHO]})
draws = functions(k, {DRAWS}, seed={settings[SEED]})"""
