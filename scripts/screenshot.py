"""Photograph pages: `python -m scripts.screenshot 'kernel?depth=3' regression --presets --dark`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from scripts.driver import PHONE, PROJECTOR, Visitor, chromium, server


def main(
    links: Annotated[list[str], typer.Argument(help="Such as / or 'kernel?depth=3'.")],
    output: Annotated[Path, typer.Option(help="Folder for the pictures.")] = Path("screenshots"),
    presets: Annotated[bool, typer.Option(help="Also every view and every preset.")] = False,
    dark: bool = False,
    phone: bool = False,
    whole: Annotated[bool, typer.Option(help="The whole page, with its folds open.")] = False,
) -> None:
    """Save a picture of each link, and print its path and any fault that the browser saw."""
    width, height = PHONE if phone else PROJECTOR
    with server() as address, chromium() as browser:
        visitor = Visitor(browser, address, (width, height), dark)
        tab = visitor.tab

        def save(*words: str) -> None:
            tab.mouse.move(0, 0)
            tab.wait_for_timeout(300)
            main = tab.get_by_test_id("stMain")
            main.evaluate("(main) => main.scrollTo(0, 0)")
            if whole:
                tab.set_viewport_size(
                    {"width": width, "height": main.evaluate("(m) => m.scrollHeight")}
                )
            name = " ".join([*words, "dark" * dark, "phone" * phone])
            path = output / ("-".join(re.findall(r"\w+", name.lower()))[:120] + ".png")
            tab.screenshot(path=path)
            print(path, *visitor.faults, sep="\n  ", flush=True)
            visitor.faults.clear()

        for link in links:
            visitor.open(link)
            if whole:
                visitor.unfold()
            name = link.strip("/") or "start"
            save(name)
            buttons = tab.locator(".nngp .tabs [aria-pressed=false], .nngp-presets strong")
            for title in buttons.all_inner_texts() if presets else []:
                visitor.press(title)
                save(name, title)


if __name__ == "__main__":
    typer.run(main)
