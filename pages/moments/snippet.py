"""The snippets of /moments."""

from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.moments.layers import WIDTH
from pages.moments.lesson import MU, RHO, SAMPLES, SIGMA, SMOOTH, UNCERTAINTY

_TANGENT = "exact, linearised = phi.moments(mu, sigma), phi.linearised_moments(mu, sigma)"
_SAMPLED = f"""{_TANGENT}
sampled = phi.sampled_moments(mu, sigma, samples={{samples}}, rng={{seed}})
for name in {{fields}}:
    print(name, getattr(exact, name))
    print("linearised", getattr(linearised, name))
    print("Monte Carlo", getattr(sampled, name), "±", getattr(sampled.standard_error, name))"""

_WORK = {
    "mixture": f"""{_TANGENT}
for way, moments in [("exact", exact), ("linearised", linearised)]:
    print(way, "mean", moments.mean)
    print(way, "variance", moments.variance)""",
    "mu": _SAMPLED,
    "sigma": _SAMPLED,
    "gain": f"""{_SAMPLED}

rho = {{rho}}
sampled = sampled_covariance_with(phi, mu, sigma, rho, samples={{samples}}, rng={{seed}})
print("cov(A, H)", exact.covariance_with(rho * sigma))
print("linearised", linearised.covariance_with(rho * sigma))
{snippets.measured("Monte Carlo", "sampled")}""",
    "map": f"""{_TANGENT}
print("error in the mean", linearised.mean - exact.mean)
print("in the standard deviation", linearised.variance**0.5 - exact.variance**0.5)
print("in the gain", linearised.gain - exact.gain)""",
    "samples": """n, exact = {samples}, phi.moments(mu, sigma)
draws = np.random.default_rng({seed}).standard_normal((40, 10_000))[:, :n]
estimates = phi(mu + sigma * draws).mean(axis=1)
error = sample_rms(estimates - exact.mean)
print("exact mean", exact.mean)
print("predicted error", np.sqrt(exact.variance / n))
print("observed", error.value, "±", error.standard_error)""",
}


def snippet(settings: Settings) -> str:
    """Return the snippet of the open view."""
    gaussian = f"mu, sigma = {settings[MU]}, {settings[SIGMA]}"
    if settings.view == "layers":
        return f"""
import numpy as np
{snippets.imports(settings, "Network")}
from nngp_core.tagi import GaussianNetwork

net = {snippets.network(settings)}
{gaussian}
x = np.full((1, {WIDTH}), mu)
for moments in ["exact", "linearised"]:
    belief = GaussianNetwork.from_prior(
        net, {WIDTH}, {WIDTH}, {WIDTH}, rng={settings[SEED]}, \
mean_share={1 - settings[UNCERTAINTY] / 100:.2f}, moments=moments
    )
    print(moments, belief.predict_layers(x, sigma**2)[-1].variance.mean())
draws = belief.sample_layers(x, sigma**2, count={settings[SAMPLES]}, rng={settings[SEED] + 1})
squares = np.mean((draws[-1] - draws[-1].mean(axis=0)) ** 2, axis=(1, 2))
n = len(squares)
print("Monte Carlo", squares.sum() / (n - 1), "±", squares.std(ddof=1) / np.sqrt(n))
"""
    if settings.view == "smooth":
        return f"""
from nngp_core import activation

{gaussian}
for name in ["{settings[SMOOTH]}", "hard_{settings[SMOOTH]}"]:
    moments = activation(name).moments(mu, sigma)
    print(name, "at mu", activation(name)(mu))
    print(name, "mean", moments.mean)
    print(name, "variance", moments.variance)
"""
    imports = [snippets.imports(settings, "activation")]
    if settings.view == "gain":
        imports.append("from nngp_core.experiments import sampled_covariance_with")
    elif settings.view == "samples":
        imports = ["import numpy as np", *imports, "from nngp_core.experiments import sample_rms"]
    work = _WORK[settings.view].format(
        samples=settings[SAMPLES],
        seed=settings[SEED],
        rho=settings[RHO],
        fields=["gain"] if settings.view == "gain" else ["mean", "variance", "covariance"],
    )
    return "\n".join(
        [*imports, "", f"phi = activation({snippets.activation(settings)})", gaussian, work]
    )
