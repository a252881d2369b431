"""The warm-up and the sliders of 01_cells calculate what the lesson's equations say."""

import runpy
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("np.tanh(W @ np.concatenate([a, x]) + b)", "Right."),
        ("None", "returns nothing yet"),
        ("W @ np.vstack([a, x]) + b", "apply the tanh"),
        ("np.tanh(W @ np.vstack([a, x]))", "add the bias."),
        ("np.tanh(W @ np.vstack([x, a]) + b)", "state above the input"),
        ("np.tanh(W @ np.vstack([a, x]) + b).T", "The shape is (3, 2)"),
        ("np.tanh(W @ np.hstack([a, x]) + b)", "stops with ValueError"),
        ("np.tanh(W @ np.vstack([a, x]) - b)", "One answer is"),
    ],
)
def test_the_warm_up_names_the_mistake_and_never_raises(course, capsys, body, said):
    lesson = runpy.run_path(str(course.root / "lessons/cells.py"))
    lesson["try_rnn_step"](eval(f"lambda x, a, W, b: {body}"))
    assert said in capsys.readouterr().out


@pytest.mark.slow
def test_sliders_work_in_a_sandboxed_frame_and_side_by_side(course):
    """Colab gives each output a frame of its own. JupyterLab puts them all in one page."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    lesson = runpy.run_path(str(course.root / "lessons/cells.py"))
    outputs = "".join(lesson[f"{cell}_sliders"]().data for cell in ("lstm", "gru", "lstm"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content('<iframe sandbox="allow-scripts" width="900" height="1400"></iframe>')
        page.locator("iframe").evaluate("(frame, text) => frame.srcdoc = text", outputs)
        panels = page.frame_locator("iframe").locator("div[id]")

        def read(panel, name, **sliders):
            for slider, value in sliders.items():
                panels.nth(panel).locator(f"input[name={slider}]").fill(str(value))
            text = panels.nth(panel).locator(f"svg [data-value={name}]").text_content()
            return pytest.approx(float(text.replace("−", "-")), abs=0.0051)

        assert read(0, "memory", f=0.25, i=0.8, o=0.5, old=-2, candidate=0.75) == 0.1
        assert read(0, "hidden", old=2) == 0.5 * np.tanh(1.1)
        assert read(1, "state", z=0.2, r=0.5, old=-1, x=1.5) == -0.2 + 0.8 * np.tanh(1)
        assert read(2, "memory") == 0.9 * 1.5 - 0.4 * 0.6  # The first panel's moves left it alone.
