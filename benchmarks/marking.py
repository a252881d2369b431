"""Mark one question of a simulated class in Chromium, by keyboard, and count keys and waits.

    python benchmarks/marking.py [--students 300] [--figure docs/figures/marking.png]

The answers are model-written: 35 sentences, each labelled with the rubric item that it earns, are
recombined at random. The script presses the fewest keys that give each answer its labelled mark,
and then checks every student's published result against the labels. It measures no reading time.
"""

import argparse
import json
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from autograder.core.course import Course
from autograder.records import marks
from autograder.reports import batch

ASSIGNMENT, QUESTION = "01_cells", "why_forget_bias"
# For each line of the marking scheme: the key for part marks, and sentences by the points earned.
LINES = [
    (
        "q",
        {
            2: [
                r"With bias 0 the gate is 0.5, so $0.5^{10} \approx 0.001$ is left. With bias 1 it "
                r"is $\sigma(1) = 0.73$, and $0.73^{10} \approx 0.044$.",
                "sigmoid(0)^10 = 0.00098 and sigmoid(1)^10 = 0.0436, about 45 times as much.",
                r"We keep $\sigma(b_f)^{10}$: **0.1%** for $b_f = 0$ and **4.4%** for $b_f = 1$.",
                "After ten steps only 1/1024 survives if the bias is 0, against 4% if it is 1.",
                r"$$c_{10} = \sigma(b_f)^{10} c_0$$ This is $0.001\,c_0$ or $0.044\,c_0$.",
            ],
            1: [
                "The gate is 0.5 or 0.73, and to the power of ten I get 0.01 and 0.44.",
                r"It is $\sigma(b)^{10}$, so 0.001 for bias 0 and about 0.35 for bias 1.",
                "We multiply by the gate ten times, which gives 0.002 and 0.06.",
            ],
            0: [
                "With bias 0 nothing is left, and with bias 1 everything is.",
                "Half is left with a bias of 0, and 73% with a bias of 1.",
                "A larger bias leaves more of the state.",
            ],
        },
    ),
    (
        "w",
        {
            2: [
                "The gradient is multiplied by the same gates on its way back, so with bias 0 the "
                "first inputs get almost no update.",
                r"Since $\partial c_t / \partial c_{t-1} = f_t$, the gradient vanishes as fast as "
                "the memory does.",
                "Backpropagation follows the same path, so a small gate starves early steps of "
                "learning signal.",
                "If the state fades then so does the gradient, and long dependencies are never "
                "discovered.",
                "Errors flow back through those factors too, 45 times stronger with bias 1.",
            ],
            1: [
                "So the network remembers for longer.",
                "This matters because old words are still in memory at the end.",
                "More memory is better for long sequences.",
            ],
            0: [
                "This makes training faster because there are fewer parameters.",
                "The bias stops the model from overfitting.",
                "It matters for accuracy.",
            ],
        },
    ),
    (
        "",
        {
            2: [
                "At 10 the sigmoid is flat, so the gate gets no gradient and never closes.",
                "A bias of 10 means that it never forgets, and the state just piles up.",
                r"But $\sigma'(10) \approx 0.00005$: the gate is *saturated* and stuck open.",
                "With 10 it could not drop what is no longer needed, so it fills with noise.",
                "Ten is too much, as the gate would sit at 0.99995 whatever the weights learn.",
                "Pushing it to 10 saturates the gate, and it would take ages to learn to forget.",
                "With a huge bias nothing is ever erased and the cell state keeps on growing.",
            ],
            0: [
                "A bias of 10 would make the gate larger than 1.",
                "A bias of 10 would be even better, but is slower to compute.",
                "I am not sure about 10.",
                "10 is too big.",
                "Keras uses 1, so that must be the best value.",
                "With 10 the output would always be zero.",
            ],
        },
    ),
]
WEIGHTS = {2: 6, 1: 2, 0: 2}
BLANK = 0.04
Label = tuple[int, ...]

# From a key going down until the frame that shows the next answer has been drawn.
TIMER = """window.waits = [];
addEventListener("keydown", (event) => {
  if (!["Enter", "s"].includes(event.key)) return;
  const shown = () => document.querySelector("#work").dataset.card, before = shown();
  requestAnimationFrame(() => setTimeout(() => {
    if (shown() !== before) waits.push(performance.now() - event.timeStamp);
  }));
}, true);"""


