"""Upload a table with hostile names, predict a second one, and download the result."""

import csv
import io

import numpy as np
from playwright.sync_api import expect

NAMES = ["<b>x</b>", "$a$", "[a](b)", "=1+1"]
LEVELS = ["<img src=x onerror=alert(1)>", "**bold** :red[x]"]


def csv_file(name, rows):
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
    content = text.getvalue().encode("cp1252")
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def upload(visitor, place, file):
    visitor.tab.get_by_test_id(place).locator("input[type=file]").set_input_files(file)


def test_an_upload_stays_text_and_private_and_gives_predictions(arrive):
    x = np.linspace(-1, 1, 24).round(2)
    rows = [
        [a, LEVELS[i % 2], "same", round(2 * a - 5 + 0.02 * (i % 3), 2)] for i, a in enumerate(x)
    ]
    owner = arrive("data?table=iris")
    main = owner.tab.get_by_test_id("stMain")
    expect.set_options(timeout=60_000)

    upload(owner, "stSidebar", csv_file("bad.csv", [["a", "b"], [1, 2], [1, 2, 3]]))
    expect(main).to_contain_text("has 2 cells but row 3 has 3")
    upload(owner, "stSidebar", csv_file("secret.csv", [NAMES, *rows]))
    expect(main).to_contain_text("Column “[a](b)”: set aside")
    expect(main).to_contain_text("Column “$a$”: text")
    expect(main.locator(".xtitle").first).to_have_text("actual =1+1")
    owner.press("Along a feature")
    expect(main.locator("figcaption").first).to_contain_text("The fit along <b>x</b>")
    expect(main.locator(".xtitle").first).to_have_text("<b>x</b>")
    expect(main.locator("b, img[src=x], a[href$='/b'], a[href=b], .katex")).to_have_count(0)

    stranger = arrive(owner.tab.url.removeprefix(owner.address))
    expect(stranger.tab.get_by_test_id("stMain")).to_contain_text("Upload a CSV or Excel file")
    assert "secret" not in stranger.tab.content()

    owner.press("Predict")
    new = [["$A$", "<b>x</b>", "=1+1"], [LEVELS[0], "-0,5", "=2+2"], ["Größe", "0,5", "-3"]]
    upload(owner, "stMain", csv_file("new.csv", new))
    expect(main).to_contain_text("the training table has no “Größe”")
    with owner.tab.expect_download() as download:
        main.get_by_role("button", name="Download 2 predictions").click()
    header, *lines = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert header == ["$A$", "<b>x</b>", "'=1+1", "mean", "sd"]
    assert [line[:3] for line in lines] == [[LEVELS[0], "-0.5", "'=2+2"], ["Größe", "0.5", "-3"]]
    np.testing.assert_allclose([float(line[3]) for line in lines], [-6, -4], atol=0.2)
