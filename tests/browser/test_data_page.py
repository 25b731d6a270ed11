"""Upload a table with hostile names, predict a second one, and download the result."""

import csv
import io
import os
import shutil

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from nngp_tables import TableModel
from scripts import driver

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
    owner.press("What matters?")
    expect(main.locator(".ytick text").first).to_have_text("<b>x</b>")
    owner.press("Predict")

    def download(name):
        with owner.tab.expect_download() as saved:
            main.get_by_role("button", name=name).click()
        return saved.value.path()

    text = download("2 predictions").read_text("utf-8-sig")
    header, *lines = csv.reader(text.splitlines(), delimiter=";")
    assert header == ["$A$", "<b>x</b>", "'=1+1", "mean", "sd", "lower", "upper"]
    assert [line[:3] for line in lines] == [[LEVELS[0], "-0,5", "'=2+2"], ["Größe", "0,5", "-3"]]
    means = [float(line[3].replace(",", ".")) for line in lines]
    np.testing.assert_allclose(means, [-6, -4], atol=0.2)
    again = TableModel.load(download("the model")).predict(pd.DataFrame(new[1:], columns=new[0]))
    np.testing.assert_allclose(again["mean"], means)


def test_a_file_that_is_refused_gets_a_sentence_and_a_guess_can_be_overruled(arrive, tmp_path):
    visitor = arrive("data?table=own")
    main, sidebar = map(visitor.tab.get_by_test_id, ["stMain", "stSidebar"])
    expect.set_options(timeout=60_000)

    upload(
        visitor, "stSidebar", {"name": "a.pdf", "mimeType": "application/pdf", "buffer": b"%PDF"}
    )
    expect(main).to_contain_text("“a.pdf”: this is PDF, not a table")
    expect(sidebar.get_by_text("larger than 50 MB")).to_be_hidden()
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(57 * 2**20)
    upload(visitor, "stSidebar", large)
    expect(sidebar.get_by_text("larger than 50 MB")).to_be_visible()

    rows = [[f"{1 + n}.250", 1 + n % 12] for n in range(36)]
    upload(visitor, "stSidebar", csv_file("twelve.csv", [["x", "y"], *rows]))
    expect(main).to_contain_text("could be 1.25 or 1250")
    sidebar.get_by_text("How to read the file").click()
    sidebar.get_by_role("combobox", name="Decimal mark").click()
    visitor.tab.get_by_role("option", name="comma: 1.234,5").click()
    sidebar.get_by_text("Its numbers are classes").click()
    expect(main.locator(".plot").first.locator(".ytick text")).to_have_text(
        [*map(str, range(1, 13))]
    )

    sidebar.get_by_role("button", name="Clear all").last.click()
    expect(main).to_contain_text("No feature is chosen")


def houses():
    days = pd.date_range("2024-01-01", periods=40).strftime("%d.%m.%Y")
    rows = [[day, 900 + 10 * (n % 9) + n % 2, n % 9, n % 4] for n, day in enumerate(days)]
    rows[7][1] = -999
    return csv_file("houses.csv", [["day", "price", "size", "floor"], *rows])


def choose(visitor, name, option):
    visitor.tab.get_by_role("combobox", name=name).click()
    visitor.tab.get_by_role("option", name=option, exact=True).click()


def test_the_split_and_the_wild_cells_are_shown_and_the_feature_is_in_the_link(arrive):
    visitor = arrive("data?table=own")
    main = visitor.tab.get_by_test_id("stMain")
    expect.set_options(timeout=60_000)
    upload(visitor, "stSidebar", houses())
    choose(visitor, "Target", "price")
    expect(main).to_contain_text("Scored on the latest rows by “day”")

    visitor.press("Along a feature")
    choose(visitor, "Feature, by size", "floor")
    expect(main.locator("figcaption").first).to_contain_text("along floor")
    assert visitor.query()["feature"] == "floor"
    visitor.back()
    expect(main.locator("figcaption").first).to_contain_text("along size")

    visitor.press("Any mistakes?")
    expect(main).to_contain_text("Cells that are not learnt from: 1")
    main.get_by_role("button", name="Trust every cell of").click()
    expect(main).not_to_contain_text("-999 ✕")
    expect(main).not_to_contain_text("Cells that are not learnt from")


def test_a_server_that_has_lost_the_tab_gets_its_files_and_choices_again(arrive):
    port = driver.free_port()
    expect.set_options(timeout=60_000)
    with driver.server(port=port) as address:
        visitor = arrive("data?table=own&view=predict", address)
        main = visitor.tab.get_by_test_id("stMain")
        upload(visitor, "stSidebar", houses())
        choose(visitor, "Target", "price")
        upload(
            visitor, "stMain", csv_file("new.csv", [["day", "size", "floor"], ["1.3.2024", 2, 1]])
        )
        expect(main).to_contain_text("--target=price --interval --at=new.csv")
    with driver.server(port=port):
        for _ in ("houses.csv", "new.csv"):
            visitor.tab.wait_for_event("response", lambda reply: reply.request.method == "PUT")
        expect(main).to_contain_text("--target=price --interval --at=new.csv")
        visitor.tab.get_by_role("button", name="Forget “houses.csv”").click()
        expect(main).to_contain_text("Upload a CSV or Excel file")
        visitor.tab.close()
    visitor.faults[:] = [fault for fault in visitor.faults if "ERR_" not in fault]


def test_a_frame_on_another_site_can_download_and_says_why_it_cannot_upload(browser, require):
    require(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    expect.set_options(timeout=60_000)
    with driver.servers(2) as address, browser.new_page() as tab:
        # To a browser, localhost is another site than 127.0.0.1.
        tab.goto(address.replace("127.0.0.1", "localhost") + "/_stcore/health")
        link = f"{address}/data?table=iris&view=predict&projector=off"
        tab.set_content(f'<iframe src="{link}" width="1200" height="700"></iframe>')
        frame = tab.frame_locator("iframe")
        frame.locator("html[data-settled]").wait_for(state="attached", timeout=90_000)
        for name in ["150 predictions", "the model"] * 2:
            with tab.expect_download() as saved:
                frame.get_by_role("button", name=name).click()
            assert saved.value.path().stat().st_size > 5_000
        sidebar = frame.get_by_test_id("stSidebar")
        sidebar.locator("input[type=file]").set_input_files(houses())
        expect(sidebar.get_by_text("Browsers block uploads from a frame")).to_be_visible()
