"""Lemmas that exist, in a made-up language, and no personal data in a model."""

import gzip
import re
from dataclasses import replace

import pytest
from helpers import BRIEF, toy_treebank
from trees import tree

import headwise
from headwise import Sentence, Word
from headwise.batch import Batch
from headwise.formats.word_lists import read_lexicon
from headwise.model.lemmas import LemmaRule
from headwise.model.privacy import is_personal
from headwise.model.storage import read_model
from headwise.model.vocabulary import LemmatizerVocabulary, Paradigm
from headwise.parsing.lemmatizer import Lemmatizer
from headwise.training.corpus.dataset import Dataset, Entry, Source
from headwise.training.corpus.lexicon import Lexicon
from headwise.training.parser.lemmas import learn_lemmatizer

SAME, DROP_S, DROP_ES = (LemmaRule(old_suffix=end, casing="lower") for end in ("", "s", "es"))
RULES = [SAME, DROP_S, DROP_ES]
ONE, MANY, NAME, NUMBER = (
    (upos, xpos, "_") for upos, xpos in [("NOUN", "1"), ("NOUN", "2"), ("PROPN", "_"), ("NUM", "_")]
)


@pytest.fixture(scope="module")
def lemmatizer():
    words = []
    for number, stem in enumerate(a + b for a in "bdfgk" for b in ("al", "om", "un", "it", "ep")):
        pairs = [(stem, stem, ONE), (stem + "s", stem, MANY), (stem + "xes", stem + "x", MANY)]
        pairs += [(stem.title(), stem.title(), NAME), (f"{number},000", f"{number}000", NUMBER)]
        words += [Word(1, form, lemma, *tag) for form, lemma, tag in pairs]
    text = ["A plome, plome and plomes. One plomes, a len, a len, a slipe. vore@x.org vore@x.org"]
    dataset, earlier = Dataset().add_gold([Sentence(words)]), LemmatizerVocabulary(rules=RULES)
    learned = learn_lemmatizer(dataset, {"NOUN": {"mus", "lens", "rose", "ris"}}, text, earlier)
    return Lemmatizer(replace(learned, exceptions={"NOUN": "mise\tmus\nrose\tris\naxes\tax\taxe"}))


@pytest.mark.parametrize(
    ("form", "upos", "lemma"),
    [("vámi", "PRON", "vy"), ("vaše", "PRON", "vaš"), ("vámi", "DET", "vám"), ("vámi", "X", "vám")],
)
def test_an_unseen_pronoun_gets_the_lemma_of_one_that_starts_alike(form, upos, lemma):
    vocabulary = LemmatizerVocabulary(
        rules=[LemmaRule(old_suffix=form[-1])],
        dictionary={"vám\tPRON": "vy", "tobě\tPRON": "ty", "vám\tX": "vy", "ten\tDET": "ten"},
        paradigms={f"{upos}\t_\t_": Paradigm([0])},
    )
    assert Lemmatizer(vocabulary).derive(form, (upos, "_", "_"), 0) == lemma
    older = Lemmatizer(replace(vocabulary, has_closed_classes=False))
    assert older.derive(form, (upos, "_", "_"), 0) == form[:-1]


@pytest.mark.parametrize(("listed", "lemma"), [({"VERB": {"zuper"}}, "zuper"), ({}, "zupiar")])
def test_a_listed_verb_is_found_by_the_rule_of_another_tag(listed, lemma):
    present, past = (("VERB", "_", f"Tense={tense}") for tense in ("Pres", "Imp"))
    words = [Word(1, stem + "amos", stem + "ar", *present) for stem in ("fal", "lav", "tom")]
    words += [Word(1, stem + "iamos", stem + "er", *past) for stem in ("com", "beb", "viv")]
    learned = learn_lemmatizer(
        Dataset().add_gold([Sentence(words)]), listed, [], LemmatizerVocabulary()
    )
    guess = learned.rules.index(LemmaRule.between("falamos", "falar"))
    assert Lemmatizer(learned).derive("zupiamos", present, guess) == lemma


