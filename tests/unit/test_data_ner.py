import shutil

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.core.errors import UserError
from importers.entities import read_entities

CLEAN = "Asha\tB-PER\nRao\tI-PER\nleft\tO\n\n#Pune\tB-LOC\n#\tO\nNA\tO\n\n"


def read(tmp_path, text):
    path = tmp_path / "corpus.txt"
    path.write_bytes(text.encode("utf-8"))
    return read_entities(path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n"),
        "token\ttag\n" + CLEAN,
        "Asha I-PER\nRao I-PER\nleft O\n\n\n#Pune I-LOC\n# O\nNA I-MISC",
        "Asha\tB-Person\nRao  E-Person\nleft\tO\n\n#Pune\tS-GPE\n#\tO\nNA\tO\n",
        "Asha N B-NP B-PER\nRao N I-NP I-PER\nleft V B-VP O\n\n"
        "#Pune N B-NP B-LOC\n# X O O\nNA X O O\n",
        "# text = Asha\n1\tAsha\tB-PER\t-\n2\tRao\tI-PER\t-\n3\tleft\tO\t-\n\n"
        "# id = 2\n1\t#Pune\tB-LOC\t-\n2\t#\tO\t-\n3\tNA\tO\t-\n",
        "Sent,Word,Tag\ns 0,Asha,B-Per\ns\xa00,Rao,I-Per\ns 0,left,Other\n"
        '""\ns 1,#Pune,B-Loc\ns 1,#,Other\ns 1,NA,Other\n',
        "Sentence #;Word;POS;Tag\n1;Asha;N;B-per\n;Rao;N;I-per\n;left;V;O\n"
        "2;#Pune;N;B-geo\n;#;X;O\n;NA;X;O\n",
        "Sent,Word,Tag\n,Asha,B-PER\n,Rao,I-PER\n,left,O\n,,\n,#Pune,B-LOC\n,#,O\n,NA,O\n",
    ],
)
def test_every_layout_gives_the_same_sentences(tmp_path, text):
    assert read(tmp_path, text).text == CLEAN


def test_neighbouring_entities_stay_apart(tmp_path):
    tags = "I-PER B-PER I-ORG I-MISC I-ORG S-ORG B-LOC E-LOC I-LOC I-FAC"
    imported = read(tmp_path, "".join(f"x {tag}\n" for tag in tags.split()) + "\nx I-FAC\n")
    expected = "B-PER B-PER B-ORG O B-ORG B-ORG B-LOC I-LOC B-LOC B-LOC B-LOC"
    assert " ".join(imported.text.split()[1::2]) == expected
    assert imported.summary == "2 sentences (11 tokens; 2 PER, 3 ORG, 4 LOC)"
    assert imported.notes == [
        "Entities of other kinds, now O: 1 MISC.",
        "Entities that did not open with B-, and now do: 6.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "-DOCSTART-\tone.txt\n\nNew Delhi\tB-LOC\n\n-DOCSTART-\ttwo.txt\n\nपुणे\tB-LOC\n",
        "New Delhi\tB-LOC\n\n-DOCSTART- O\n\nपुणे\tB-LOC\n\n-DOCSTART- O\n",
        "# newdoc id = 1\n1\tNew Delhi\tB-LOC\n\n# newdoc id = 2\n1\tपुणे\tB-LOC\n",
    ],
)
def test_each_article_opens_with_a_marker(tmp_path, text):
    expected = "-DOCSTART-\tO\n\nNew Delhi\tB-LOC\n\n-DOCSTART-\tO\n\nपुणे\tB-LOC\n\n"
    assert read(tmp_path, text).text == expected


def test_a_blank_token_is_reported(tmp_path):
    imported = read(tmp_path, "Word,Tag\nAsha,B-PER\n\xa0,O\n")
    assert imported.text == "Asha\tB-PER\n\n"
    assert imported.notes == ["Lines skipped for having a blank token: 3."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column of tags"),
        ("Just some prose.\n", "no column of tags"),
        ("Word,Tag\nleft,O\n", "no token tagged"),
        ("Asha B-PER\nRao\n", "line 2: expected 2 columns, not 1"),
        ("Asha B-PER\nRao X-PER\n", "line 2: 'X-PER' is not a tag"),
        ("Word,Tag\nAsha,B-PER\n,,O\n", "line 3: a token that holds"),
        ('Word,Tag\n",O\nAsha,B-PER\n",O\n', "line 2: a token that holds"),
    ],
)
def test_bad_input_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("arguments", "name", "text"),
    [
        (["ner"], "news.conll", CLEAN),
        (["ner", "--hinglish"], "hinglish.conll", CLEAN),
        (["ner", "--hindi"], "hindi.conll", CLEAN),
        pytest.param(["text"], "text.txt", "A line.\n" * 3000, id="text"),
        (["nifty"], "nifty.csv", "Date,Close\n2024-01-12,21894.55\n"),
    ],
)
def test_imports_land_where_notebooks_look(tmp_path, course, arguments, name, text):
    shutil.copy(course.root / "grading.yml", tmp_path)
    (tmp_path / "source").write_text(text, encoding="utf-8")
    out = tmp_path / "source_data/real" / name
    command = ["data", *arguments, "--course", str(tmp_path)]
    assert CliRunner().invoke(main, [*command, str(tmp_path / "source")]).exit_code == 0
    assert out.read_text(encoding="utf-8") == text
    assert "would overwrite" in CliRunner().invoke(main, [*command, str(out)]).output


@pytest.mark.parametrize(
    ("name", "articles", "tokens", "entities"),
    [
        ("worldwide_india_per_org_loc.conll", 71, 47_905, [907, 831, 981]),
        ("hinglish_tweets_singh2018.csv", 0, 68_506 - 13, [2153, 1434, 764]),  # 13 are blank.
        ("wikigold.conll", 145, 39_007, [934, 898, 1014]),
        ("uner_english_pud.iob2", 397, 21_176, [414, 235, 426]),
    ],
)
def test_real_corpora(shared, tmp_path, name, articles, tokens, entities):
    text = read_entities(shared / "data/ner" / name).text
    assert text.count("-DOCSTART-\tO\n\n") == articles
    assert text.count("\t") == tokens + articles
    assert [text.count(f"\tB-{kind}\n") for kind in ("PER", "ORG", "LOC")] == entities
    assert read(tmp_path, text).text == text
