"""Multiword tokens, on tiny invented treebanks. All cases are model-labelled."""

import contextlib
import itertools
import random

import pytest
from helpers import TINY

import headwise
from headwise.batch import Batch
from headwise.model.storage import read_model
from headwise.model.vocabulary import (
    Clitics,
    LemmatizerVocabulary,
    MultiwordVocabulary,
    Tail,
    Vocabulary,
)
from headwise.segmentation.multiwords import MultiwordExpander, parts_of
from headwise.segmentation.tokens import Tokens, joined
from headwise.training.corpus.dataset import Dataset, Source
from headwise.training.segmenter.multiwords import learn_multiwords
from headwise.training.segmenter.teacher import TeacherTokens

EMPTY = MultiwordVocabulary()


def conllu(lines):
    """A token is `form/UPOS/lemma`, or `form=word+word` with such words."""
    blocks = []
    for line in lines:
        rows, id = [], 0
        for token in line.split():
            form, _, words = token.rpartition("=")
            if form:
                rows.append(f"{id + 1}-{id + words.count('+') + 1}\t{form}" + "\t_" * 8)
            for id, word in enumerate(words.split("+"), id + 1):  # noqa: B020
                own, upos, lemma, *_ = *word.split("/"), "NOUN" * ("/" not in word) or "_", "_"
                arc = "0\troot" if id == 1 else "1\tdep"
                rows.append(f"{id}\t{own}\t{lemma}\t{upos}\t_\t_\t{arc}\t_\t_")
        blocks.append("\n".join(rows) + "\n\n")
    return "".join(blocks)


def learn(*treebanks, raw="", initial=EMPTY, parses=(), listed=None):
    gold, teacher = [list(headwise.loads(conllu(lines))) for lines in treebanks], None
    with contextlib.closing(Dataset()) as dataset:
        if parses:
            batch = Batch.of_sentences(list(headwise.loads(conllu(parses))))
            dataset.add(batch, Source.TEACHER, tokenized=True)
            teacher = TeacherTokens(dataset, {})
        learned = learn_multiwords(gold, [raw], initial, teacher, listed or {})
    return Vocabulary.from_bytes(Vocabulary(multiwords=learned).to_bytes()).multiwords


def words_of(vocabulary, *texts, nouns=""):
    lemmatizer = LemmatizerVocabulary(attested={"NOUN": nouns})
    token = MultiwordExpander(Vocabulary(multiwords=vocabulary, lemmatizer=lemmatizer)).token
    text = joined(texts)
    tokens = Tokens.locate(texts, text, [token(form) for form in text.split()])
    tokens.split_multiwords()
    return " ".join(tokens.forms)


def tagged(words, upos):
    return " ".join(f"{word}/{upos}" for word in words.split())


SPANISH = [
    "hablarle=hablar/VERB+le/PRON comerlo=comer/VERB+lo/PRON lavarse=lavar/VERB+se/PRON",
    "tomarme=tomar/VERB+me/PRON mirarlo=mirar/VERB+lo/PRON ponerse=poner/VERB+se/PRON",
    "cómpralo=compra/VERB+lo/PRON mírame=mira/VERB+me/PRON llevándose=llevando/VERB+se/PRON",
    "tómaselo=toma/VERB+se/PRON+lo/PRON déjamelo=deja/VERB+me/PRON+lo/PRON",
    tagged("da compra mira toma deja comer tomar enseña cantar", "VERB") + " os/PRON",
    "pelo clase calle cielo firme modelo valle suelo base uniforme ángulo pétalo título",
]
PORTUGUESE = [
    "vendê-lo=vender/VERB+lo/PRON comê-la=comer/VERB+la/PRON bebê-lo=beber/VERB+lo/PRON",
    "levá-lo=levar/VERB+lo/PRON trata-se=trata/VERB+se/PRON far-se-ia=faria/VERB+se/PRON",
    "ver-se-ia=veria/VERB+se/PRON guarda-chuva no=em/ADP+o/DET",
    tagged("fazer diria faria veria vender comer trata", "VERB"),
]
NOS = ["nos=em/ADP+os/DET nos=em/ADP+os/DET nos/PRON chuva guarda fala-se=fala/VERB+se/PRON"]
ITALIAN = [
    "darglielo=dar/VERB+glie/PRON+lo/PRON farlo=far/VERB+lo/PRON vederla=veder/VERB+la/PRON",
    "dirlo=dir/VERB+lo/PRON dell'=di/ADP+l'/DET cielo tavolo scuola",
]
GERMAN = [
    "zum=zu/ADP+dem/DET beim=bei/ADP+dem/DET fürs=für/ADP+das/DET ins=in/ADP+das/DET",
    tagged("zu bei für in durch unter aus", "ADP") + " Haus Baum Turm Autos Auto",
]
CZECH = [
    "aby=aby/SCONJ+by/AUX abych=aby/SCONJ+bych/AUX kdybys=když/SCONJ+bys/AUX když/SCONJ ryby kluby"
]


