"""Private parts of Streamlit, Starlette and Plotly: used in one place, and still there."""

import ast
import re
from pathlib import Path

import pytest
import streamlit
from plotly.offline import get_plotlyjs

ROOT = Path(__file__).parents[2]
SOURCE = [
    ROOT / "app.py",
    *(
        path
        for folder in ("nngp_dashboard", "pages")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix in (".py", ".js", ".css")
    ),
]
PRIVATE = [path for path in SOURCE if path.stem == "private"]
ELSEWHERE = {path: path.read_text("utf-8") for path in SOURCE if path not in PRIVATE}
# What the hosts' documentation offers.
PUBLIC_MODULE = re.compile(
    r"streamlit(\.typing)?|starlette\."
    r"(datastructures|middleware|requests|responses|routing|staticfiles|types|websockets)"
)
# Classes that are not ours, but which the documentation of Streamlit and of Pygments promises.
PUBLIC_CLASS = re.compile(r"st-key-.*|ow|nb|o|c1")


def texts(*suffixes):
    return [(path.name, text) for path, text in ELSEWHERE.items() if path.suffix in suffixes]


def without_comments(text):
    return re.sub(r"/\*.*?\*/|(?<!:)//[^\n]*", "", text, flags=re.DOTALL)


def test_elsewhere_python_imports_only_public_modules_of_the_hosts():
    imported = {
        (name, module)
        for name, text in texts(".py")
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for module in [getattr(node, "module", ""), *(alias.name for alias in node.names)]
        if re.match(r"(streamlit|starlette|plotly|uvicorn)\b", module or "")
    }
    assert {
        (name, module) for name, module in imported if not PUBLIC_MODULE.fullmatch(module)
    } == set()
    assert len(imported) > 10


def test_elsewhere_selectors_name_only_classes_and_attributes_that_we_set():
    """So it needs no list of private names, which a new one would be missing from."""
    code = " ".join(without_comments(text) for _, text in texts(".js"))
    strings = re.findall(r'"[^"\n]*"|`[^`\n]*`', code)
    selectors = [text for text in strings if re.match(r".(\w*[.#\[][a-z])", text)]
    selectors = [text for text in selectors if not re.search(r"\.(js|css)", text)]
    html = re.findall(r'class="[\w-]+"', " ".join(text for _, text in texts(".py")))
    made = {*re.findall(r"[\w-]+", " ".join([*(s for s in strings if s not in selectors), *html]))}
    for _, text in texts(".css"):
        selectors += re.findall(r"([^{}]*){", without_comments(text))
    classes = {*re.findall(r"\.([a-zA-Z][\w-]*)", " ".join(selectors))}
    foreign = {name for name in classes - made if not name.startswith("nngp")}
    assert {name for name in foreign if not PUBLIC_CLASS.fullmatch(name)} == set()
    attributes = {*re.findall(r"\[data-(\w+)", " ".join(selectors))}
    assert {
        a for a in attributes if f"dataset.{a}" not in code and f"data-{a}" not in made
    } == set()
    assert re.findall(r"\._[a-z]\w*|postMessage", code) == []
    assert len(classes) > 50


def test_the_hosts_still_have_every_name_that_we_use():
    ours = " ".join(path.read_text("utf-8") for path in PRIVATE if path.suffix != ".py")
    pattern = r'data-testid="(\w+)"|\.(_\w+|[pd]2[pd]|katex[\w-]*|nsewdrag|hoverlayer)'
    names = {"".join(found) for found in re.findall(pattern, ours)}
    names |= {
        "data-stale",
        "data-collapsed",
        "data-test-connection-state",
        "stCommVersion",
        "SET_QUERY_PARAM",
    }
    scripts = Path(streamlit.__file__).parent.glob("static/static/js/*.js")
    theirs = b"".join(map(Path.read_bytes, scripts)) + get_plotlyjs().encode()
    # Plotly joins this one from its parts.
    assert {name for name in names if name.encode() not in theirs} <= {"nsewdrag"}
    assert len(names) > 15


def test_the_styles_take_hold_and_plotlys_axes_lead_to_the_marker_that_is_drawn(visit):
    visitor = visit("?points=1:0.5")
    main = visitor.tab.get_by_test_id("stMainBlockContainer")
    assert main.evaluate("(main) => getComputedStyle(main).paddingLeft") == "32px"
    box = visitor.tab.locator(".nngp .plot .point").bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert visitor.pixel(0, 1, 0.5) == pytest.approx(centre, abs=1)
    cursor = visitor.tab.locator(".nngp .plot .nsewdrag").evaluate(
        "(a) => getComputedStyle(a).cursor"
    )
    assert cursor == "crosshair"