@pytest.mark.parametrize(
    ("form", "tag", "guess", "lemma"),
    [
        ("plomes", MANY, DROP_ES, "plome"),  # the text has it
        ("slipes", MANY, DROP_ES, "slip"),  # once is no evidence
        ("vores", MANY, DROP_ES, "vor"),  # nor is an address
        ("Mise", MANY, SAME, "mus"),
        ("lens", MANY, DROP_S, "lens"),  # the lexicon comes before the text
        ("rose", ONE, SAME, "rose"),
        ("rose", MANY, SAME, "ris"),
        ("axes", MANY, DROP_S, "axe"),  # of two listed lemmas, the network picks one
        ("axes", MANY, SAME, "ax"),
        ("ко\u0301шкаs", MANY, DROP_S, "кошка"),
        ("«", ONE, SAME, "«"),
        ("tralis", ONE, DROP_S, "tralis"),
        ("Agnes", NAME, DROP_S, "Agnes"),
        ("Nº", ONE, SAME, "nº"),
        ("km²", MANY, SAME, "km²"),
        ("12,500", NUMBER, SAME, "12500"),
        ("7,5", NUMBER, SAME, "7,5"),
        ("https://example.org/As", MANY, DROP_S, "https://example.org/As"),
        ("plomes", ("VERB", "_", "_"), DROP_ES, "plom"),  # nothing is known of the tag
    ],
)
def test_the_evidence_corrects_the_networks_guess(lemmatizer, form, tag, guess, lemma):
    assert lemmatizer.derive(form, tag, RULES.index(guess)) == lemma


@pytest.mark.parametrize(("form", "lemma"), [("Mise", "Mus"), ("mise", "mus")])
def test_an_irregular_lemma_keeps_its_forms_capital_where_the_rule_does(form, lemma):
    vocabulary = LemmatizerVocabulary(
        rules=[LemmaRule(casing="keep")],
        paradigms={"\t".join(MANY): Paradigm([0])},
        exceptions={"NOUN": "mise\tmus"},
    )
    assert Lemmatizer(vocabulary).derive(form, MANY, 0) == lemma


def rows(text):
    return [tuple(row.split()) for row in text.split(",")]


GOLD = rows(
    "ward werden VERB,ward werden VERB,holt holt VERB,Kin Kind NOUN,Kins Kind NOUN,"
    "bootshaus boot_haus NOUN"
) + [(f"a{letter}er", f"a{letter}er", "ADJ") for letter in "bcdfghjklmn"]
LISTED = rows(
    "hilfst helfen VERB,ward warden VERB,holt holen VERB,bist sein VERB,Kin Kin NOUN,Kins Kin NOUN,"
    "Kinen Kin NOUN,bootshaus boothaus NOUN,bootshäuser boothaus NOUN,ежа еж NOUN,wach wachen VERB,"
    "wach wecken VERB,glasses glasses NOUN,glass glass NOUN,zoer zo ADJ"
) + [(f"a{letter}er", f"a{letter}", "ADJ") for letter in "bcdfghjklmn"]


@pytest.mark.parametrize(
    ("form", "upos", "teachers", "corrected"),
    [
        ("Hilfst", "VERB", "Hilfsen", "helfen"),
        ("bist", "AUX", "bisten", "sein"),
        ("wach", "VERB", "wecken", "wecken"),  # any listed lemma stands
        ("neu", "VERB", "neuen", "neuen"),  # as does that of a form that is not listed
        ("glasses", "NOUN", "glass", "glass"),  # or only as a headword
        ("ward", "VERB", "warden", "werden"),  # the treebank decides
        ("holt", "VERB", "holt", "holen"),  # but for a slip
        ("Kinen", "NOUN", "Kine", "Kind"),  # its name for a lemma holds for all the forms
        ("bootshäuser", "NOUN", "bootshäus", "boot_haus"),
        ("zoer", "ADJ", "zoer", "zoer"),  # its adjectives follow another convention
        ("ёжа", "NOUN", "ёж", "ёж"),
        ("ежа\u0301", "NOUN", "ежа", "еж"),
    ],
)
def test_a_lexicon_corrects_the_teacher_by_the_treebanks_conventions(
    form, upos, teachers, corrected
):
    dataset = Dataset().add_gold([Sentence([Word(1, *row)]) for row in GOLD])
    entry = Entry(form, teachers, upos, "_", "_", Source.TEACHER)
    assert Lexicon(LISTED, dataset).corrected(entry).lemma == corrected


