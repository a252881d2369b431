"""Loading, batching, tables and plots for ner.ipynb. No graded answer needs this file."""

import html
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, display
from sklearn.decomposition import PCA

from autograder import data_file

plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})

LONGEST_PIECE = 40
SENTENCE_ENDS = (".", "?", "!", "।")
COLOURS = {"PER": "#ffdfba", "ORG": "#cfe3ff", "LOC": "#cdeed5"}
DOT_COLOURS = {"not a name": "0.7", "PER": "#d9730d", "ORG": "#1f6fb2", "LOC": "#2e8b46"}
FEWEST_USES = 5  # The row of a rarer word has had too few updates to say much.

Rows = list[list[str]]  # The words, or the tags, of each sentence.


@dataclass(frozen=True)
class Corpus:
    """Tagged text. A passage of real news can be a whole paragraph.

    Training passages are cut into pieces that fit a model. Held-out passages are left whole,
    so that a cut cannot change the entities that are scored.
    """

    train_sentences: Rows
    train_tags: Rows
    test_sentences: Rows
    test_tags: Rows
    source: str

    @property
    def longest(self) -> int:
        """The most words that a model has to read at once."""
        return max(map(len, self.train_sentences + _pieces(self.test_sentences)))


def available(name: str) -> bool:
    return data_file(name).path.is_file()


def load(name: str) -> Corpus:
    """Read a corpus, less repeats. Hold out every fifth article, or else every fifth passage."""
    path, real = data_file(name)
    text = path.read_text(encoding="utf-8-sig")
    has_articles = text.startswith("-DOCSTART-")
    corpus = Corpus([], [], [], [], "real data" if real else "model-written data")
    seen, article = set(), -1
    for block in text.strip("\n").split("\n\n"):
        words, tags = zip(*(line.split("\t") for line in block.split("\n")), strict=True)
        if words[0] == "-DOCSTART-" or not has_articles:
            article += 1
        if words[0] == "-DOCSTART-" or words in seen:
            continue
        seen.add(words)
        if article % 5 == 0:
            corpus.test_sentences.append(list(words))
            corpus.test_tags.append(list(tags))
        else:
            for cut in _cuts(list(words)):
                corpus.train_sentences.append(list(words[cut]))
                corpus.train_tags.append(list(tags[cut]))
    return corpus


def _cuts(words: list[str]) -> Iterator[slice]:
    start = 0
    for end, word in enumerate(words, 1):
        if word in SENTENCE_ENDS or end - start == LONGEST_PIECE or end == len(words):
            yield slice(start, end)
            start = end


def _pieces(passages: Rows) -> Rows:
    return [words[cut] for words in passages for cut in _cuts(words)]


@dataclass(frozen=True)
class Tagger:
    """A trained model, and the function that turns sentences into its input."""

    model: Any
    encode: Callable[[Rows], Any]

    def probabilities(self, passages: Rows) -> list[np.ndarray]:
        """For each passage, an array of shape (words, tags). A long one is read piece by piece."""
        pieces = _pieces(passages)
        padded = np.asarray(self.model(self.encode(pieces)))
        joined = np.concatenate([padded[k, : len(piece)] for k, piece in enumerate(pieces)])
        return np.split(joined, np.cumsum([len(words) for words in passages])[:-1])


def show(words: list[str], tags: list[str], caption: str = "") -> None:
    """Display a sentence with its names in colour."""
    marked = [
        f'<span style="background: {COLOURS[tag[2:]]}; color: black; padding: 2px 4px">'
        f"{html.escape(word)} <small><b>{tag}</b></small></span>"
        if tag != "O"
        else html.escape(word)
        for word, tag in zip(words, tags, strict=True)
    ]
    line = f"<small><i>{html.escape(caption)}</i></small> {' '.join(marked)}"
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore" style="line-height: 2">{line}</div>'))


def describe(corpus: Corpus) -> None:
    """Print a corpus's size, and show its first three sentences."""
    sizes = len(corpus.train_sentences), len(corpus.test_sentences)
    print(f"{sizes[0]:,} sentences to train on, {sizes[1]:,} passages held out ({corpus.source})")
    for words, tags in zip(corpus.train_sentences[:3], corpus.train_tags, strict=False):
        show(words, tags)


