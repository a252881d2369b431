"""The entity notebook against outside standards, and its shipped data against what it claims."""

import ast
import re
import runpy
from collections import Counter
from itertools import chain, pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

from autograder.core.locate import DataFile
from lessons import ner as given
from samples import solution
from toolkit import ner


@pytest.fixture(scope="module")
def notebook(course):
    """The notebook's functions and small tables, without Keras."""
    names = {"np": np, "re": re, "Counter": Counter}
    for cell in solution(course, "04_ner"):
        for node in ast.parse(cell.source).body if cell.kind == "code" else ():
            constant = isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "")
            if isinstance(node, ast.FunctionDef) or constant in ("TAGS", "LEGAL", "VIEWS"):
                exec("from __future__ import annotations\n" + ast.unparse(node), names)
    return SimpleNamespace(**names)


def test_entity_f1_agrees_with_seqeval(notebook):
    rng = np.random.default_rng(0)
    scores = []
    for _ in range(300):
        # Uniform tags are mostly ill-formed, which is where scorers differ.
        truth = [rng.choice(ner.TAGS, n).tolist() for n in rng.integers(1, 9, rng.integers(1, 5))]
        guess = [[t if rng.random() < 0.7 else str(rng.choice(ner.TAGS)) for t in s] for s in truth]
        expected = precision_recall_fscore_support(truth, guess, average="micro", zero_division=0)
        assert notebook.entity_f1(truth, guess) == pytest.approx(expected[:3]), (truth, guess)
        scores.append(expected[2])
    assert {0, 1} < set(scores)


def test_the_handout_examples(notebook):
    rain = [["rain", "in", "Pune"], ["sun", "in", "Goa"]]
    vocabulary = notebook.build_vocabulary(rain)
    assert (vocabulary["rain"], vocabulary["Goa"]) == (2, 6)
    assert notebook.build_vocabulary(rain, 2) == {"<PAD>": 0, "<UNK>": 1, "in": 2}
    encoded = notebook.encode_and_pad([["rain", "in", "Kochi"], []], vocabulary, 5)
    assert encoded.tolist() == [[2, 3, 1, 0, 0], [0] * 5]
    scores = notebook.entity_f1(ner.tags("Pp.Gg.L"), ner.tags("Pp.GG.l"))
    assert scores == pytest.approx((2 / 4, 2 / 3, 4 / 7))
    masked = notebook.mask_rare_words([["G20", "McLeod", "eSeva", "%"]], {})
    assert masked == [["<UPPER>", "<Title>", "<other>", "<other>"]]


def well_formed(tags):
    return all(new[0] != "I" or old[2:] == new[2:] for old, new in pairwise(["O", *tags]))


def test_best_path_agrees_with_trying_every_path(notebook):
    rng = np.random.default_rng(0)
    names = np.array(notebook.TAGS)
    paths = np.array([p for p in product(range(7), repeat=4) if well_formed(names[list(p)])])
    for probabilities in rng.dirichlet(np.ones(7), (20, 4)):
        best = paths[probabilities[range(4), paths].prod(axis=1).argmax()]
        assert notebook.best_path(probabilities) == names[best].tolist()


def test_the_shipped_sentences_are_what_their_generator_writes(course, tmp_path):
    folder = course.root / "source_data"
    runpy.run_path(str(folder / "make_sentences.py"))["main"](tmp_path)
    for name in ("news.conll", "hinglish.conll"):
        assert (tmp_path / name).read_text("utf-8") == (folder / name).read_text("utf-8")


@pytest.fixture
def load(course, monkeypatch):
    folder = course.root / "source_data"
    monkeypatch.setattr(given, "data_file", lambda name: DataFile(folder / name, False))
    return given.load


def tagged(sentences, tags):
    return [list(zip(*pair, strict=True)) for pair in zip(sentences, tags, strict=True)]


@pytest.mark.parametrize(("name", "count"), [("news.conll", 1500), ("hinglish.conll", 1000)])
def test_held_out_sentences_bring_new_names_and_phrasings(load, name, count):
    corpus = load(name)
    assert (len(corpus.train_sentences), len(corpus.test_sentences)) == (count * 0.8, count * 0.2)
    assert corpus.source == "model-written data"
    for tags in corpus.train_tags + corpus.test_tags:
        assert well_formed(tags) and set(tags) <= set(ner.TAGS)
    known = set(chain(*corpus.train_sentences))
    pairs = list(chain(*tagged(corpus.test_sentences, corpus.test_tags)))
    assert np.mean([word not in known for word, tag in pairs if tag != "O"]) > 0.25
    assert np.mean([word not in known for word, tag in pairs if tag == "O"]) > 0.05


@pytest.mark.parametrize("name", ["news.conll", "hinglish.conll"])
def test_a_lookup_table_does_as_well_as_on_real_news(notebook, load, name):
    corpus = load(name)
    f1 = notebook.entity_f1(corpus.test_tags, notebook.lookup_table(corpus))[2]
    assert f1 == pytest.approx(0.52, abs=0.03)


def test_capitals_mark_an_entity_as_often_as_in_real_news(load):
    news = load("news.conll")
    rows = tagged(news.train_sentences + news.test_sentences, news.train_tags + news.test_tags)
    inside = [tag != "O" for row in rows for word, tag in row[1:] if word[0].isupper()]
    assert np.mean(inside) == pytest.approx(0.56, abs=0.03)


def test_a_long_passage_is_read_in_pieces_and_no_word_loses_its_place():
    def encode(pieces):
        assert max(map(len, pieces)) == given.LONGEST_PIECE
        rows = [[-1 if word == "।" else int(word) for word in piece] for piece in pieces]
        return np.array([row + [0] * (given.LONGEST_PIECE - len(row)) for row in rows])

    passages = [["1", "।", "2"], [str(number) for number in range(3, 100)], ["100"]]
    found = given.Tagger(lambda ids: ids[..., None], encode).probabilities(passages)
    assert [rows[:, 0].tolist() for rows in found] == [[1, -1, 2], list(range(3, 100)), [100]]


def test_a_shape_does_not_spell_out_its_word_in_any_script(notebook):
    shapes = {"Rampurgaon": "Xxx", "G20": "Xdd", "e-Seva": "x-Xxx", "दिल्ली": "xx", "२०२४": "dd"}
    assert {word: notebook.word_shape(word) for word in shapes} == shapes