def test_plurals_that_are_headwords_too_cast_no_doubt_on_the_irregular_ones():
    stems = [letter + "ap" for letter in "bcdfgklmnrst"]
    listed = [(word, word, "NOUN") for stem in stems for word in (stem, stem + "s")]
    plural = ("NOUN", "_", "Number=Plur")
    gold = Dataset().add_gold([Sentence([Word(1, stem + "s", stem, *plural)]) for stem in stems])
    lexicon = Lexicon([*listed, ("geese", "goose", "NOUN")], gold)
    assert lexicon.corrected(Entry("geese", "gees", *plural, Source.TEACHER)).lemma == "goose"


def test_a_student_invents_no_lemma_for_a_listed_form(tmp_path):
    def with_rows(text, *words):
        rows = (
            f"1\t{form}\t{lemma}\tVERB\tV\t_\t0\troot\t_\t_\n"
            "2\tab\tab\tADP\tA\t_\t1\tcompound:prt\t_\t_\n\n"
            for form, lemma in words
        )
        return text + "".join(rows) * 25

    three = "1\t3\ttrois\tNUM\tN\t_\t0\troot\t_\t_\n\n" * 5
    (tmp_path / "gold.conllu").write_text(with_rows(toy_treebank(40) + three, ("ruft", "ab_rufen")))
    (tmp_path / "parses.conllu").write_text(
        with_rows(toy_treebank(99, 1), ("hilfst", "ab_hilfsen"))
    )
    listed = "hilfst helfen VERB,war sein VERB,lacht lachen VERB"
    (tmp_path / "lexicon.tsv").write_text("".join("\t".join(row) + "\n" for row in rows(listed)))
    model = headwise.distill(
        tmp_path / "parses.conllu",
        gold=tmp_path / "gold.conllu",
        lexicon=tmp_path / "lexicon.tsv",
        output=tmp_path / "model",
        settings=BRIEF | {"distill.batch_words": 100, "distill.passes": 4, "segmenter": False},
        threads=1,
    )
    given = [[Word(1, form, upos="VERB")] for form in ("hilfst", "war", "lacht")]
    given += [
        [Word(1, "3", upos="NUM")],
        [Word(1, "hilfst"), Word(2, "ab", head=1, deprel="compound:prt")],
    ]
    parsed = headwise.load(model).annotate(map(Sentence, given), keep_tags=True, keep_arcs=True)
    assert [s.words[0].lemma for s in parsed] == ["helfen", "sein", "lachen", "3", "ab_helfen"]
    # A rule already gives the regular form.
    assert "lacht" not in read_model(model).vocabulary().lemmatizer.exceptions["VERB"]


def test_a_lexicon_as_people_save_it(tmp_path):
    path = tmp_path / "lexicon.tsv"
    path.write_bytes("\ufeff# forms\r\nmice\tmouse\tNOUN\t\r\n\r\nwent \tgo\tVERB".encode())
    assert list(read_lexicon(path, None)) == [("mice", "mouse", "NOUN"), ("went", "go", "VERB")]
    path.write_text("mice\tmouse\tNOUN\nwent,go,VERB\n")
    with pytest.raises(headwise.InputError, match=r"lexicon.tsv, line 2: .* tabs"):
        list(read_lexicon(path, None))


