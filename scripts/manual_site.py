"""MkDocs' hooks: the README is the front page and the menu, and each public module gets a page."""

import re
from pathlib import Path
from pkgutil import iter_modules

import griffe
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text("utf-8")
_PARTS = sorted(part.name for part in iter_modules([ROOT / "nngp_core"]) if part.name[0] != "_")
_EXPORTED_ABOVE = ("activations", "gp")
MODULES = [
    "nngp_core",
    *(f"nngp_core.{name}" for name in _PARTS if name not in _EXPORTED_ABOVE),
    "nngp_tables",
]
#: Files beside the README, by their names in the site.
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", "LICENSE": "licence.md"}


class FencedExamples(griffe.Extension):
    """Shows the examples of docstrings as code, where Markdown would take them for quotations."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            example = r"^>>> .*(?:\n.+)*"
            fenced = "```pycon\n\\g<0>\n```"
            obj.docstring.value = re.sub(example, fenced, obj.docstring.value, flags=re.MULTILINE)


def on_config(config):
    manual = re.findall(r"\]\(docs/([\w-]+\.md)\)", README.partition("## Manual")[2])
    config.nav = [
        {"Start": "index.md"},
        {"Manual": [*dict.fromkeys(manual), "changelog.md", "licence.md"]},
        {"Reference": [{module: f"reference/{module}.md"} for module in MODULES]},
    ]


def on_files(files, config):
    for name, page in OUTSIDE.items():
        text = (ROOT / name).read_text("utf-8").replace("](docs/", "](")
        files.append(File.generated(config, page, content=text))
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    for path in {*re.findall(r"\]\(\.\./([^)#]+)", manual)} - {*OUTSIDE}:
        files.append(File.generated(config, path, abs_src_path=str(ROOT / path)))
    for module in MODULES:
        files.append(File.generated(config, f"reference/{module}.md", content=f"::: {module}"))


def on_page_markdown(markdown, **_):
    for name, page in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)?{re.escape(name)}", f"]({page}", markdown)
    return markdown.replace("](../", "](")
