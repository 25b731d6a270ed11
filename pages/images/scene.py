"""The four views of /images. One that takes several trials yields a picture after each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nngp_core import ConvNetwork, Network, scores
from nngp_dashboard.figures.primitives import (
    Axis,
    Trace,
    axis,
    band,
    figure,
    line,
    points,
    unlisted,
)
from nngp_dashboard.figures.theme import APPROXIMATION, EXPERIMENT, GUIDE, THEORY, Role
from nngp_dashboard.images import inputs
from nngp_dashboard.images.sets import ImageSet
from nngp_dashboard.page.scene import Picture, Reading
from pages.images import trials
from pages.images.answers import Answers
from pages.images.figures import counts_axis, gallery, measured

#: Deeper networks would take too long to train while someone waits.
DEEPEST_TRAINED = 2
WIDTHS = (4, 8, 16, 32, 64, 128, 256)
SIZES = (10, 30, 100, 300, 1000)
_DEPTHS = (1, 2, 5, 10, 20)
_GALLERY_SIDE = 4
# The first look is at a network no wider than this, which has been trained briefly.
_FIRST_WIDTH, _BRIEFLY = 64, f"trained for {trials.FIRST_STEPS} steps"
_FITTED = replace(GUIDE, symbol="circle")
_KERNELS = {
    "dense": APPROXIMATION,
    "flatten": replace(THEORY, dash="dash", symbol="triangle-up"),
    "average": THEORY,
}


def widths(
    network: Network, images: ImageSet, size: int, widest: int, seed: int
) -> Iterator[Picture]:
    """Train ever wider networks, and compare them with the process."""
    limit, jitter = trials.process(network, images, size)
    ladder = up_to(widest, WIDTHS)
    x, ends = counts_axis("width D", ladder), (ladder[0] / 1.2, widest * 1.2)
    value, error = limit.accuracy()
    loss = float(limit.squared_errors.mean())
    name = f"NNGP, {_layers(network)}"

    def picture(runs: dict[int, trials.Training], how: str = "trained") -> Picture:
        done, tests = [*runs], [run.test for run in runs.values()]
        fitted = [run.train.accuracy()[0] for run in runs.values()]
        rival = f"{how}, {_layers(_trainable(network))}"
        accuracy = figure(
            unlisted(band(ends, [value - error] * 2, [value + error] * 2, THEORY, "NNGP ± 1 se")),
            line(ends, [value] * 2, THEORY, name),
            _accuracies(done, tests, EXPERIMENT, rival),
            points(done, fitted, _FITTED, "on its training set"),
            title=f"Test accuracy on {images.name}",
            x=x,
            y=_percent_axis([limit, *tests], at_most=40),
        )
        losses = [test.squared_errors.mean() for test in tests]
        errors = figure(
            line(ends, [loss] * 2, THEORY, name),
            measured(done, losses, EXPERIMENT, rival),
            title="Distance from the one-hot labels",
            x=x,
            y=axis("mean squared test error", (0, 1.1 * max(0.07, loss, *losses))),
        )
        readings = [_accuracy("NNGP", limit)]
        readings += [_accuracy(f"{how} at width {width}", runs[width].test) for width in done[-1:]]
        return [accuracy, errors], readings + _setting(size, limit, jitter)

    yield picture(runs := {})
    narrow, first = _first_look(network, images, size, widest, seed)
    yield picture({narrow: first}, _BRIEFLY)
    for width in ladder:
        runs[width] = trials.training(_trainable(network), images, size, width, seed, trials.STEPS)
        yield picture(runs)


def growth(
    network: Network, images: ImageSet, size: int, width: int, seed: int
) -> Iterator[Picture]:
    """Vary the number of training images, with a trained network alongside, and then the depth."""
    limit, jitter = trials.process(network, images, size)
    sizes, layers = up_to(size, SIZES), depths(network)
    by_size = [trials.process(network, images, n).answers for n in sizes]
    name, x = f"NNGP, {_layers(network)}", counts_axis("training images", sizes)
    title, theory = f"More examples from {images.name}", _accuracies(sizes, by_size, THEORY, name)
    alone = figure(theory, title=title, x=x, y=_percent_axis(by_size, at_most=50))
    yield [alone], [_accuracy("NNGP", limit)]
    narrow, first = _first_look(network, images, size, width, seed)
    rough = _accuracies([size], [first.test], EXPERIMENT, f"{_BRIEFLY}, width {narrow}")
    y = _percent_axis([*by_size, first.test], at_most=50)
    yield [figure(theory, rough, title=title, x=x, y=y)], [_accuracy("NNGP", limit)]
    by_depth = [trials.process(replace(network, depth=d), images, size).answers for d in layers]
    best = int(np.argmax([answers.right.sum() for answers in by_depth]))
    readings = [
        _accuracy("NNGP", limit),
        _accuracy(f"best, at depth {layers[best]}", by_depth[best]),
    ]
    rival = f"trained, {_layers(_trainable(network))} of width {width}"
    tests: list[Answers] = []
    for n in [None, *sizes]:
        if n:
            run = trials.training(_trainable(network), images, n, width, seed, trials.STEPS)
            tests.append(run.test)
        y = _percent_axis([*by_size, *by_depth, *tests], at_most=50)
        larger = figure(
            theory,
            _accuracies(sizes[: len(tests)], tests, EXPERIMENT, rival),
            title=title,
            x=x,
            y=y,
        )
        deeper = figure(
            _accuracies(layers, by_depth, THEORY, f"NNGP, {size:,} training images"),
            title="More layers",
            x=counts_axis("hidden layers L", layers),
            y=y,
        )
        yield [larger, deeper], readings + _setting(size, limit, jitter)


def depths(network: Network) -> list[int]:
    """Return the depths that `growth` tries."""
    return sorted({*_DEPTHS, network.depth})


def doubt(network: Network, images: ImageSet, size: int) -> Iterator[Picture]:
    """Set the process's errors against its own variances, and show the images at both ends."""
    answers, jitter = trials.process(network, images, size)
    variance = trials.variances(network, images, size)
    order = np.argsort(variance, kind="stable")
    # A bin holds 100 images, as in Lee et al., or fewer if that would leave under 16 bins.
    x, y, error = scores.binned(variance, answers.squared_errors, max(len(variance) // 100, 16))
    calibration = figure(
        points(x, y, THEORY, f"groups of about {round(len(order) / len(x))} images", error=error),
        title="Error against doubt",
        x=axis("predicted variance", nticks=5),
        y="mean squared test error",
    )
    galleries = []
    for title, end in (("Least sure", order[::-1]), ("Most sure", order)):
        shown = end[: _GALLERY_SIDE**2]
        captions = [_caption(images, answers, index) for index in shown]
        galleries.append(gallery(images.test.images[shown], captions, _GALLERY_SIDE, title))
    tenth = max(len(order) // 10, 1)
    readings = [
        _accuracy("NNGP", answers),
        Reading("least sure tenth", *answers.accuracy(order[-tenth:]), unit="%"),
        Reading("surest tenth", *answers.accuracy(order[:tenth]), unit="%"),
    ]
    yield [calibration, *galleries], readings + _setting(size, answers, jitter)


def shifts(network: Network, images: ImageSet, size: int, example: int) -> Iterator[Picture]:
    """Test three kernels on images that have been moved, and follow one image through them."""
    settings = (network.depth, network.activation, network.sigma_w, network.sigma_b)
    rivals: list[Network | ConvNetwork] = [
        network,
        ConvNetwork(*settings),
        ConvNetwork(*settings, readout="average"),
    ]
    index = min(example, len(images.test.labels)) - 1
    moved = [inputs.framed(images.test.images[[index]], s)[0, ..., 0] for s in inputs.SHIFTS]
    x = axis("test images moved right (pixels)", tickvals=inputs.SHIFTS)
    traces, captions, readings = [], [], []
    for (name, role), rival in zip(_KERNELS.items(), rivals, strict=True):
        by_shift = trials.under_shifts(rival, images, size)
        legend = name if rival is network else f"convolutional, {name}"
        traces.append(_accuracies(inputs.SHIFTS, by_shift, role, legend))
        captions += [_caption(images, answers, index, f"{name}: ") for answers in by_shift]
        for label, answers in zip((name, "moved by 1"), by_shift, strict=False):
            readings.append(Reading(label, answers.accuracy()[0], unit="%"))
        title = f"Accuracy on {len(by_shift[0].right)} test images"
        figures = [
            figure(*traces, title=title, x=x, y=_percent_axis(by_shift, at_most=0), grow=1.5),
            gallery(np.array(moved * len(traces)), captions, len(moved), "One image, moved"),
        ]
        yield figures, list(readings)


def _first_look(
    network: Network, images: ImageSet, size: int, width: int, seed: int
) -> tuple[int, trials.Training]:
    """Return the width of a narrow network that has been trained briefly, and its answers."""
    narrow, steps = min(width, _FIRST_WIDTH), trials.FIRST_STEPS
    return narrow, trials.training(_trainable(network), images, size, narrow, seed, steps)


def _trainable(network: Network) -> Network:
    return replace(network, depth=min(network.depth, DEEPEST_TRAINED))


def _layers(network: Network) -> str:
    return "1 layer" if network.depth == 1 else f"{network.depth} layers"


def up_to(top: int, steps: Sequence[int]) -> list[int]:
    """Return the steps that are well below `top`, and then `top`."""
    return [*(step for step in steps if 1.4 * step < top), top]


def _accuracies(x: Sequence[int], tests: Sequence[Answers], role: Role, name: str) -> Trace:
    value, error = np.reshape([answers.accuracy() for answers in tests], (-1, 2)).T
    return measured(x, value, role, name, error)


def _percent_axis(tests: Sequence[Answers], at_most: int) -> Axis:
    """Return an axis up to 100 that starts at `at_most`, or lower if an accuracy needs it."""
    lowest = min(value - error for value, error in (answers.accuracy() for answers in tests))
    return axis("accuracy (%)", (min(at_most, max(lowest - 2, 0) // 10 * 10), 103))


def _accuracy(label: str, answers: Answers) -> Reading:
    return Reading(label, *answers.accuracy(), unit="%")


def _setting(size: int, answers: Answers, jitter: float) -> list[Reading]:
    counts = [Reading("training images", size), Reading("test images", len(answers.right))]
    return counts + ([Reading("jitter", jitter)] if jitter else [])


def _caption(images: ImageSet, answers: Answers, index: int, lead: str = "") -> tuple[str, bool]:
    said, true = (images.class_names[c[index]] for c in (answers.chosen, images.test.labels))
    wrong = not answers.right[index]
    if lead:
        return f"{lead}{said} {'✗' if wrong else '✓'}", wrong
    separator = " " if len(said + true) < 5 else "<br>"
    return (f"{said},{separator}not {true}" if wrong else said), wrong
