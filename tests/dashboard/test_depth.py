"""What /depth says beside its figures is true, and the figures keep their places."""

import pytest

from nngp_core import Network
from nngp_dashboard.live import address
from pages.depth import PAGE, layers, phases


def test_an_answer_that_is_accepted_as_critical_is_not_called_chaotic():
    assert phases.readings(Network(30, "tanh", 1.4, 0.3))[0].value == "nearly critical"
    assert phases.readings(Network(30, "tanh", 1.5, 0.3))[0].value == "chaotic"


@pytest.mark.parametrize(("sigma_w", "word"), [(1, "vanishes"), (1.4, "survives"), (3, "explodes")])
def test_the_gradient_does_what_its_title_says_within_four_standard_errors(sigma_w, word):
    (figure,), (predicted, observed) = layers.gradients(Network(30, "tanh", sigma_w, 0.3), 512, 0)
    assert word in figure["layout"]["title"]["text"]
    assert abs(observed.value - predicted.value) < 4 * observed.error


@pytest.mark.parametrize("view", ["layers", "gradients", "flattening"])
def test_no_scene_resizes_the_diagram_under_its_colour_bar(view):
    def shapes(scene):
        return [[f["layout"]["meta"][key] for key in ("square", "grow")] for f in scene.figures]

    first, *later = PAGE.scenes(address.read(PAGE, {"view": view}).settings)
    assert [shapes(scene) for scene in later] == [shapes(first)]
