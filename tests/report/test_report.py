"""The report, as Chromium shows it."""

import re
import signal

import pytest
from cases import OBSTACLES_2D, STILL_BOX, VORTEX_2D, WALLED_SLIT
from harness import box_triangles, text_stl, wait_for
from playwright.sync_api import sync_playwright
from pytest import approx

NAME = "<img src=x onerror=\"alert('a')\"><script>&amp;"
TUNNEL = """
domain = { size = (4, 2, 2); spacing = 0.1; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 0.6; };
time = { end = 3; average_from = 2; };
initial = { velocity = (1, 0, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+", "z-", "z+"); type = "slip"; };
};
bodies = { van = { stl = "van.stl"; }; }; # </pre></script><script>alert(1)</script>
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium", args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def show(browser):
    """Opens a folder's report. The test fails if the page logs an error, opens a dialog or asks for anything."""
    faults, page = [], browser.new_page(offline=True)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def opened(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert not faults


def drag(page, element, start, end):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2)
    page.mouse.up()


def drawn(page):
    return page.evaluate(
        "new Promise(requestAnimationFrame).then(() => document.querySelector('#view canvas').toDataURL())"
    )


def test_a_body_in_a_stream(whorl, show):
    cab, load = box_triangles((1, 0.7, 0.7), (1.3, 1.3, 1.3)), box_triangles((1.6, 0.8, 0.8), (2, 1.2, 1.2))
    (whorl.folder / "van.stl").write_text(text_stl({"<b>cab</b>": cab, "load": load}))
    path = whorl.folder / f"{NAME}.cfg"
    path.write_text(TUNNEL)
    run = whorl.run(path, "reference.area=0.36")
    page, results = show(run.folder), run.summary["results"]
    assert page.inner_text("h1") == path.name and path.name in page.title()
    assert page.locator("h2").all_inner_texts() == ["Drag", "Flow and pressure", "History", "Results", "Set-up"]
    tops = [page.locator(part).first.bounding_box()["y"] for part in (".answer", ".doubts", "#view", "h2")]
    assert tops == sorted(tops) and "cross-section" in page.inner_text(".doubts")
    mean, error = map(float, page.inner_text(".answer b").split(" ± "))
    assert error == approx(results["van.cd"]["error"], rel=0.05) and mean == approx(
        results["van.cd"]["mean"], abs=error
    )
    assert "sides.flow_rate" in results and "sides.flow_rate" not in page.text_content("body")

    shares = [float(text.strip("%")) for text in page.locator("td:has(+ .share)").all_inner_texts()]
    assert sum(shares) == approx(100, abs=0.2) and shares[0] > 70
    assert float(re.search(r"differ by (\S+)%", page.inner_text("body"))[1]) < 2

    home = drawn(page)
    drag(page, page.locator("#view canvas"), 0.3, 0.6)
    turned = drawn(page)
    page.locator("#view canvas").dblclick()
    assert turned != home == drawn(page)
    page.locator(".layers input").first.uncheck()
    assert drawn(page) != home


def test_the_drag_along_a_body_adds_up_to_its_force(whorl, show):
    ball = 'bodies={ball={shape="sphere"; center=(1.5, 1, 1); radius=0.4;};}'
    run = whorl.run(TUNNEL, ball, "domain.spacing=0.05", "time={end=1.2; average_from=1;}")
    end = float(re.search(r"end at ([\d.]+\d)", show(run.folder).inner_text("body"))[1])
    assert end == approx(run.summary["results"]["ball.cd"]["mean"], rel=0.12)


def test_a_history_zooms(whorl, show):
    page = show(whorl.run(VORTEX_2D, "time.steady=1e-9").folder)
    assert "below the noise" in page.inner_text(".doubts")
    assert page.locator("h2").all_inner_texts() == ["History", "Results", "Set-up"]
    assert page.locator(".picture img").evaluate("image => image.naturalWidth") > 300
    plot = page.locator("svg[data-axes]").first

    def times():
        return [float(text) for text in plot.locator(".ticks [text-anchor=middle]").all_text_contents()]

    whole = times()
    drag(page, plot, 0.5, 0.8)
    assert 1 < min(times()) < max(times()) < 3.5 and min(whole) <= 1
    plot.dblclick()
    assert times() == whole


def test_the_heat_balance_closes(whorl, show):
    warm = ["heat={diffusivity=1; heat_capacity=10;}", "initial.temperature=300", "time={end=3; average_from=2.5;}"]
    warm += ["boundaries.floor.temperature=301", "boundaries.roof.temperature=300"]
    page = show(whorl.run(WALLED_SLIT, *warm).folder)
    rows = [row.split() for row in page.locator("h2:text('Heat') + div tr").all_inner_texts()[1:]]
    conducted = 2 * 10 * 1 * 0.25
    assert {row[0]: float(row[1]) for row in rows} == approx(
        {"floor": conducted, "roof": -conducted, "sum": 0}, abs=0.01
    )


def test_a_run_that_goes_on_has_a_report(whorl, show):
    folder = whorl.folder / "live"
    process = whorl.run(OBSTACLES_2D, "time.steps=100000000", folder=folder, background=True)
    wait_for((folder / "report.html").exists, process)
    process.send_signal(signal.SIGSTOP)
    page = show(folder)
    assert page.inner_text("p b") == "running" and page.locator("meta[http-equiv=refresh]").count() == 1
    process.send_signal(signal.SIGCONT)
    process.send_signal(signal.SIGINT)
    process.communicate()
    page = show(folder)
    assert "--resume" in page.inner_text(".doubts") and page.locator("meta[http-equiv=refresh]").count() == 0


def test_a_sweep_plots_its_errors(whorl, show):
    (whorl.folder / f"{NAME}.cfg").write_text(VORTEX_2D)
    formula = 'initial.pressure="x<y ? 0 : 0"'
    assert whorl.call("sweep", f"{NAME}.cfg", "constants.nu=0.1,0.2,0.4", formula, "--output", "s").returncode == 0
    page = show(whorl.folder / "s")
    assert page.inner_text("h1") == f"{NAME}.cfg" and formula.split("=")[1] in page.inner_text("table")
    assert page.locator("svg[data-axes] polyline").first.evaluate("line => line.points.length") == 3
    page.locator("td a").first.click()
    assert page.inner_text("p b") == "finished"


def test_a_fluid_at_rest_has_no_stray_numbers(whorl, show):
    text = show(whorl.run(STILL_BOX, "time.steps=3").folder).inner_text("body")
    assert not re.search(r"\b(nan|inf)\b", text) and "Set-up" in text
