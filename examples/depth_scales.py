"""The depth scales of Schoenholz et al. (2017): `python examples/depth_scales.py`.

In a deep tanh network the variance comes to its limit as exp(−l / ξ_q), and the correlation of two
inputs as exp(−l / ξ_c). ξ_c diverges at the edge of chaos, so only there does a very deep network
still tell its inputs apart. Lines are the theory at the fixed point; dots are the rates read off
the layers themselves. The figure goes to depth_scales.html.
"""

import numpy as np
from plotly.subplots import make_subplots

from nngp_core import Network, stability

INPUTS = [[1.0, 0.5], [0.5, 1.0]]
COLOURS = {0.01: "#0072b2", 0.05: "#009e73", 0.3: "#d55e00"}  # By σ_β².


def decay_length(distance):
    """Return the layers in which `distance` falls e times, from the last ones above rounding."""
    last = np.flatnonzero(distance > 1e-8)[-1]
    return 1 / np.log(distance[last - 1] / distance[last])


def depth_scales(weight_variance, bias_variance, depth):
    """Return ξ_q and ξ_c by the theory, and as measured over `depth` layers."""
    net = Network(depth, "tanh", weight_variance**0.5, bias_variance**0.5)
    limit, layers = stability.fixed_point(net), stability.propagate(net, INPUTS)
    variance = np.abs(layers.variance[:, 0] - limit.variance)
    correlation = np.abs(layers.gap[:, 0, 1] - (1 - limit.correlation))
    theory = limit.variance_depth, limit.correlation_depth
    return theory, (decay_length(variance), decay_length(correlation))


def main(points=60, depth=600, path="depth_scales.html"):
    weights = np.linspace(0.5, 4, points)
    figure = make_subplots(1, 2, subplot_titles=["ξ_q, of the variance", "ξ_c, of the correlation"])
    ratios = []
    for bias, colour in COLOURS.items():
        theory, measured = np.transpose([depth_scales(w, bias, depth) for w in weights], (1, 2, 0))
        ratios.append(measured / theory)
        for k in (0, 1):
            style = {"x": weights, "name": f"σ_β² = {bias}", "row": 1, "col": k + 1}
            figure.add_scatter(
                y=theory[k], mode="lines", line_color=colour, showlegend=k == 0, **style
            )
            figure.add_scatter(
                y=measured[k], mode="markers", marker_color=colour, showlegend=False, **style
            )
        edge = stability.critical_sigma_w("tanh", bias**0.5) ** 2
        figure.add_vline(
            edge, line={"color": colour, "dash": "dot", "width": 1}, opacity=1, row=1, col=2
        )
        print(f"sigma_b^2 = {bias}: the edge of chaos is at sigma_w^2 = {edge:.4f}")
    figure.update_xaxes(title="σ_ω²").update_yaxes(title="layers")
    figure.update_layout(template="simple_white", yaxis2_type="log")
    figure.write_html(path)
    return np.array(ratios)


if __name__ == "__main__":
    main()