def write_class(course: Course, size: int, folder: Path) -> dict[str, Label]:
    notebook = json.loads(course.starter(ASSIGNMENT).read_bytes())
    cells = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}
    chance, labels = random.Random(0), {}
    for number in range(size):
        label = tuple(chance.choices([*of], [WEIGHTS[p] for p in of])[0] for _, of in LINES)
        text = " ".join(chance.choice(of[p]) for (_, of), p in zip(LINES, label, strict=True))
        if chance.random() < BLANK:
            label, text = (0, 0, 0), "YOUR ANSWER HERE"
        cells[QUESTION]["source"], labels[f"sample-{number:03}"] = text, label
        path = folder / f"sample-{number:03}" / "cells.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook), encoding="utf-8")
    return labels


def keys_for(label: Label, last: Label | None) -> list[str]:
    if label == last:
        return ["s"]
    ways = []
    for start, keys in ((0, []), (2, ["f"])):
        for number, ((part, _), points) in enumerate(zip(LINES, label, strict=True), 1):
            keys = keys + [part if points == 1 else str(number)] * (points != start)
        ways.append(keys or ["0"])
    return [*min(ways, key=len), "Enter"]


@contextmanager
def served(out: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = ["-m", "autograder", "mark", "--out", out, "--no-browser", "--port", str(port)]
    log = out / "server.log"
    environment = os.environ | {"JUPYTER_TOKEN": "sample"}
    with log.open("w") as file:
        server = subprocess.Popen([sys.executable, *command], env=environment, stdout=file)
    try:
        while not (link := re.search(r"http://127.0.0.1:\d+", log.read_text("utf-8"))):
            assert server.poll() is None, log.read_text("utf-8")
            time.sleep(0.2)
        yield f"{link[0]}/marking/?token=sample"
    finally:
        server.terminate()
        server.wait()


def mark_all(page: Page, labels: dict[str, Label], figure: Path | None) -> list[int]:
    """`labels` is by card. Returns the keys that each step took."""
    pressed, last, seen = [], None, set()
    while (card := str(page.locator("#work").get_attribute("data-card"))) not in seen:
        keys = keys_for(labels[card], last)
        for key in keys:
            if figure and key == "Enter" and len(seen) > 40 and labels[card] == (2, 1, 2):
                expect(page.locator("#status")).to_have_text("All saved")
                page.screenshot(path=figure)
                figure = None
            page.keyboard.press(key)
            page.wait_for_timeout(120)  # A fast typist.
        pressed.append(len(keys))
        last = labels[card]
        seen.add(card)
    expect(page.locator("#status")).to_have_text("All saved", timeout=120_000)
    return pressed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--figure", type=Path, help="Save a picture of the page here.")
    parser.add_argument("--folder", type=Path, help="Keep the class here, to look at afterwards.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        course, folder = Course.load(), given.folder or Path(temporary)
        labels, out = write_class(course, given.students, folder / "class"), folder / "out"
        batch.grade(course, [folder / "class"], out, [ASSIGNMENT])
        with marks.opened(course, out) as book:
            by_card = {row.id: labels[row.student] for row in book.of_question(QUESTION)}
        with served(out) as link:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(f"localStorage.marker = 'Sample TA'; {TIMER}")
            page.goto(f"{link}#question/{QUESTION}")
            page.wait_for_selector("#work[data-card]", timeout=300_000)
            meter = page.context.new_cdp_session(page)
            meter.send("Performance.enable", {"timeDomain": "threadTicks"})
            pressed = mark_all(page, by_card, given.figure)
            used = {m["name"]: m["value"] for m in meter.send("Performance.getMetrics")["metrics"]}
            waits = sorted(page.evaluate("waits"))
        results = {s: json.loads((out / f"results/{s}.json").read_bytes()) for s in labels}
    right = sum(results[s]["written"][QUESTION]["score"] == sum(labels[s]) for s in labels)
    print(f"{len(labels)} answers in {len(pressed)} steps. Published as labelled: {right}.")
    print(
        f"Keys: {sum(pressed)} in all, {sum(pressed) / len(labels):.2f} an answer, median "
        f"{statistics.median(pressed):g} a step. Steps by keys: {sorted(Counter(pressed).items())}."
    )
    print(
        f"Next answer drawn after: median {statistics.median(waits):.0f} ms, 95th percentile "
        f"{waits[int(0.95 * len(waits))]:.0f} ms, longest {waits[-1]:.0f} ms ({len(waits)} moves)."
    )
    print(f"The page's own CPU time: {1000 * used['TaskDuration'] / len(pressed):.0f} ms a step.")


if __name__ == "__main__":
    main()
