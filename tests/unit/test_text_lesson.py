"""06_text: its suites accept other right answers, and its lesson module does what it says."""

import itertools
import re
import runpy
import shutil
from html.parser import HTMLParser
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest

from autograder.grading.mistakes import load_catalogue
from autograder.intake.recognise import Recogniser
from samples import answering, code, lost_marks, notebook, solution

OTHER_RIGHT_ANSWERS = {
    "encode_text": """
def encode_text(text, alphabet):
    return list(map(alphabet.find, text))""",
    "bits_per_character": """
def bits_per_character(probabilities, targets):
    costs = [np.log(column[y] + 1e-12) for column, y in zip(probabilities.T, targets)]
    return -np.float32(sum(costs)) / len(costs) / np.log(2)""",
    "sample_character": """
def sample_character(scores, temperature, rng):
    return np.argmax(scores / temperature + rng.gumbel(size=len(scores)))""",
    "make_pieces": """
def make_pieces(ids, steps, batch):
    length = (len(ids) - 1) // batch  # What is left over falls between the strips.
    places = np.arange(length // steps * steps).reshape(-1, steps, 1) + length * np.arange(batch)
    return [list(ids[places]), list(ids[places + 1])]""",
    "softmax_cross_entropy": """
def softmax_cross_entropy(scores, targets):
    from scipy.special import log_softmax
    logs, hot = log_softmax(scores.astype("float32"), 0), np.eye(len(scores))[:, targets]
    return -(logs * hot).sum() / len(targets), (np.exp(logs) - hot) / len(targets)""",
    "forward_piece": """
def forward_piece(cell_forward, x, state, parameters):
    a_all, caches = np.zeros((len(x), len(parameters["Wf"]), x.shape[2]), "float32"), []
    for t in range(len(x)):
        *state, cache = cell_forward(x_t=x[t], a_prev=state[0], c_prev=state[1],
                                     parameters=parameters)
        a_all[t], caches = cache[0], caches + [cache]
    return a_all, state, tuple(caches)""",
    "backward_piece": """
def backward_piece(cell_backward, da_all, caches):
    total = {"d" + k: np.zeros_like(v) for k, v in caches[0][-1].items()}
    dx, da, dc = np.zeros((len(caches), *caches[0][8].shape)), 0, 0
    for t in range(len(caches) - 1, -1, -1):
        g = cell_backward(da_next=da + da_all[t], dc_next=dc, cache=caches[t])
        dx[t], da, dc = g.pop("dx_t"), g.pop("da_prev"), g.pop("dc_prev")
        for k in g:
            total[k] += g[k]
    return dx, total""",
    "clip_by_global_norm": """
def clip_by_global_norm(gradients, max_norm):
    norm = np.linalg.norm(np.concatenate([g.ravel() for g in gradients.values()]))
    if norm <= max_norm:
        return gradients
    return {k: g * max_norm / (norm + 1e-6) for k, g in gradients.items()}""",
    "training_step": """
def training_step(piece, state, parameters, compute_gradients, optimizer, max_norm):
    loss, g, state = compute_gradients(piece[0], piece[1], state=state, parameters=parameters)
    new = {k: v.copy() for k, v in parameters.items()}
    for k, amount in optimizer(gradients=clip_by_global_norm(g, max_norm)).items():
        new[k[1:]] -= amount
    return loss, state, new""",
}
HOMES = {"lstm_cell_forward": "01_cells", "lstm_cell_backward": "02_memory"}
NASTY = '</div><script>alert("x")</script> $a$ &amp; <img src=x>'


@pytest.fixture(scope="module")
def lesson(course):
    return SimpleNamespace(**runpy.run_path(str(course.root / "lessons/text.py")))


def sources(cells, *names):
    return [cell.source for cell in cells if cell.grade_id in names]


def pasted(cells):
    namespace = {"np": np}
    exec("\n".join(sources(cells, "sigmoid", *HOMES)), namespace)
    return namespace


@pytest.fixture(scope="module")
def earlier(course):
    return solution(course, "01_cells") + solution(course, "02_memory")


@pytest.mark.slow
@pytest.mark.parametrize("visibility", ["hidden", "public"])
def test_other_right_answers_get_full_marks(course, grade, visibility):
    verdict = grade(answering(course, **OTHER_RIGHT_ANSWERS), "06_text", (), visibility)
    assert len(verdict.exercises) == 10 and lost_marks(verdict) == {}


def test_pasting_the_cell_hands_in_nothing_else(course, earlier):
    cells = [*map(code, sources(earlier, "sigmoid", *HOMES)), *solution(course, "06_text")]
    assert list(Recogniser(course.config).by_content(tuple(cells))) == ["06_text"]