@pytest.mark.parametrize(
    ("treebank", "raw", "text", "words"),
    [
        (SPANISH, "", "dámelo Dámelo DÁMELO", "da me lo Da me lo DA ME LO"),
        (SPANISH, "", "da\u0301melo enséñame", "da me lo enseña me"),
        (SPANISH, "", "cantarlo saltarse", "cantar lo saltar se"),
        (SPANISH, "", "hielo frase círculo pelo lo", "hielo frase círculo pelo lo"),
        (SPANISH, "hablaros tomaros", "comeros", "comer os"),
        (PORTUGUESE, "", "fazê-lo dir-se-ia Fala-se", "fazer lo diria se Fala se"),
        (PORTUGUESE, "", "dir-lo-ia vendê-la-ia levá-la", "diria lo venderia la levar la"),
        (PORTUGUESE, "comer-se-emos", "vender-se-emos ir-se-ei", "venderemos se ir-se-ei"),
        (PORTUGUESE, "", "guarda-sol -se no nº", "guarda-sol -se em o nº"),
        (PORTUGUESE + NOS, "diria-nos faria-nos", "veria-nos nos", "veria nos em os"),
        (PORTUGUESE + NOS, "chuva-nos guarda-nos", "veria-nos", "veria-nos"),
        (ITALIAN, "", "dirglielo dell' Dell’", "dir glie lo di l' Di l’"),
        ([*ITALIAN, "dallo=da/VERB+lo/PRON farmi=far/VERB+mi/PRON"], "", "dammi", "da mi"),
        ([*ITALIAN, "sà=si/PRON+ha/AUX mi/PRON"], "", "sà mià", "si ha mià"),
        (GERMAN, "", "Zum durchs unterm", "Zu dem durch das unter dem"),
        (GERMAN, "", "aus Raum Kinos", "aus Raum Kinos"),
        (CZECH, "byste abyste", "kdyby abys kdybyste chyby", "když by aby bys když byste chyby"),
    ],
)
def test_unseen_tokens_are_rewritten(treebank, raw, text, words):
    assert words_of(learn(treebank, raw=raw), text) == words


@pytest.mark.parametrize(
    ("token", "words", "parts"),
    [
        ("Zum", ["zu", "dem"], [("Zu", 0, 3), ("dem", 0, 3)]),
        ("ZUM", ["zu", "dem"], [("ZU", 0, 3), ("DEM", 0, 3)]),
        ("CAN’T", ["ca", "n't"], [("CA", 0, 2), ("N’T", 2, 5)]),
        ("Cafe\u0301's", ["café", "'s"], [("Cafe\u0301", 0, 5), ("'s", 5, 7)]),
    ],
)
def test_words_follow_the_typed_form(token, words, parts):
    assert parts_of(token, words, [1]) == parts


def with_des(nouns="prix nom fin", verbs="voit mange a"):
    lines = [f"le {noun} des=de/ADP+les/DET gens" for noun in nouns.split()]
    lines += [f"il {verb} des/DET/un gens" for verb in verbs.split()]
    return [*lines * 2, "il a un/DET/un chat", "le nom du=de/ADP+le/DET chat"]


