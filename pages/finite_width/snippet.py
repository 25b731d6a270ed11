"""The snippets of /finite-width."""

from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes import regression, snippets
from pages.finite_width.lesson import UPDATES, WIDTH
from pages.finite_width.sampling import Problem, in_sds


def posterior(settings: Settings, problem: Problem) -> Snippet:
    """Return Python that sets the real network's posterior beside the process."""
    x, y = problem.data.x, problem.data.y
    code = f'''{_process(settings, problem)}
real = sampled(width)
print("at this width", real.posterior.log_evidence, "±", real.posterior.log_evidence_error)
print("distance", in_sds(real.mean - mean, sd), "±", in_sds(real.error, sd))


def kinks(networks):
    """Return where the first layer's units bend, in so many networks."""
    weights, biases = real.posterior.sample_parameters(networks, {problem.seed})[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        return {x.source_back("(-biases / weights[:, 0])")}


draws = {y.source_back(f"real.posterior.sample(at, 5, {problem.seed})")}
own, many = kinks(5)[0], kinks(min(4096 // width, 512))
own = own[(grid[0] <= own) & (own <= grid[-1])]
edges = np.linspace(grid[0], grid[-1], 25)
counts, centres = np.histogram(many[np.isfinite(many)], edges)[0], (edges[1:] + edges[:-1]) / 2
# Before the data, a kink is a ratio of Gaussians, and has a Cauchy distribution.
shares = np.diff(np.arctan2(net.sigma_w * {x.source("edges")}, net.sigma_b)) / np.pi
'''
    bands = _belief("infinite width", "") | _belief("width *", "real.") | {"data": "x, y"}
    draws = {
        "data": "x, y",
        "networks": "grid, draws[1:].T",
        "one network": "grid, draws[0]",
        "the * of one": "own, np.interp(own, grid, draws[0])",
    }
    density = {"prior": "centres, 100 * shares", "posterior": "centres, 100 * counts / many.size"}
    return Snippet(code, [bands, draws, density])


def widths(settings: Settings, problem: Problem, sampled: list[int]) -> Snippet:
    """Return Python that follows the distance and the evidence through the `sampled` widths."""
    code = f"""{_process(settings, problem)}
rows = []
for each in {sampled or [settings[WIDTH]]}:
    real = sampled(each)
    distance = in_sds(real.mean - mean, sd), in_sds(real.error, sd)
    rows.append((each, *distance, real.posterior.log_evidence, real.posterior.log_evidence_error))
    print("width {{}}: distance {{}} ± {{}} and log evidence {{}} ± {{}}".format(*rows[-1]))
rows = np.array(rows)

# One unit can be thousands of nats behind, which would flatten all the rest.
floor = process.log_evidence - max(1.5 * (rows[:, 3].max() - process.log_evidence), 6)
shown, lost = rows[rows[:, 3] >= floor].T, rows[rows[:, 3] < floor, 0]
"""
    distance = {"one sd": "[0.8, 640], [1, 1]", "real network": "*rows.T[:3]"}
    evidence = {
        "infinite width": "[0.8, 640], [process.log_evidence] * 2",
        "real network": "*shown[[0, 3, 4]]",
        "lower still": "lost, [floor] * len(lost)",
    }
    return Snippet(code, [distance, evidence])


def tagi(settings: Settings, problem: Problem) -> Snippet:
    """Return Python that finds how far TAGI's mean and band are from the true ones."""
    x, y = problem.data.x, problem.data.y
    code = f"""{_given(settings, problem, "[seen]")}
order = np.random.default_rng({problem.seed}).permutation(len(x))[:{settings[UPDATES]}]
seen = np.sort(order)
real, guesses = sampled(width), {{}}
least = 1e-6 * max(real.sd.max(), 1e-6)  # Two bands of no width are equally wide.
for way in ["exact", "linearised"]:
    belief = GaussianNetwork.from_prior(net, width=width, rng={problem.seed}, moments=way)
    for i in np.resize(order, {settings[UPDATES]}):
        belief = belief.update({x.source("x[[i]]")}, {y.source("y[[i]]")} / signal, \
(noise / signal) ** 2)
    guess = belief.predict(at)
    mean = {y.source_back("signal * guess.mean[:, 0]")}
    sd = {y.source_of_sd("signal * np.sqrt(guess.variance[:, 0])")}
    guesses[way] = SimpleNamespace(mean=mean, sd=sd, ratio=sd.clip(least) / real.sd.clip(least))
    print(way, "distance", in_sds(mean - real.mean, real.sd))
    print(way, "median ratio of the bands", np.median(guesses[way].ratio))
exact, linearised = guesses.values()
"""
    ways = ("exact", "linearised")
    common = _belief("true", "real.") | {"data": "x, y", "* seen": "x[seen], y[seen]"}
    ratios = {way: f"grid, {way}.ratio" for way in ways} | {"true": "grid[[0, -1]], [1, 1]"}
    return Snippet(code, [*(_belief("TAGI", f"{way}.") | common for way in ways), ratios])


def _belief(name: str, owner: str) -> dict[str, str]:
    band = snippets.band("grid", f"{owner}mean", f"{owner}sd")
    return {f"{name} ± 2 sd": band, name: f"grid, {owner}mean"}


def _process(settings: Settings, problem: Problem) -> str:
    y = problem.data.y
    return f"""{_given(settings, problem)}
prior = GaussianProcess(net.kernel, noise**2, signal**2)
{regression.conditioning("process", "prior", problem.data, problem.process)}
mean, sd = {y.source_back("process.mean(at)")}, {y.source_of_sd("np.sqrt(process.variance(at))")}
print("log evidence at infinite width", process.log_evidence)
"""


def _given(settings: Settings, problem: Problem, rows: str = "") -> str:
    grid, x, y = problem.process.x, problem.data.x, problem.data.y
    return f'''
{snippets.columns(problem.points)}
grid = np.linspace({grid[0]}, {grid[-1]}, {len(grid)})
at = {x.source("grid")}  # as the model sees it
net = {snippets.network(settings)}
noise, signal, width = {problem.noise}, {problem.signal}, {settings[WIDTH]}


{snippets.quoted(in_sds)}

def sampled(width):
    """Return the exact posterior of a network of this width, and its moments on the grid."""
    posterior = finite_posterior(
        net, {x.source(f"x{rows}")}, {y.source(f"y{rows}")}, noise**2, width, rng={problem.seed},
        signal_variance=signal**2, runs={problem.runs}, loose=True,
    )
    found = posterior.predict(at)
    return SimpleNamespace(
        posterior=posterior,
        mean={y.source_back("found.mean")},
        sd={y.source_of_sd("np.sqrt(found.variance)")},
        error={y.source_of_sd("found.mean_error")},
    )

'''
