"""What each lesson's prose concludes, as assertions on all that its solution prints."""

import re


def rows(printed, name):
    """The numbers of each table row that has this name."""
    lines = re.findall(rf"(?m)^{re.escape(name)}  +([\d., %]+)$", printed)
    return [[float(n) for n in re.findall(r"[\d.]+", line.replace(",", ""))] for line in lines]


def memory(printed):
    """A gated cell has a row for recall, ending at T = 40, and one for counting, from T = 12."""
    names = "GRU", "GRU, opened", "LSTM", "LSTM, opened"
    recall, counting = ({name: rows(printed, name)[k] for name in names} for k in (0, 1))
    assert min(recall["GRU"][-1], recall["LSTM, opened"][-1]) > recall["LSTM"][-1] + 20
    assert min(row[0] for row in counting.values()) >= 90
    doubled = [counting[name][1] for name in names]
    assert min(doubled[2:]) > max(doubled[:2]) + 10
    assert "differs" not in printed


def nifty(printed):
    naive = rows(printed, "tomorrow = today")[0][0]
    for scaler in ("scaler on training days", "scaler fitted on all days"):
        assert rows(printed, f"LSTM on levels, {scaler}")[0][0] > 1.5 * naive
    gains = re.findall(r"Gain on the naive MAE: (\S+) ± (\S+)", printed)
    (on_index, _), (on_planted, margin) = (map(float, pair) for pair in gains)
    assert on_index < 2 and on_planted > max(margin, 4)
    change, size = map(float, re.findall(r"the change: +(\S+)", printed))
    assert size > abs(change) + 0.1


def ner(printed):
    def f1(tagger):
        return rows(printed, tagger)[0][-1]

    assert f1("rare words masked") > f1("BiLSTM on words")
    assert f1("four views") > max(f1("one view"), f1("four views, forward only")) + 0.03
    shares = re.findall(r"([\d.]+)%", "".join(re.findall(r"BiLSTM on words .*%", printed)))
    assert float(shares[1]) > 3 * float(shares[0])  # Wrong tags on new words, and on known ones.


def fraud(printed):
    names = "trees, one transaction", "LSTM, one transaction", "LSTM, 12 transactions"
    trees, newest, history = (rows(printed, name)[0][-1] for name in names)
    assert abs(newest - trees) < 4 and 0.4 < history / trees < 0.7
    assert rows(printed, "your design")[0][-1] < 10


def text(printed):
    """On the Python reference. On the novel the 5-gram table beats the network."""
    table = min(rows(printed, f"{size}-gram table")[0][0] for size in (3, 5, 7))
    network = float(re.search(r"network, with .* ([\d.]+)", printed)[1])
    assert rows(printed, "network and 5-gram together")[0][0] < network < table


def attention(printed):
    """The columns are the lengths 5, 10, 20, 30, 40, 50 and 60."""
    (plain,), (attending,) = rows(printed, "without attention"), rows(printed, "with attention")
    assert plain[0] >= 90 and plain[3] <= 60
    assert min(attending[:5]) >= 85 and attending[6] < attending[4] - 5
    assert "your scores and Keras's is 0.000" in printed


CONCLUSIONS = {
    "02_memory": memory,
    "03_nifty": nifty,
    "04_ner": ner,
    "05_fraud": fraud,
    "06_text": text,
    "07_attention": attention,
}