def test_the_neighbours_decide_an_ambiguous_token():
    vocabulary = learn(with_des())
    assert words_of(vocabulary, "il mange des noix") == "il mange des noix"
    assert words_of(vocabulary, "le prix des noix") == "le prix de les noix"


def test_raw_text_teaches_more_neighbours():
    raw = "Elle offre un livre. Sa couleur du jour. " * 30
    text = "on offre des noix , leur couleur des noix"
    assert words_of(learn(with_des(), raw=raw), text) == text.replace("ur des", "ur de les")
    swapped = learn(with_des(), raw="Elle offre du livre. Sa couleur un jour. " * 30)
    assert words_of(swapped, text) == text.replace("re des", "re de les")


def test_the_teacher_chooses_the_tokens_and_the_treebank_their_words():
    parses = [*SPANISH, "cantarlo/NOUN enséñalo=ensé/VERB+ñalo/PRON ponte=pon/VERB+te/PRON"]
    text = "cantarlo enséñalo ponte"
    assert words_of(learn(SPANISH), text) == "cantar lo enseña lo ponte"
    assert words_of(learn(SPANISH, parses=parses), text) == "cantarlo enseña lo pon te"


@pytest.mark.parametrize("other", ["", " zum=zu/ADP+dem/DET"])
def test_a_teacher_with_other_conventions_is_ignored(other):
    parses = ["hablarle comerlo lavarse cantarlo" + other] * 9
    assert words_of(learn(SPANISH, parses=parses), "cantarlo comerlo") == "cantar lo comer lo"


def test_the_teachers_choices_are_learned_only_where_the_neighbours_explain_them():
    gold, split = ["passa pelo=por/ADP+o/DET rio"], "pelo=por/ADP+o/DET"
    vocabulary = learn(gold, parses=[f"vai {split} mar"] * 200 + ["tem o pelo/NOUN macio"] * 12)
    assert words_of(vocabulary, "o pelo dele", "vai pelo sul") == "o pelo dele vai por o sul"
    assert not learn(gold, parses=[f"vai {split} mar"] * 200 + ["vai pelo mar"] * 12).contexts


def test_a_raised_letter_makes_another_token():
    parses = ["mora no=em/ADP+o/DET 3 andar"] * 20 + ["casa nº 3"] * 60
    assert words_of(learn(PORTUGUESE, parses=parses), "casa no 3 nº 3") == "casa em o 3 nº 3"


def test_a_listed_noun_is_whole_after_a_determiner_that_the_token_never_follows():
    split, nouns = "pelo=por/ADP+o/DET", "o/DET rio de/ADP todo/DET mar"
    gold, parses = [f"passa {split} rio"], [f"vai/VERB {split} mar {nouns}"] * 200
    parses += [f"de/ADP todo/DET {split} mar"] * 50
    text = "o pelo , todo pelo , de pelo"
    vocabulary = learn(gold, parses=parses, listed={"NOUN": {"pelo"}})
    assert words_of(vocabulary, text) == "o pelo , todo por o , de por o"
    assert "pelo" not in words_of(learn(gold, parses=parses), text)


def test_a_lexicon_tells_words_from_hosts_with_clitics():
    parses, text = [*SPANISH, "tomalo/VERB"], "tomalo hazlo déjalo cantarle"
    listed = {"VERB": {"toma", "deja"}, "NOUN": {"cantarle"}}
    assert words_of(learn(SPANISH, parses=parses), text) == "tomalo hazlo deja lo cantar le"
    vocabulary = learn(SPANISH, parses=parses, listed=listed)
    assert words_of(vocabulary, text) == "toma lo hazlo deja lo cantarle"


ENGLISH = [
    "gonna=gon/VERB+na/PART wanna=wan/VERB+na/PART lets=let/VERB+s/PRON thats=that/PRON+s/AUX",
    "dog's=dog/NOUN+'s/PART cat's=cat/NOUN+'s/PART make/VERB take/VERB give/VERB 'em/PRON",
]


