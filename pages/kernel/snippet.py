"""The snippets of /kernel."""

from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import DEPTH, SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.kernel.lesson import KIND, NETWORKS, OTHER_SLICE, SCALES, SLICE


def snippet(settings: Settings) -> Snippet:
    """Return the snippet of the open view."""
    views = {"slices": _slices, "factors": _factors, "scales": _scales, "finite": _finite}
    return views[settings.view](settings)


def _slices(settings: Settings) -> Snippet:
    code = f"""
kernel = {snippets.network(settings)}.{_kernel(settings)}
at = [{settings[SLICE]}, {settings[OTHER_SLICE]}]
matrix = kernel(at)
print(matrix[0, 0], matrix[0, 1], matrix[1, 1], sep="\\n")

coarse, x = np.linspace(-3, 3, 61), np.linspace(-3, 3, 121)
slices = kernel(x, at).T
"""
    return Snippet(
        code, [{"*": "coarse, coarse, kernel(coarse)"}, {"*": ("x, slices[0]", "x, slices[1]")}]
    )


def _factors(settings: Settings) -> Snippet:
    code = f"""
net = {snippets.network(settings)}
x = np.linspace(-2, 2, 51)
kernel, correlation = net.kernel(x), net.correlation(x)
magnitude = np.sqrt(np.outer(kernel.diagonal(), kernel.diagonal()))
print("k(2, −2)", kernel[0, -1])
print("magnitude", magnitude[0, -1])
print("correlation", correlation[0, -1])
"""
    return Snippet(code, [{"*": f"x, x, {z}"} for z in ("kernel", "magnitude", "correlation")])


def _scales(settings: Settings) -> Snippet:
    code = f"""
x, matrices = np.linspace(-3, 3, 31), []
for sigma_b, sigma_w in {list(SCALES)}:
    net = Network({settings[DEPTH]}, {snippets.activation(settings)}, sigma_w, sigma_b)
    matrices.append(net.{_kernel(settings)}(x))
    print(sigma_b, sigma_w, net.{_kernel(settings)}.diag([1]).item())
"""
    return Snippet(code, [{"*": f"x, x, matrices[{index}]"} for index in range(len(SCALES))])


def _finite(settings: Settings) -> Snippet:
    code = f"""
net = {snippets.network(settings)}
x = np.arange(-9, 10) / 3  # x[12] is 1
outputs = net.sample_finite(x, {settings[WIDTH]}, {settings[NETWORKS]}, rng={settings[SEED]})
exact, observed = net.kernel(x), sample_covariance(outputs)
difference = observed.z_score(exact)
print("predicted", exact[12, 12])
{snippets.measured("observed", "observed", "12, 12")}
print("largest difference", abs(difference).max())
"""
    return Snippet(code, [{"*": f"x, x, {z}"} for z in ("exact", "observed.value", "difference")])


def _kernel(settings: Settings) -> str:
    return "ntk" if settings[KIND] == "ntk" else "kernel"