PERSONAL = [
    "kim@example.com",
    "Kim@CORP",
    "www.example.org/kim",
    "555-0100-22",
    "http://kim.example",
]


def test_the_treebank_and_not_the_teacher_says_whether_a_number_keeps_its_separators():
    def numbers(count, lemma):
        return [Sentence([Word(1, f"{n},000", lemma.format(n), *NUMBER) for n in range(count)])]

    dataset = Dataset().add_gold(numbers(25, "{}000"))
    dataset.add(Batch.of_sentences(numbers(200, "{},000")), Source.TEACHER)
    learned = learn_lemmatizer(dataset, {}, [], LemmatizerVocabulary())
    assert Lemmatizer(learned).derive("460,000", NUMBER, 0) == "460000"


def test_what_counts_as_personal():
    assert all(map(is_personal, PERSONAL))
    assert not any(map(is_personal, ["@", "e.g.", "U.S.", "1,250,000", "12/05/2001", "and/or"]))


def test_a_model_keeps_its_origins_and_none_of_its_datas_addresses(tmp_path):
    rows = [
        f"1\t{form}\t{form}\tX\tX\t_\t0\troot\t_\t_\n\n"
        f"1\tKim\tKimLee{number}atCORP\tX\tX\t_\t0\troot\t_\t_\n"
        "2\tLee\t_\tX\tX\t_\t1\tgoeswith\t_\t_\n\n"
        for number, form in enumerate(PERSONAL)
    ]
    (tmp_path / "train.conllu").write_text(toy_treebank(30) + "".join(rows) * 5)
    (tmp_path / "raw.txt").write_text(f"Der balon ruft {' '.join(PERSONAL)}.\n\n" * 20)
    (tmp_path / "lexicon.tsv").write_text("".join(f"{x}\t{x}\tX\n" for x in [*PERSONAL, "zorbon"]))
    folder = headwise.train(
        tmp_path / "train.conllu",
        output=tmp_path / "model",
        text=tmp_path / "raw.txt",
        lexicon=tmp_path / "lexicon.tsv",
        settings=BRIEF,
        threads=1,
        language="xx",
        licence="CC0 1.0",
        credits="A made-up treebank",
    )
    assert "zorbon" in read_model(folder).vocabulary().lemmatizer.attested["X"]
    stored = gzip.decompress((folder / "vocabulary.json.gz").read_bytes())
    assert not re.findall(rb"(?i)kim[@.]\w|example\.|atcorp|\d{3}-\d{4}", stored)
    info = headwise.load(folder).info
    assert (info["language"], info["licence"]) == ("xx", "CC0 1.0")
    assert "- Credit: A made-up treebank" in (folder / "README.md").read_text()


@pytest.mark.parametrize(
    ("words", "lemma"),
    [
        ("wijzen/0/root/VERB af/1/compound:prt/ADP", "af_wijzen"),
        ("wijzen/0/root/VERB tot/1/compound:prt/NOUN", "wijzen"),
        ("wijzen/0/root/VERB af/1/compound:prt/ADP stand/2/fixed/NOUN", "wijzen"),
        ("afwijzen/0/root/VERB", "af_wijzen"),
        ("afzies/0/root/VERB", "af_zie"),
        ("afkoms/0/root/VERB", "afkoms"),
    ],
)
def test_a_separable_verb_has_one_lemma_and_an_idiom_is_none(words, lemma):
    vocabulary = LemmatizerVocabulary(
        rules=RULES,
        paradigms={"VERB\t_\t_": Paradigm([0, 1])},
        attested={"VERB": "af_wijzen afwijzen wijzen af_gaan af_doen zie"},
        particle_joiner="_",
    )
    lemmatizer, batch = Lemmatizer(vocabulary), Batch.of_sentences([tree(words)])
    batch.lemmas[0] = lemmatizer.derive(batch.forms[0], ("VERB", "_", "_"), 0)
    lemmatizer.separable_verbs.join_particles(batch, ["_"] * len(batch.forms))
    assert batch.lemmas[0] == lemma
