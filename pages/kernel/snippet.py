"""The snippets of /kernel."""

from nngp_dashboard.page.settings import DEPTH, SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.kernel.lesson import KIND, NETWORKS, OTHER_SLICE, SCALES, SLICE


def snippet(settings: Settings) -> str:
    """Return Python that prints the numbers of the open view."""
    kernel = "ntk" if settings[KIND] == "ntk" else "kernel"
    lines = {
        "slices": f"""
net = {snippets.network(settings)}
matrix = net.{kernel}([{settings[SLICE]}, {settings[OTHER_SLICE]}])
print(matrix[0, 0], matrix[0, 1], matrix[1, 1], sep="\\n")""",
        "factors": f"""
net = {snippets.network(settings)}
print("kernel", net.kernel([2], [-2]).item())
print("magnitude", (net.kernel.diag([2, -2]) ** 0.5).prod())
print("correlation", net.correlation([2], [-2]).item())""",
        "scales": f"""
for sigma_b, sigma_w in {list(SCALES)}:
    net = Network({settings[DEPTH]}, {snippets.activation(settings)}, sigma_w, sigma_b)
    print(sigma_b, sigma_w, net.{kernel}.diag([1]).item())""",
        "finite": f"""from nngp_core.experiments import sample_covariance

net = {snippets.network(settings)}
x = [step / 3 for step in range(-9, 10)]  # x[12] is 1
outputs = net.sample_finite(x, {settings[WIDTH]}, {settings[NETWORKS]}, rng={settings[SEED]})
observed = sample_covariance(outputs)
print("predicted", net.kernel(x)[12, 12])
{snippets.measured("observed", "observed", "12, 12")}
print("largest difference", abs(observed.z_score(net.kernel(x))).max())""",
    }
    return f"{snippets.imports(settings, 'Network')}\n{lines[settings.view]}"
