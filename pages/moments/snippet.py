"""The snippets of /moments."""

from nngp_dashboard.figures.matplotlib_code import BY_HAND, Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.moments import mixture
from pages.moments.layers import WIDTH
from pages.moments.lesson import MU, RHO, SAMPLES, SIGMA, SMOOTH, UNCERTAINTY
from pages.moments.shortcuts import RUNS

_TANGENT = "exact, linearised = phi.moments(mu, sigma), phi.linearised_moments(mu, sigma)"
_SHADED = """\
for index, piece in enumerate(pieces):
    shade = THEORY if np.ptp(piece.a) else DATA
    ax.fill_between(piece.z, bell(piece.z), color=shade, alpha=0.2 + 0.15 * (index % 2))"""
_STACKED = """\
a, density, masses = (edges[1:] + edges[:-1]) / 2, np.zeros(len(edges) - 1), {}
for index, piece in enumerate(pieces):
    if np.ptp(piece.a):
        more = density + piece.spread
        ax.fill_betweenx(a, density, more, color=THEORY, alpha=0.2 + 0.15 * (index % 2))
        density = more
    else:
        masses[piece.a[0]] = masses.get(piece.a[0], 0) + piece.weight
ax.plot(np.pad(density, 1), np.pad(a, 1, "edge"), color=THEORY)
for level, weight in masses.items():
    ax.plot([0, weight], [level, level], color=DATA, lw=3, marker="o", markevery=[1], ms=10)"""


def snippet(settings: Settings) -> Snippet:
    """Return the snippet of the open view."""
    views = {"mixture": _mixture, "mu": _against, "sigma": _against, "gain": _gain}
    views |= {"map": _map, "samples": _samples, "smooth": _smooth, "layers": _layers}
    return views[settings.view](settings)


def _given(settings: Settings) -> str:
    return f"phi = activation({snippets.activation(settings)})\n{_gaussian(settings)}"


def _gaussian(settings: Settings) -> str:
    return f"mu, sigma = {settings[MU]}, {settings[SIGMA]}"


def _mixture(settings: Settings) -> Snippet:
    phi = settings.activation
    edited = settings[KNOTS]
    handles = edited if edited and settings[ACTIVATION] == "own" else ()
    (left, right), (low, high) = mixture.spans(phi, handles)
    knots = [*map(float, mixture.knots_of(phi))]
    code = f"""{_given(settings)}
{_TANGENT}
for way, moments in [("exact", exact), ("linearised", linearised)]:
    print(way, "mean", moments.mean)
    print(way, "variance", moments.variance)


def bell(z):
    return np.exp(-(((z - mu) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))


# The activation is cut at its knots, and each piece followed by itself.
knots, bulk = {knots}, mu + sigma * np.linspace(-5, 5, 2001)
grid = np.union1d(bulk[::20], [*np.linspace({left}, {right}, 81), *knots])
reached = phi(np.append(bulk, np.clip(knots, *bulk[[0, -1]]))).clip({low:.6g}, {high:.6g})
edges = np.linspace(reached.min(), max(reached.max(), reached.min() + 1e-3), 161)
pieces = []
for low, high in pairwise([-np.inf, *knots, np.inf]):
    z = grid[(low <= grid) & (grid <= high)]
    a = phi(z.clip(np.nextafter(low, high), np.nextafter(high, low)))  # its own side of a jump
    weight = ndtr((high - mu) / sigma) - ndtr((low - mu) / sigma)
    spread = output_histogram(phi, mu, sigma, edges, (low, high)) / np.diff(edges)
    pieces.append(SimpleNamespace(z=z, a=a, weight=weight, spread=spread))
near = mu + np.array([-1.5, 1.5])
"""
    graph: Plot = {
        "linearised*": "near, phi(mu) + phi.slope(mu) * (near - mu)",
        "activation": tuple(f"pieces[{i}].z, pieces[{i}].a" for i in range(len(knots) + 1)),
        "your points": f"*np.transpose({list(handles)})",
    }
    before = {"input": "grid, bell(grid)", BY_HAND: _SHADED}
    return Snippet(code, [before, graph, {BY_HAND: _STACKED}])


def _three_ways(settings: Settings, fields: list[str]) -> tuple[str, list[Plot]]:
    low, high = (0, 3) if settings.view == "sigma" else mixture.input_span(settings.activation)
    moved = "mu, {}" if settings.view == "sigma" else "{}, sigma"
    code = f"""{_given(settings)}
samples = {settings[SAMPLES]}
{_TANGENT}
sampled = phi.sampled_moments(mu, sigma, samples, rng={settings[SEED]})
for name in {fields}:
    print(name, getattr(exact, name))
    print("linearised", getattr(linearised, name))
    print("Monte Carlo", getattr(sampled, name), "±", getattr(sampled.standard_error, name))

fine, coarse = np.linspace({low}, {high}, 160), np.linspace({low}, {high}, 33)[1::2]
curves, tangents = phi.moments({moved.format("fine")}), \
phi.linearised_moments({moved.format("fine")})
rng = np.random.default_rng({settings[SEED]})
markers = [phi.sampled_moments({moved.format("at")}, samples, rng) for at in coarse]
"""
    return code, [
        {
            "linearised": f"fine, tangents.{field}",
            "exact": f"fine, curves.{field}",
            "sampled": f"coarse, [m.{field} for m in markers], "
            f"[m.standard_error.{field} for m in markers]",
        }
        for field in fields
    ]


def _against(settings: Settings) -> Snippet:
    return Snippet(*_three_ways(settings, ["mean", "variance", "covariance"]))


