"""The snippets of /images."""

from nngp_dashboard.figures.matplotlib_code import BY_HAND
from nngp_dashboard.images import FOLDER_VARIABLE, inputs, sets
from nngp_dashboard.images.sets import ImageSet
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.images.lesson import EXAMPLE
from pages.images.scene import DEEPEST_TRAINED, SIZES, WIDTHS, depths, up_to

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
_GALLERY = """

def gallery(ax, pictures, captions, columns):
    for index, (picture, caption) in enumerate(zip(pictures, captions)):
        top, left = divmod(index, columns)
        ax.imshow(picture, cmap="Greys", extent=(left + 0.15, left + 0.85, top + 0.7, top))
        ax.text(left + 0.5, top + 0.74, caption, ha="center", va="top", size=9)
    ax.set(xlim=(0, columns), ylim=(columns, 0))
"""


def dense(settings: Settings, images: ImageSet, size: int) -> Snippet:
    """Return Python that tests the process, and what the open view sets beside it."""
    start = f"""{_data(images, size)}

{snippets.quoted(inputs.standardised)}

x, x_test = standardised(train), standardised(test)
net = {snippets.network(settings)}
posterior = fitted(net, x, y)
outputs = posterior.mean(x_test)
print("training images", len(x), "test images", len(x_test), "jitter", posterior.jitter)
print("NNGP {{}} ± {{}}".format(*percent(outputs)))
"""
    if settings.view == "doubt":
        return _doubt(start, images)
    start += f"\ntrainable = replace(net, depth={min(settings.network.depth, DEEPEST_TRAINED)})"
    return _width(start, settings) if settings.view == "width" else _growth(start, settings, size)


def _width(start: str, settings: Settings) -> Snippet:
    code = f"""{start}
widths = {up_to(settings[WIDTH], WIDTHS)}
models = [train_adam(trainable, x, y, width, rng={settings[SEED]}) for width in widths]
tests = [model(x_test) for model in models]
print("the widest trained network {{}} ± {{}}".format(*percent(tests[-1])))

ends, (value, error) = [widths[0] / 1.2, widths[-1] * 1.2], percent(outputs)
"""
    accuracy = {
        "NNGP ± 1 se": "ends, value - error, value + error",
        "NNGP*": "ends, [value] * 2",
        "trained*": "widths, *zip(*map(percent, tests))",
        "on its*": "widths, [percent(model(x), y.argmax(axis=1))[0] for model in models]",
    }
    errors = {
        "NNGP*": "ends, [np.mean((outputs - y_test) ** 2)] * 2",
        "trained*": "widths, np.mean((tests - y_test) ** 2, axis=(1, 2))",
    }
    return Snippet(code, [accuracy, errors])


def _growth(start: str, settings: Settings, size: int) -> Snippet:
    code = f"""{start}
sizes, depths = {up_to(size, SIZES)}, {depths(settings.network)}
by_size = [percent(fitted(net, x[:n], y[:n]).mean(x_test)) for n in sizes]
by_depth = [percent(fitted(replace(net, depth=depth), x, y).mean(x_test)) for depth in depths]
trained = [
    percent(train_adam(trainable, x[:n], y[:n], {settings[WIDTH]}, rng={settings[SEED]})(x_test))
    for n in sizes
]
print("at the best depth {{}} ± {{}}".format(*max(by_depth)))
"""
    larger = {"NNGP*": "sizes, *zip(*by_size)", "trained*": "sizes, *zip(*trained)"}
    return Snippet(code, [larger, {"NNGP*": "depths, *zip(*by_depth)"}])


