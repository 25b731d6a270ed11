"""The snippets of /double-descent."""

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.double_descent import curves
from pages.double_descent.figures import Sweep
from pages.double_descent.lesson import FIXED_WIDTH, NOISE

_ERRORS = """\
print("predicted", predicted().test_error.item())
print("measured", here.test_error.item(), "±", here.standard_error.test_error.item())
print("NNGP", predicted(widths=[np.inf]).test_error.item())"""
_WEIGHTS = '''
def size(real):
    """Return the size of the weights, and its standard error."""
    root = np.sqrt(real.squared_weights.ravel())
    return root, real.standard_error.squared_weights.ravel() / (2 * root + 1e-300)


print("predicted", np.sqrt(predicted().squared_weights.item()))
print("measured", size(here)[0].item(), "±", size(here)[1].item())
print("smallest eigenvalue", here.smallest_eigenvalue.item())
smallest = real.smallest_eigenvalue.ravel()'''


def snippet(settings: Settings, sweep: Sweep) -> Snippet:
    """Return Python that predicts and measures the errors, along the sweep and at its mark."""
    task, view, along = sweep.chosen, settings.view, "widths" if sweep.by_width else "sizes"
    net, sizes = task.network, f"sizes={list(task.sizes)}, widths={list(task.widths)}"
    code = f"""
net = Network(1, {snippets.activation(settings)}, sigma_w={net.sigma_w}, sigma_b={net.sigma_b})
task = dict(
    network=net,
    dimensions={task.dimensions},
    amplitudes={list(task.amplitudes)},  # of the polynomials of degree 0, 1, … in the first input
    {sizes},
    ridge={task.ridge},
    noise_variance={settings[NOISE]}**2,
)


def predicted(**changes):
    return random_feature_curve(**task | changes)


def measured(**changes):
    return sampled_random_feature_curve(**task | changes, trials={curves.TRIALS[-1]}, \
rng={settings[SEED]})


# The {along} of the line, and of the markers. Both crowd about the peak.
{snippets.listed("drawn", getattr(sweep.drawn, along))}
{snippets.listed("marked", getattr(sweep.marked, along))}
theory, real, here = predicted({along}=drawn), measured({along}=marked), measured()

{_WEIGHTS if view == "why" else _ERRORS}
"""
    if view == "why":
        eigenvalues = {
            "ridge*": f'[1, {curves.WIDEST}], [task["ridge"]] * 2',
            "real networks": "np.array(marked)[smallest > 0], smallest[smallest > 0]",
        }
        weights = {
            "predicted": "drawn, np.sqrt(theory.squared_weights.ravel())",
            "real networks": "marked, *size(real)",
        }
        return Snippet(code, [eigenvalues, weights])
    limit = "predicted(widths=[np.inf]" + (")" if sweep.by_width else ", sizes=drawn)")
    tests = _both("test_error") | {"NNGP*": f"drawn, np.resize({limit}.test_error, len(drawn))"}
    if sweep.by_width:
        return Snippet(code, [tests, _both("training_error")])
    code += f"""
sizes = np.linspace(10, {curves.MOST_EXAMPLES}, 25).round().astype(int)
widths = sizes[sizes <= {FIXED_WIDTH.stops[-1]}] - {task.biases}
"""
    errors: Plot = {"*": "sizes, widths, predicted(widths=widths, sizes=sizes).test_error"}
    return Snippet(code, [tests, errors])


def _both(error: str) -> dict[str, str]:
    return {
        "predicted": f"drawn, theory.{error}.ravel().clip(1e-30)",
        "real networks": f"marked, real.{error}.ravel().clip(1e-30), "
        f"real.standard_error.{error}.ravel()",
    }