def show_mistakes(corpus: Corpus, predicted: Rows, count: int = 3) -> None:
    print(f"The first held-out passages that it gets wrong ({corpus.source}):")
    passages = zip(corpus.test_sentences, corpus.test_tags, predicted, strict=True)
    for words, tags, guess in [p for p in passages if p[1] != p[2]][:count]:
        show(words, tags, "right answer:")
        show(words, guess, "the model:")


def scores(corpus: Corpus, predictions: dict[str, Rows], entity_scores: Callable) -> pd.DataFrame:
    """A row for each tagger. `entity_scores(true, predicted)` gives precision, recall and F1."""
    truth = np.concatenate(corpus.test_tags)
    rows = {
        name: [np.mean(np.concatenate(tags) == truth), *entity_scores(corpus.test_tags, tags)]
        for name, tags in predictions.items()
    }
    table = pd.DataFrame(rows, index=["word accuracy", "precision", "recall", "F1"]).T
    return table.rename_axis(columns=f"held out, {corpus.source}").round(3)


def errors_by_word(
    corpus: Corpus, predictions: dict[str, Rows], known: dict[str, int]
) -> pd.DataFrame:
    """For each tagger, how its wrong tags divide between known words and new ones."""
    is_new = np.array([word not in known for words in corpus.test_sentences for word in words])
    truth = np.concatenate(corpus.test_tags)
    rows = {}
    for name, tags in predictions.items():
        wrong = np.concatenate(tags) != truth
        on_new = np.sum(wrong & is_new)
        rows[name] = {
            "known words wrong": np.sum(wrong & ~is_new) / max(np.sum(~is_new), 1),
            "new words wrong": on_new / max(np.sum(is_new), 1),
            "share of errors on new words": on_new / max(np.sum(wrong), 1),
        }
    title = f"{is_new.mean():.0%} of held-out words are new ({corpus.source})"
    return pd.DataFrame(rows).T.map("{:.1%}".format).rename_axis(columns=title)


def show_embedding(corpus: Corpus, known: dict[str, int], table: np.ndarray) -> None:
    """Plot the rows of the common training words, and list the neighbours of one of each type."""
    uses: dict[str, Counter] = defaultdict(Counter)
    for words, tags in zip(corpus.train_sentences, corpus.train_tags, strict=True):
        for word, tag in zip(words, tags, strict=True):
            uses[word][tag[2:] or "not a name"] += 1
    common = sorted(uses, key=lambda word: -uses[word].total())
    common = np.array([word for word in common if uses[word].total() >= FEWEST_USES])
    types = np.array([uses[word].most_common(1)[0][0] for word in common])
    rows = table[[known[word] for word in common]]
    directions = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    points = PCA(2, random_state=0).fit_transform(directions)

    _, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for kind, colour in DOT_COLOURS.items():
        axes.plot(*points[types == kind].T, ".", color=colour, alpha=0.7, label=kind)
        for first in np.flatnonzero(types == kind)[:1]:
            nearest = np.argsort(-directions @ directions[first])[1:7]
            print(f"Nearest to {str(common[first])!r} ({kind}):", *common[nearest], sep="  ")
    axes.set(xlabel="first principal component", ylabel="second principal component")
    axes.set_title(f"The embedding of {len(common):,} common words ({corpus.source})")
    axes.legend(title="usual tag", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    plt.show()


def plot_unseen(corpus: Corpus, known: dict[str, int]) -> None:
    """Plot the share of held-out words that the vocabulary lacks, for each type of word."""
    is_new = pd.Series([word not in known for words in corpus.test_sentences for word in words])
    types = [tag[2:] or "not a name" for tags in corpus.test_tags for tag in tags]
    axes = (100 * is_new.groupby(types).mean()).plot.barh(figsize=(7, 2.2))
    axes.bar_label(axes.containers[0], fmt="%.0f%%", padding=3)
    axes.set(xlabel="% of held-out words with no id", xlim=(0, 100))
    axes.set_title(f"Which words are new? ({corpus.source})")
    plt.show()


def plot_f1(corpus: Corpus, table: pd.DataFrame) -> None:
    axes = table["F1"].plot.barh(figsize=(7, 3.3))
    axes.bar_label(axes.containers[0], fmt="%.2f", padding=3)
    axes.set(xlabel="entity F1 on held-out articles", xlim=(0, 1.1))
    axes.set_title(f"How much did each idea help? ({corpus.source})")
    axes.invert_yaxis()
    plt.show()