def _doubt(start: str, images: ImageSet) -> Snippet:
    code = f"""{start}
variance = posterior.variance(x_test)
surest, tenth = np.argsort(variance, kind="stable"), max(len(test) // 10, 1)
for name, among in [("least sure", surest[-tenth:]), ("surest", surest[:tenth])]:
    print(name, "tenth {{}} ± {{}}".format(*percent(outputs[among], test_labels[among])))
errors = np.mean((outputs - y_test) ** 2, axis=1)

{_names(images)}
said, true = np.take(names, outputs.argmax(axis=1)), np.take(names, test_labels)
captions = np.array([a if a == b else f"{{a}}, not {{b}}" for a, b in zip(said, true)])
{_GALLERY}"""
    ends = "surest[::-1][:16]", "surest[:16]"
    return Snippet(
        code,
        [
            {"*": "*scores.binned(variance, errors, max(len(test) // 100, 16))"},
            *({BY_HAND: f"gallery(ax, test[{end}], captions[{end}], 4)"} for end in ends),
        ],
    )


def convolutional(settings: Settings, images: ImageSet, size: int) -> Snippet:
    """Return Python that tests each kernel on images as they are, and moved."""
    step, count = inputs.reduction(images.test.images), inputs.SHIFTED_TESTS
    tests, height, width = images.test.images.shape
    merge = f"""
    x = np.pad(x, [(0, 0), (0, {-height % step}), (0, {-width % step})])
    x = x.reshape(len(x), -1, {step}, {-(-width // step)}, {step}).mean(axis=(2, 4))"""
    code = f"""{_data(images, size)}

def framed(x, shift):{merge if step > 1 else ""}
    x = np.pad(x, [(0, 0), (0, 0), (shift, {inputs.SHIFTS[-1]} - shift)])[..., None].astype(float)
    return x / np.sqrt(np.mean(x**2, axis=(1, 2), keepdims=True)).clip(1e-300)
{_GALLERY}

dense = {snippets.network(settings)}
same = dense.depth, dense.activation, dense.sigma_w, dense.sigma_b
shifts, example = {list(inputs.SHIFTS)}, {min(settings[EXAMPLE], tests) - 1}
{_names(images)}
accuracies, pictures, captions = {{}}, [], []
for name, net, shape in [
    ("dense", dense, (-1,)),
    ("flatten", ConvNetwork(*same), framed(train, 0).shape[1:]),
    ("average", ConvNetwork(*same, readout="average"), framed(train, 0).shape[1:]),
]:
    posterior, accuracies[name] = fitted(net, framed(train, 0).reshape(len(train), *shape), y), []
    for shift in shifts:
        x = framed(test[:{count}], shift)
        outputs = posterior.mean(x.reshape(len(x), *shape))
        accuracies[name].append(percent(outputs, test_labels[:{count}]))
        print(name, "moved by", shift, "accuracy in percent", accuracies[name][-1][0])
        said = outputs[example].argmax()
        pictures.append(x[example, ..., 0])
        mark = "✓" if said == test_labels[example] else "✗"
        captions.append(f"{{name}}: {{names[said]}} {{mark}}")
"""
    kernels = ("dense", "flatten", "average")
    curves = {f"*{name}": f'shifts, *zip(*accuracies["{name}"])' for name in kernels}
    return Snippet(code, [curves, {BY_HAND: "gallery(ax, pictures, captions, len(shifts))"}])


def _names(images: ImageSet) -> str:
    return snippets.listed("names", images.class_names[: images.classes])


def _data(images: ImageSet, size: int) -> str:
    """Return the lines that define train, y, test, y_test and test_labels, and how to use them."""
    return f'''{_DIGITS if images is sets.digits() else _FOLDER}
one_hot = np.eye({images.classes}) - 1 / {images.classes}
train, y, y_test = images[order[:{size}]], one_hot[labels[order[:{size}]]], one_hot[test_labels]


def fitted(net, x, y):
    prior = GaussianProcess(net.kernel, {inputs.NOISE_VARIANCE})
    return prior.condition(x, y, solver=Cholesky(loose=True))  # The matrix may be singular.


def percent(outputs, labels=test_labels):
    """Return the accuracy, and its standard error."""
    share, error = scores.accuracy(outputs.argmax(axis=1) == labels)
    return 100 * share, 100 * error
'''