def _gain(settings: Settings) -> Snippet:
    code, plots = _three_ways(settings, ["gain"])
    code += f"""
rho, rhos, rng = {settings[RHO]}, np.linspace(-1, 1, 11), np.random.default_rng({settings[SEED]})
chosen, *others = (sampled_covariance_with(phi, mu, sigma, r, samples, rng) for r in [rho, *rhos])
print("cov(A, H)", exact.covariance_with(rho * sigma))
print("linearised", linearised.covariance_with(rho * sigma))
{snippets.measured("Monte Carlo", "chosen")}
"""
    covariance = {
        way: f"rhos, {way}.covariance_with(rhos * sigma)" for way in ("exact", "linearised")
    } | {"sampled": "rhos, [m.value for m in others], [m.standard_error for m in others]"}
    return Snippet(code, [*plots, covariance])


def _map(settings: Settings) -> Snippet:
    low, high = mixture.input_span(settings.activation)
    code = f"""{_given(settings)}


def errors(mu, sigma):
    {_TANGENT}
    sd = linearised.variance**0.5 - exact.variance**0.5
    return linearised.mean - exact.mean, sd, linearised.gain - exact.gain


for name, error in zip(["mean", "standard deviation", "gain"], errors(mu, sigma)):
    print("error in the", name, error)
means, sds = np.linspace({low}, {high}, 129)[1::2], np.linspace(0, 3, 61)[1::2]
maps = errors(means, sds[:, None])
"""
    return Snippet(code, [{"chosen": "mu, sigma", "*": f"means, sds, maps[{i}]"} for i in range(3)])


def _samples(settings: Settings) -> Snippet:
    code = f"""{_given(settings)}
n, exact = {settings[SAMPLES]}, phi.moments(mu, sigma)
every = np.unique(np.geomspace(10, 10_000, 91).round()).astype(int)
sizes, law = np.append(every[every < n], n), np.sqrt(exact.variance / every)
draws = np.random.default_rng({settings[SEED]}).standard_normal(({RUNS}, 10_000))
estimates = np.cumsum(phi(mu + sigma * draws[:, :n]), axis=1)[:, sizes - 1] / sizes
error = sample_rms(estimates - exact.mean)
print("exact mean", exact.mean)
print("predicted error", np.sqrt(exact.variance / n))
{snippets.measured("observed", "error", "-1")}
marked = [*range(0, len(sizes) - 4, 9), -1]
"""
    estimates = {
        "± 2*": snippets.band("every", "exact.mean", "law"),
        "* runs": "sizes, estimates.T",
        "exact": "every[[0, -1]], [exact.mean] * 2",
    }
    errors = {
        "over the*": "sizes[marked], error.value[marked], error.standard_error[marked]",
        "*": "every, law",
    }
    return Snippet(code, [estimates, errors])


def _smooth(settings: Settings) -> Snippet:
    code = f"""{_gaussian(settings)}
smooth, hard = activation("{settings[SMOOTH]}"), activation("hard_{settings[SMOOTH]}")
for phi in (smooth, hard):
    moments = phi.moments(mu, sigma)
    print(phi.name, "at mu", phi(mu))
    print(phi.name, "mean", moments.mean)
    print(phi.name, "variance", moments.variance)
z = np.linspace(-4, 4, 121)
"""
    quantities = "(z)", ".moments(z, sigma).mean", ".moments(z, sigma).variance"
    return Snippet(code, [{"*": (f"z, smooth{of}", f"z, hard{of}")} for of in quantities])


def _layers(settings: Settings) -> Snippet:
    code = f"""
net = {snippets.network(settings)}
{_gaussian(settings)}
x, n, ways = np.full((1, {WIDTH}), mu), {settings[SAMPLES]}, {{}}
for way in ["exact", "linearised"]:
    belief = GaussianNetwork.from_prior(
        net, {WIDTH}, {WIDTH}, {WIDTH}, rng={settings[SEED]}, \
mean_share={1 - settings[UNCERTAINTY] / 100:.2f}, moments=way
    )
    ways[way] = belief.predict_layers(x, sigma**2)
    print(way, ways[way][-1].variance.mean())

draws = belief.sample_layers(x, sigma**2, count=n, rng={settings[SEED] + 1})
squares = np.array([np.mean((z - z.mean(axis=0)) ** 2, axis=(1, 2)) for z in draws])
variance, error = squares.sum(axis=1) / (n - 1), squares.std(axis=1, ddof=1) / np.sqrt(n)
print("Monte Carlo", variance[-1], "±", error[-1])

# The first unit. One that is nearly certain is drawn as a spike of a visible width.
first, last = np.array([z[:, 0, 0] for z in draws]), ways["exact"][-1]
centre, layers = last.mean[0, 0], range(len(draws))
reach = 4 * max(last.variance[0, 0] ** 0.5, 1e-6 * max(abs(centre), 1))
counts, edges = np.histogram(first[-1], 30, (centre - reach, centre + reach))


def bell(layer):
    u, sd = np.linspace(-4, 4, 81), max(layer.variance[0, 0] ** 0.5, reach / 100)
    return layer.mean[0, 0] + sd * u, np.exp(-u * u / 2) / (sd * np.sqrt(2 * np.pi))
"""

    def plot(predicted: str, sampled: str) -> Plot:
        ways = {way: predicted.format(f'ways["{way}"]') for way in ("exact", "linearised")}
        return ways | {"sampled": sampled}

    means = "layers, first.mean(axis=1), first.std(axis=1, ddof=1) / np.sqrt(n)"
    return Snippet(
        code,
        [
            plot("[z.mean[0, 0] for z in {}]", means),
            plot("[z.variance.mean() for z in {}]", "layers, variance, error"),
            plot("*bell({}[-1])", "(edges[1:] + edges[:-1]) / 2, counts / np.diff(edges) / n"),
        ],
    )