def test_the_cell_is_found_in_saved_notebooks(course, lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert lesson.choose_cell({}) is lesson.SPARE_CELL
    shutil.copy(course.solution("02_memory"), tmp_path)
    for untouched_or_damaged in (course.starter("01_cells").read_bytes(), b"\0"):
        (tmp_path / "cells.ipynb").write_bytes(untouched_or_damaged)
        assert lesson.choose_cell({}) is lesson.SPARE_CELL
    scratch = code("open('ran', 'w')")
    (tmp_path / "cells.ipynb").write_bytes(notebook([*solution(course), scratch]))
    assert lesson.choose_cell({}).name == "your LSTM"
    assert not (tmp_path / "ran").exists()


def test_the_cell_is_found_under_any_file_name(course, lesson, tmp_path, monkeypatch, capsys):
    for folder in ("01_cells", "02_memory", "06_text"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "06_text")
    shutil.copy(course.solution("02_memory"), "../02_memory/week 2 (1).ipynb")
    shutil.copy(course.starter("01_cells"), "../01_cells/cells.ipynb")
    assert lesson.choose_cell({}) is lesson.SPARE_CELL
    assert "save your notebook of 01_cells there" in capsys.readouterr().out

    wrong = answering(course, sigmoid="def sigmoid(x):\n    return x")
    (tmp_path / "01_cells/a first try.ipynb").write_bytes(notebook(wrong))
    assert lesson.choose_cell({}) is lesson.SPARE_CELL
    assert "wrong numbers (in ../01_cells/a first try.ipynb)" in capsys.readouterr().out

    (tmp_path / "01_cells/damaged.ipynb").write_bytes(b"\0")
    shutil.copy(course.solution("01_cells"), "../01_cells/आशा.ipynb")
    assert lesson.choose_cell({}).name == "your LSTM"
    assert "from ../01_cells/आशा.ipynb" in capsys.readouterr().out


def test_noise_is_not_called_real_words(lesson):
    samples = lesson.Samples("a b x of the cat", "Title")
    samples.add("noise", "; a b x of qzv x a Kfw ;")
    samples.add("trained", "; the cat of the caat ;")
    assert re.findall(r"(\d+)% real words", samples._html().data) == ["0", "75"]


def test_an_interrupted_training_leaves_no_network(course, lesson):
    def training_step(_piece, state, weights, *_, **__):
        if next(updates) == 3:
            raise KeyboardInterrupt
        return 1.0, state, weights

    updates, quiet = itertools.count(), {"predict": lambda *_: None}
    namespace = {"np": np, "lesson": SimpleNamespace(**vars(lesson) | quiet), "V": 3}
    namespace |= dict.fromkeys(["training_text", "prompt", "held_out"], "abc")
    namespace |= dict.fromkeys(["inputs", "targets"], np.zeros((2, 2, 2)))
    namespace |= dict.fromkeys(["run_model", "model_gradients"])
    namespace |= {"cell": lesson.SPARE_CELL, "training_step": training_step}
    namespace |= {"write": lambda *_, **__: "abc", "bits_per_character": lambda *_: 2.0}
    given = set(namespace)
    (train,) = (c for c in nbformat.read(course.solution("06_text"), 4).cells if c.id == "train")
    with pytest.raises(KeyboardInterrupt):
        exec(train.source, namespace)
    assert set(namespace) - given == {"__builtins__", "train"}


@pytest.mark.parametrize("name", HOMES)
def test_no_wrong_cell_is_trained(course, lesson, earlier, name):
    """A catalogued mistake is refused, unless training would get the right numbers from it."""
    rng = np.random.default_rng(0)
    parameters = {k: v + 0.3 for k, v in lesson.new_parameters(5, 3, rng).items()}
    x, (a, c, da, dc) = rng.normal(size=(3, 2)), rng.normal(size=(4, 5, 2))

    def gradients(cell):
        return np.concatenate(
            [*cell.backward(da, dc, cell.forward(x, a, c, parameters)[2]).values()], None
        )

    right = gradients(lesson.choose_cell(pasted(earlier)))
    refused = 0
    for label, mistake in load_catalogue(course, HOMES[name])[name].items():
        cell = lesson.choose_cell(pasted(mistake.applied_to(earlier, name)))
        refused += cell is lesson.SPARE_CELL
        assert cell is lesson.SPARE_CELL or np.allclose(gradients(cell), right, atol=1e-4), label
    assert refused > 10


def test_the_spare_cell_is_no_lstm_but_its_gradients_are_right(lesson, monkeypatch, capsys):
    spare = dict(zip(HOMES, lesson.SPARE_CELL[1:], strict=True))
    assert lesson.choose_cell(spare) is lesson.SPARE_CELL
    assert "lstm_cell_forward gives wrong numbers" in capsys.readouterr().out
    monkeypatch.setattr(np, "allclose", lambda *_, **__: True)  # On to the finite differences.
    assert lesson.choose_cell(spare).name == "your LSTM"


def test_witten_bell_by_hand(lesson):
    """In abab, a comes twice and is always followed by b. The third character is never seen."""
    tables = lesson.NGrams(np.array([0, 1, 0, 1]), 3, longest=2)
    single = np.array([2 + 2 / 3, 2 + 2 / 3, 2 / 3]) / 6
    assert tables.next([0], 1) == pytest.approx(single)
    expected = np.c_[(single + [0, 2, 0]) / 3, single]
    assert tables.predict(np.array([0, 2, 1]), 2) == pytest.approx(expected)


@pytest.mark.parametrize("count", [2, 33, 64, 1700])
def test_predictions_come_back_in_the_order_of_the_text(lesson, count):
    def repeat(ids, state, _parameters):
        return np.hstack(lesson.one_hot(ids, 7)), state, []

    ids = np.random.default_rng(0).integers(7, size=count)
    found = lesson.predict(repeat, ids, {"bf": np.zeros((2, 1))})
    assert found.argmax(axis=0).tolist() == ids[:-1].tolist()


def test_any_text_loads(lesson, tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_REAL_DATA", str(tmp_path))
    paragraphs = lesson.load().split("\n\n")
    assert len(paragraphs) == len(set(paragraphs)) > 1000
    wide = "ab" * 20_000 + "".join(map(chr, range(0x4E00, 0x4F00)))
    (tmp_path / "text.txt").write_text(wide, encoding="utf-8")
    loaded = lesson.load()
    assert (len(loaded), len(set(loaded)), loaded[:2], loaded[-1]) == (len(wide), 100, "ab", "□")


def influence_view(lesson, text):
    """Prediction k depends only on the character 1 + k % 3 places before it."""
    alphabet, count = "".join(sorted(set(text))), len(text) - 3
    influence = np.eye(3)[:, 2 - np.arange(count) % 3]
    return lesson.show_influence(text, alphabet, np.zeros((len(alphabet), count)), influence).data


def test_text_stays_text_in_every_view(lesson):
    samples = lesson.Samples("a", NASTY)
    samples.add(NASTY, NASTY, NASTY)
    painted = lesson.paint(NASTY, NASTY, {NASTY: np.zeros(len(NASTY))}).data
    for html, times in [
        (samples._html().data, 4),
        (painted, 3),
        (influence_view(lesson, NASTY), 1),
    ]:
        parser, tags, shown = HTMLParser(), set(), []
        parser.handle_starttag = lambda tag, _attributes, tags=tags: tags.add(tag)
        parser.handle_data = shown.append
        parser.feed(html)
        assert tags <= {"div", "span", "b", "br", "style"}
        assert "".join(shown).count(NASTY) == times


@pytest.mark.slow
def test_pointing_at_a_character_shows_its_influences(lesson):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    tinted = """spans => spans.filter(s => !getComputedStyle(s).backgroundColor.endsWith(', 0)'))
        .map(s => s.textContent).join('')"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content(influence_view(lesson, "abcdefgh") + influence_view(lesson, "stuvwxyz"))
        for place, expected in [(5, "c"), (7, "f")]:
            page.locator(f".c{place}").first.hover()
            # The second view stays on its own first choice.
            assert page.locator("span[tabindex]").evaluate_all(tinted) == expected + "u"
            panels = page.locator(".panel:visible").all_inner_texts()
            assert len(panels) == 2 and f"The text has {'abcdefgh'[place]}." in panels[0]


def test_without_its_style_sheet_the_influence_view_shows_one_prediction(lesson):
    """That is what Jupyter leaves of it in an untrusted notebook."""
    html = influence_view(lesson, "abcdefgh")
    panels = re.findall(r'<div class="panel p(\d)"[^>]*?( hidden)?>', html)
    assert [place for place, hidden in panels if not hidden] == ["3"] and len(panels) == 5
    spans = re.findall(r'tabindex="-1" style="background-color:#(\w{6})[^>]*>(.)', html)
    assert [character for colour, character in spans if colour != "ffffff"] == ["c"]
