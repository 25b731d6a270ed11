"""The snippets of /images."""

from nngp_dashboard.images import FOLDER_VARIABLE, inputs, sets
from nngp_dashboard.images.sets import ImageSet
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.images.scene import DEEPEST_TRAINED, depths

_TURNS = """
# Take the first image of each class, then the second of each, and so on.
order = np.argsort([np.sum(labels[:i] == c) for i, c in enumerate(labels)], kind="stable")"""

_DIGITS = f"""
images, labels = load_digits().images, load_digits().target{_TURNS}
rest = order[{sets.DIGITS_TRAINING}:]
test, test_labels = images[rest], labels[rest]"""

_FOLDER = f'''

def read(name):
    (path,) = Path(os.environ["{FOLDER_VARIABLE}"]).expanduser().glob(name + "?idx*")
    data = path.read_bytes()
    data = gzip.decompress(data) if data[0] else data
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(shape)


images, labels = read("train-images"), read("train-labels")
test = read("t10k-images")[:{sets.MOST_TESTS}]
test_labels = read("t10k-labels")[:{sets.MOST_TESTS}]{_TURNS}'''


def dense(settings: Settings, images: ImageSet, size: int) -> str:
    """Return Python that prints the process's accuracy, and what the open view sets beside it."""
    network, width = settings.network, settings[WIDTH]
    further = {
        "width": f"""
net = replace(net, depth={min(network.depth, DEEPEST_TRAINED)})
report("trained at width {width}", train_adam(net, x, y, {width}, rng={settings[SEED]})(x_test))""",
        "growth": f"""
for depth in {depths(network)}:
    gp = GaussianProcess(replace(net, depth=depth).kernel, {inputs.NOISE_VARIANCE})
    report(f"at depth {{depth}}", gp.condition(x, y).mean(x_test))""",
        "doubt": """
order, tenth = np.argsort(post.variance(x_test), kind="stable"), max(len(test) // 10, 1)
report("least sure tenth", outputs, order[-tenth:])
report("surest tenth", outputs, order[:tenth])""",
    }
    before = "" if settings.view == "doubt" else "from dataclasses import replace\n"
    after = "\nfrom nngp_core.training import train_adam" if settings.view == "width" else ""
    return f"""{before}{_data(settings, images, size, ["Network"], after)}


def standardised(images):
    x = images.reshape(len(images), -1)
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def report(name, outputs, among=slice(None)):
    share, error = scores.accuracy((outputs.argmax(axis=1) == test_labels)[among])
    print(name, 100 * share, "±", 100 * error)


x, x_test = standardised(train), standardised(test)
net = {snippets.network(settings)}
post = GaussianProcess(net.kernel, {inputs.NOISE_VARIANCE}).condition(x, y)
outputs = post.mean(x_test)
print("training images", len(x), "test images", len(x_test), "jitter", post.jitter)
report("NNGP", outputs)
{further[settings.view]}"""


def convolutional(settings: Settings, images: ImageSet, size: int) -> str:
    """Return Python that prints each kernel's accuracy on images as they are, and moved."""
    step, count = inputs.reduction(images.test.images), inputs.SHIFTED_TESTS
    _, height, width = images.test.images.shape
    merge = f"""
    x = np.pad(x, [(0, 0), (0, {-height % step}), (0, {-width % step})])
    x = x.reshape(len(x), -1, {step}, {-(-width // step)}, {step}).mean(axis=(2, 4))"""
    return f"""{_data(settings, images, size, ["ConvNetwork", "Network"])}


def framed(x, shift):{merge if step > 1 else ""}
    x = np.pad(x, [(0, 0), (0, 0), (shift, {inputs.SHIFTS[-1]} - shift)])[..., None].astype(float)
    return x / np.sqrt(np.mean(x**2, axis=(1, 2), keepdims=True))


dense = {snippets.network(settings)}
same = dense.depth, dense.activation, dense.sigma_w, dense.sigma_b
for name, net, shape in [
    ("dense", dense, (-1,)),
    ("flatten", ConvNetwork(*same), framed(train, 0).shape[1:]),
    ("average", ConvNetwork(*same, readout="average"), framed(train, 0).shape[1:]),
]:
    gp = GaussianProcess(net.kernel, {inputs.NOISE_VARIANCE})
    post = gp.condition(framed(train, 0).reshape(len(train), *shape), y)
    for shift in (0, 1):
        x = framed(test[:{count}], shift)
        right = post.mean(x.reshape(len(x), *shape)).argmax(axis=1) == test_labels[:{count}]
        print(name, "moved by", shift, "accuracy in percent", 100 * right.mean())"""


def _data(
    settings: Settings, images: ImageSet, size: int, names: list[str], after: str = ""
) -> str:
    """Return the imports, and the lines that define train, y, test and test_labels."""
    bundled = images is sets.digits()
    before = "" if bundled else "import gzip\nimport os\nfrom pathlib import Path\n\n"
    after += "\nfrom sklearn.datasets import load_digits" if bundled else ""
    scoring = [] if settings.view == "convolution" else ["scores"]
    one_hot = f"np.eye({images.classes})[labels[order[:{size}]]] - 1 / {images.classes}"
    return f"""{before}import numpy as np
{snippets.imports(settings, "GaussianProcess", *names, *scoring)}{after}
{_DIGITS if bundled else _FOLDER}
train, y = images[order[:{size}]], {one_hot}"""
