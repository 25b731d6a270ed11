"""The snippets of /finite-width."""

from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes import snippets
from pages.finite_width.lesson import UPDATES, WIDTH
from pages.finite_width.sampling import Problem


def posterior(settings: Settings, problem: Problem) -> str:
    """Return Python that prints both evidences, and the distance between the posteriors."""
    return f"""
import numpy as np
{snippets.imports(settings, "GaussianProcess", "Network")}
from nngp_core.bayes import finite_posterior

{_given(settings, problem)}
process = GaussianProcess(net.kernel, noise**2, signal**2).condition(x, y)
print("log evidence at infinite width", process.log_evidence)

{_sampling(settings, problem, "x, y")}
print("at this width", real.log_evidence, "±", real.log_evidence_error)
gaps = np.array([at.mean - process.mean(grid), at.mean_error])
distance, error = np.sqrt(np.mean(gaps**2 / process.variance(grid), axis=1))
print("distance", distance, "±", error)
"""


def tagi(settings: Settings, problem: Problem) -> str:
    """Return Python that prints how far TAGI's mean and band are from the true ones."""
    return f"""
import numpy as np
{snippets.imports(settings, "Network")}
from nngp_core.bayes import finite_posterior
from nngp_core.tagi import GaussianNetwork

{_given(settings, problem)}
order = np.random.default_rng({problem.seed}).permutation(len(x))[:{settings[UPDATES]}]
seen = np.sort(order)
{_sampling(settings, problem, "x[seen], y[seen]")}

for moments in ["exact", "linearised"]:
    belief = GaussianNetwork.from_prior(net, width=width, rng={problem.seed}, moments=moments)
    for i in np.resize(order, {settings[UPDATES]}):
        belief = belief.update(x[[i]], y[[i]] / signal, (noise / signal) ** 2)
    guess = belief.predict(grid)
    mean, variance = signal * guess.mean[:, 0], signal**2 * guess.variance[:, 0]
    print(moments, "distance", np.sqrt(np.mean((mean - at.mean) ** 2 / at.variance)))
    print(moments, "median ratio of the bands", np.median(np.sqrt(variance / at.variance)))
"""


def _sampling(settings: Settings, problem: Problem, data: str) -> str:
    return f"""width = {settings[WIDTH]}
real = finite_posterior(
    net, {data}, noise**2, width, rng={problem.seed},
    signal_variance=signal**2, runs={problem.runs}, loose=True,
)
at = real.predict(grid)"""


def _given(settings: Settings, problem: Problem) -> str:
    x = problem.process.x
    grid = problem.data.x.source(f"np.linspace({x[0]}, {x[-1]}, {len(x)})")
    scaled = f"{problem.data.x.source('x')}, {problem.data.y.source('y')}"
    return "\n".join(
        [
            snippets.columns(problem.points),
            *([] if scaled == "x, y" else [f"x, y = {scaled}"]),
            f"grid = {grid}",
            f"net = {snippets.network(settings)}",
            f"noise, signal = {problem.noise}, {problem.signal}",
        ]
    )
