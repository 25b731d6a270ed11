"""The data, the trained networks and the claims of /images."""

import gzip
import os

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from typer.testing import CliRunner

from nngp_core import ConvNetwork, Network, progress
from nngp_dashboard.command.cli import app
from nngp_dashboard.images import FOLDER_VARIABLE, inputs, sets
from pages.images import trials

NETWORK = Network(2, "relu", 1.4, 0.1)


def write_folder(folder, labels=(0, 1, 2) * 10, shape=(15, 6), test_shape=None):
    """Write a set in which an image's class is the place of its one bright row."""
    rng = np.random.default_rng(0)
    for prefix, sides in (("train", shape), ("t10k", test_shape or shape)):
        images = rng.integers(1, 150, (len(labels), *sides))
        images[np.arange(len(labels)), 2 * np.array(labels) % sides[0]] = 255
        for name, array in (("images-idx3", images), ("labels-idx1", np.array(labels))):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            data = gzip.compress(header + array.astype(np.uint8).tobytes())
            (folder / f"{prefix}-{name}-ubyte.gz").write_bytes(data)
    return folder


@pytest.fixture
def serve(monkeypatch):
    """Return a function that names the server's folder; the name is forgotten after the test."""
    monkeypatch.setenv(FOLDER_VARIABLE, "")
    return lambda folder: monkeypatch.setenv(FOLDER_VARIABLE, str(folder))


def test_the_digits_are_split_once_and_every_size_is_balanced():
    digits = sets.digits()
    train, test = (
        {image.tobytes() for image in split.images} for split in (digits.train, digits.test)
    )
    assert (len(train), len(test), len(train & test)) == (1000, 797, 0)
    for size in (10, 300, 1000):
        assert np.bincount(digits.train.labels[:size]).tolist() == [size // 10] * 10


@pytest.mark.parametrize(
    ("labels", "name", "credit"),
    [
        ((5, 0, 4, 1, 9, 2, 1, 3, 1, 4), "MNIST", "LeCun"),
        ((9, 0, 0, 3, 0, 2, 7, 2, 5, 5), "Fashion-MNIST", "Zalando"),
        ((0, 1, 25), "the server's images", "folder"),
    ],
)
def test_a_published_set_gets_its_credit(tmp_path, labels, name, credit):
    images = sets.read_folder(write_folder(tmp_path, labels))
    assert images.name == name
    assert credit in images.credit


def test_a_blank_image_stays_blank_and_a_shift_loses_no_ink():
    images = np.random.default_rng(0).integers(256, size=(3, 27, 28), dtype=np.uint8)
    images[0] = 0
    x, still, moved = inputs.standardised(images), inputs.framed(images), inputs.framed(images, 2)
    np.testing.assert_allclose([x.mean(axis=1), x.std(axis=1)], [[0, 0, 0], [0, 1, 1]], atol=1e-12)
    assert still.shape == (3, 14, 16, 1)
    assert not still[0].any()
    np.testing.assert_allclose(moved, np.roll(still, 2, axis=2))


def test_the_process_is_kernel_ridge_regression():
    digits = sets.digits()
    x, x_test = (inputs.standardised(split.images) for split in (digits.train, digits.test))
    ridge = KernelRidge(alpha=1e-10, kernel="precomputed")
    ridge.fit(NETWORK.kernel(x[:100]), np.eye(10)[digits.train.labels[:100]] - 0.1)
    expected = ridge.predict(NETWORK.kernel(x_test, x[:100]))
    answers = trials.process(NETWORK, digits, 100).answers
    np.testing.assert_allclose(answers.outputs, expected, atol=1e-8)
    assert answers.accuracy()[0] == pytest.approx(
        100 * np.mean(expected.argmax(1) == digits.test.labels)
    )


def test_wider_networks_fit_their_images_and_approach_the_process():
    narrow, wide = (
        trials.training(NETWORK, sets.digits(), 300, width, 0, trials.STEPS) for width in (4, 128)
    )
    limit, error = trials.process(NETWORK, sets.digits(), 300).answers.accuracy()
    assert wide.train.right.all()
    assert narrow.test.accuracy()[0] < limit - 10
    assert wide.test.accuracy()[0] == pytest.approx(limit, abs=3 * error)


@pytest.mark.parametrize("size", [20, 300])
def test_mistakes_gather_where_the_variance_is_large(size):
    answers = trials.process(NETWORK, sets.digits(), size).answers
    sure, unsure = np.array_split(np.argsort(trials.variances(NETWORK, sets.digits(), size)), 2)
    assert (~answers.right[unsure]).sum() > 2 * (~answers.right[sure]).sum()


def test_only_the_average_readout_survives_a_shift():
    losses = []
    for network in (
        Network(3, "relu", 1.4, 0.1),
        ConvNetwork(3),
        ConvNetwork(3, readout="average"),
    ):
        still, moved, _ = trials.under_shifts(network, sets.digits(), 10)
        losses.append(still.accuracy()[0] - moved.accuracy()[0])
    assert min(losses[:2]) > 20
    assert losses[2] < min(losses[:2]) / 2


def test_a_fit_reports_progress():
    fractions = []
    with progress.watch(lambda fraction, _: fractions.append(fraction)):
        trials.process(Network(7), sets.digits(), 20)
    assert max(fractions) == pytest.approx(1.0)


@pytest.mark.parametrize("view", ["width", "growth", "doubt", "convolution"])
def test_each_view_shows_a_folder_and_its_snippet_agrees(open_page, serve, tmp_path, view):
    serve(write_folder(tmp_path))
    query = {"images": "folder", "view": view, "width": "2", "example": "150"}
    screen = open_page("images", query, unfolded=["snippet"])
    assert len(screen.figures) >= 2
    screen.assert_snippet_agrees()
    assert str(tmp_path) not in screen.fold("snippet")["code"]


def test_a_visitor_hears_what_is_missing_but_not_where(open_page, serve, tmp_path):
    assert " nngp --images FOLDER," in open_page("images", {"images": "folder"}).sentences[0]
    serve(tmp_path / "private")
    (sentence,) = open_page("images", {"images": "folder"}).sentences
    assert "is not a folder" in sentence
    assert "private" not in sentence


def test_the_command_hands_the_folder_to_the_server(monkeypatch, serve, tmp_path):
    seen = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: seen.append(sets.served()))
    monkeypatch.chdir(write_folder(tmp_path))
    assert CliRunner().invoke(app, ["--images", "."]).exit_code == 0
    assert os.environ[FOLDER_VARIABLE] == str(tmp_path)
    assert len(seen[0].train.labels) == 30


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [(None, "holds neither"), ({"test_shape": (6, 15)}, "6 × 15"), ({"shape": (40, 40)}, "1,024")],
)
def test_the_command_refuses_a_folder_it_cannot_use(monkeypatch, serve, tmp_path, shapes, cause):
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: pytest.fail("it was served"))
    serve(write_folder(tmp_path, **shapes) if shapes else tmp_path)
    result = CliRunner().invoke(app, [])
    assert result.exit_code == 2
    assert cause in " ".join(result.output.replace("│", " ").split())