def test_a_list_of_lemmas_makes_no_clitic_of_an_inflection():
    parses = [*ENGLISH, tagged("makes takes gives", "VERB")]
    listed = {"VERB": {"make", "take", "give", "let"}}
    vocabulary = learn(ENGLISH, parses=parses, listed=listed)
    assert words_of(vocabulary, "makes takes gives lets") == "makes takes gives let s"


def test_a_teachers_splits_of_names_and_known_words_are_not_learned():
    slips = "to/ADP Donna=Don/PROPN+na/PROPN henna=hen/NOUN+na/NOUN 'em='e/PRON+m/PRON"
    parses = [*ENGLISH, *[slips, "Tryna=Try/VERB+na/PART", "Kinna=Kin/ADV+na/ADV"] * 9]
    vocabulary = learn(ENGLISH, parses=parses, listed={"NOUN": {"henna", "tryna"}, "VERB": {"try"}})
    assert words_of(vocabulary, "Donna henna 'em tryna kinna") == "Donna henna 'em try na kin na"


def test_a_possessive_without_its_apostrophe_is_not_learned():
    slips = ["bakers=baker/NOUN+s/PART", "thats=that/PRON+s/AUX", "men's=men/NOUN+'s/PART"]
    gold = list(headwise.loads(conllu(slips)))
    for sentence in gold:
        sentence[-1].feats = "Typo=Yes"
    vocabulary = learn_multiwords([gold], [], EMPTY, None, {})
    assert words_of(vocabulary, "bakers thats men's") == "bakers that s men 's"


@pytest.mark.parametrize(
    ("is_cautious", "words"),
    [
        (True, "Macron 's Gordon 's henna BMWs WAN NA try na kin na"),
        (False, "Macr on 's Gordo n's hen na BMW s WAN NA try na kin na"),
    ],
)
def test_the_rules_leave_lemmas_acronyms_and_the_letters_before_a_mark(is_cautious, words):
    tails = {
        tail: Tail(words=[tail], tags=["_", "VERB"], most=2, changes=[["", "", ""]])
        for tail in ("'s", "n's", "on", "na", "s")
    }
    # Every reading is likely, and one that cuts more off is likelier.
    weights = {"": 1.0, "3acr": 1.0, "tn's": 0.5}
    rules = Clitics(tails, {"VERB 1 3 4": "try"}, weights)
    vocabulary = MultiwordVocabulary(clitics=rules, is_cautious=is_cautious)
    text = "Macron's Gordon's henna BMWs WANNA tryna kinna"
    assert words_of(vocabulary, text, nouns="henna tryna") == words


def test_a_token_that_the_teacher_should_have_split_is_no_host():
    hosts = [f"{letter}anta" for letter in "abcdefghijklmnopqrstuvwxyz"]
    gold = [*SPANISH, *(f"{host}me={host}/VERB+me/PRON" for host in hosts)]
    parses, listed = [*gold, "prestame/VERB compra/VERB"], {"VERB": {"presta", "compra"}}
    known = " ".join(learn(gold, parses=parses, listed=listed).clitics.hosts.values()).split()
    assert "compra" in known
    assert "prestame" not in known


def test_a_teacher_knows_the_words_of_a_fused_conjunction():
    gold = ["aby=aby/SCONJ+by/AUX abych=aby/SCONJ+bych/AUX když/SCONJ kdy/SCONJ"]
    assert words_of(learn(gold, parses=[*gold, "kdyby=když/SCONJ+by/AUX"]), "kdyby") == "když by"


def test_a_teacher_outvotes_a_slip_of_the_treebank():
    gold = [*ITALIAN, "amarlo=amar/VERB+li/PRON"]
    parses = [*ITALIAN, "amarlo=amar/VERB+lo/PRON"]
    assert words_of(learn(gold, parses=parses), "amarlo") == "amar lo"


