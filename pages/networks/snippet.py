"""The snippets of /networks."""

from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets


def snippet(settings: Settings, at: int) -> str:
    """Return Python that draws the same networks and prints their numbers at the input x[at]."""
    draw = f"x, width={settings[WIDTH]}"
    if settings.view == "one":
        tools = "hidden_unit, sample_mean, sample_units"
        squares = snippets.measured("mean of h²", "squares")
        work = f"""
units = sample_units(net, {draw}, rng={settings[SEED]})
print("output", units.output[at])
h = net.activation(units.preactivations[-1, :, at])
"""
        work += (
            f"squares = sample_mean(h**2)\n{squares}"
            if settings[WIDTH] > 1
            else 'print("h²", h[0] ** 2)'
        )
        work += """
limit = hidden_unit(net, [x[at]])
print("at infinite width", limit.covariance[0, 0] + limit.mean[0] ** 2)"""
    else:
        tools = "sample_covariance, sample_mean"
        work = f"""
outputs = net.sample_finite({draw}, networks=20, rng={settings[SEED]})
mean, covariance = sample_mean(outputs), sample_covariance(outputs)
print("predicted variance", net.kernel.diag(x)[at])
{snippets.measured("observed variance", "covariance", "at, at")}
{snippets.measured("mean", "mean", "at")}"""
    return f"""
import numpy as np
{snippets.imports(settings, "Network")}
from nngp_core.experiments import {tools}

net = {snippets.network(settings)}
x, at = np.arange(-60, 61) / 20, {at}{work}
"""
