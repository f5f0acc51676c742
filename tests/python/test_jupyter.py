"""Drives JupyterLab in Chromium."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CELLS = [
    'import polyglow\nrun = polyglow.Simulation("collision", count=3000)\nrun',
    "view = run.view(size=(480, 300))\nfirst = view.camera\nview",
    (
        'print("turned" if first["direction"] != view.camera["direction"] else "still",'
        ' "nearer" if view.camera["distance"] < first["distance"] else "as far")'
    ),
]
SLOW = 120_000


@pytest.fixture
def page(tmp_path):
    cells = [
        {"cell_type": "code", "source": text, "metadata": {}, "outputs": [], "execution_count": None} for text in CELLS
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    Path("view.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
    )
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
    ]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], env=os.environ | folders)
    try:
        while not (opener := list(Path("RUNTIME").glob("jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.1)
        address = json.loads(Path(str(opener[0]).replace("-open.html", ".json")).read_text())
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 1500})
            page.set_default_timeout(SLOW)
            page.goto(f"{address['url']}lab/tree/view.ipynb?token={address['token']}")
            yield page
            page.screenshot(path="page.png")
    finally:
        server.terminate()
        server.wait()


def run_cell(page, number):
    page.locator(".jp-Cell .cm-content").nth(number).click()
    page.keyboard.press("Control+Enter")


def shown(picture):
    """Returns a sum over the pixels that the browser has decoded."""
    return picture.evaluate(
        """async (image) => {
          await image.decode();
          const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
          context.drawImage(image, 0, 0);
          const { data } = context.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
          return data.reduce((sum, value, k) => sum + (k % 4 < 3 ? value * (1 + (k % 97)) : 0), 0);
        }"""
    )


def drag(page, picture):
    box = picture.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 200, box["y"] + 140, steps=5)
    page.mouse.up()


def test_a_simulation_shows_itself_and_its_view_orbits_while_it_runs(page):
    page.get_by_text("| Idle").wait_for()
    run_cell(page, 0)
    assert shown(page.locator(".jp-OutputArea img")) > 0
    expect(page.locator(".jp-OutputArea").first).to_contain_text("3,000 particles at time 0")

    run_cell(page, 1)
    picture, caption = page.locator(".polyglow-picture"), page.locator(".polyglow-caption")
    first = shown(picture)
    assert first > 0
    page.locator(".polyglow-play").click()
    expect(caption).to_contain_text(re.compile(r"step \d\d"), timeout=SLOW)
    drag(page, picture)
    page.mouse.wheel(0, -200)
    step = int(caption.inner_text().split()[-1])
    page.wait_for_function(f"+document.querySelector('.polyglow-caption').innerText.split(' ').pop() > {step + 50}")
    run_cell(page, 2)
    expect(page.locator(".jp-OutputArea").nth(2)).to_have_text("turned nearer", timeout=SLOW)

    page.locator(".polyglow-play").click()
    expect(page.locator(".polyglow-play")).to_have_text("Play")
    assert picture.get_attribute("src").startswith("blob:")