def test_another_text_is_no_neighbour():
    vocabulary = learn(with_des())
    alone = words_of(vocabulary, "des noix")
    for other in ("il mange", "le prix"):
        assert words_of(vocabulary, other, "des noix") == f"{other} {alone}"


def test_the_first_treebank_has_its_way():
    hosts = ["fazê", "comê", "vendê", "bebê"]
    as_typed = [f"{host}-lo={host}/VERB+lo/PRON" for host in hosts] + ["nesta/DET num/DET"]
    rewritten = [f"{host}-lo={host[:-1]}er/VERB+lo/PRON" for host in ("fazê", "dizê", "metê")]
    rewritten += ["nesta=em/ADP+esta/DET desta=de/ADP+esta/DET no=em/ADP+o/DET"] * 5
    text = "fazê-lo dizê-lo comê-lo batê-lo nesta desta no"
    assert words_of(learn(as_typed, rewritten), text) == (
        "fazê lo dizê lo comê lo batê lo nesta desta em o"
    )
    assert words_of(learn(rewritten, as_typed), text) == (
        "fazer lo dizer lo comer lo bater lo em esta de esta em o"
    )


def test_only_the_first_treebank_adds_letters_to_a_stem():
    dialect = [f"{stem}lo={stem}r/VERB+lo/PRON" for stem in ("ve", "busca", "deja", "lleva")]
    assert words_of(learn(SPANISH, dialect), "velo cantase cantarse") == "velo cantase cantar se"
    assert words_of(learn(dialect, SPANISH), "velo cantalo") == "ver lo cantar lo"


def test_several_languages_share_only_a_dictionary():
    vocabulary = learn(GERMAN, SPANISH)
    assert words_of(vocabulary, "zum comerlo durchs") == "zu dem comer lo durchs"


def test_fine_tuning_keeps_what_it_does_not_contradict():
    initial = learn(SPANISH + with_des())
    tuned = learn(["cantarlo il voit des/DET gens", "subirte=subir/VERB+te/PRON"], initial=initial)
    assert words_of(initial, "cantarlo tomarte") == "cantar lo tomarte"
    assert words_of(tuned, "cantarlo tomarte dámelo") == "cantarlo tomar te da me lo"
    assert words_of(tuned, "le prix des noix") == "le prix de les noix"


def test_nothing_personal_is_learned():
    personal = ["ana@example.com", "www.example.org", "555-123-4567"]
    lines = [f"{text}lo={text}/VERB+lo/PRON {text}/VERB des/DET/un {text}" for text in personal]
    raw = " ".join(f"{text} un {text} du {text}lo" for text in personal * 9)
    stored = repr(learn(SPANISH + with_des() + lines * 3, raw=raw))
    assert "comer" in stored
    assert [text for text in ("example", "555", "4567") if text in stored] == []


def test_a_trained_model_rewrites_with_offsets_and_valid_output(tmp_path):
    lines = SPANISH + with_des()
    chance = random.Random(0)
    (tmp_path / "train.conllu").write_text(
        conllu(chance.sample(lines * 6, 6 * len(lines))), "utf-8"
    )
    settings = TINY | {"epochs": 1, "sentences.epochs": 1}
    model = headwise.train(
        tmp_path / "train.conllu",
        dev=tmp_path / "train.conllu",
        output=tmp_path / "model",
        settings=settings,
        threads=1,
    )
    assert read_model(model).vocabulary().multiwords.clitics
    text = "Dámelo cantarlo il mange des gens le prix des gens"
    (sentence,) = headwise.load(model).parse(text, lines=True)
    found = [(word.form, text[word.start : word.end]) for word in sentence.words]
    assert found[:5] == [
        *itertools.product(["Da", "me", "lo"], ["Dámelo"]),
        ("cantar", "cantar"),
        ("lo", "lo"),
    ]
    assert [form for form, typed in found if typed == "des"] == ["des", "de", "les"]
    assert [token.form for token in sentence.tokens] == text.split()
