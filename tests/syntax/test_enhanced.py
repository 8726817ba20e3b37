import io
import json
import lzma
import random
import shutil
import tomllib

import pytest
from helpers import ROOT, official_scores, ready_model, shared_file
from trees import tree

import headwise
from headwise import Sentence, Word
from headwise.model.storage import BUNDLED, read_manifest, read_model
from headwise.syntax.enhanced import enhanced_deps
from headwise.syntax.language_data import UNKNOWN_LANGUAGE, LanguageData
from headwise.training.corpus.language_data import learn_language_data

COLUMNS = ("form", "lemma", "upos", "feats", "head", "deprel")


def data_of(language):
    if not language:
        return UNKNOWN_LANGUAGE
    return LanguageData.from_json(read_manifest(ready_model(language)).language_data)


def enhanced(sentence, data=UNKNOWN_LANGUAGE):
    columns = ([getattr(word, name) for word in sentence.words] for name in COLUMNS)
    for word, deps in zip(sentence.words, enhanced_deps(*columns, data), strict=True):
        word.deps = deps
    return sentence


def changes(sentence):
    words = enhanced(sentence).words
    return {word.form: word.deps for word in words if word.deps != f"{word.head}:{word.deprel}"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "Ann/4/nsubj and/3/cc Bo/1/conj tried/0/root to/6/mark leave/4/xcomp",
            {"Ann": "4:nsubj|6:nsubj:xsubj", "Bo": "1:conj:and|4:nsubj|6:nsubj:xsubj"},
        ),
        (
            "We/2/nsubj grow/0/root or/4/cc buy/2/conj figs/2/obj",
            {"We": "2:nsubj|4:nsubj", "buy": "2:conj:or", "figs": "2:obj|4:obj"},
        ),
        (
            "We/2/nsubj ate/0/root figs/2/obj but/6/cc they/6/nsubj left/2/conj",
            {"left": "2:conj:but"},
        ),
        (
            "He/2/nsubj fell/0/root and/5/cc was/5/aux:pass hurt/2/conj",
            {"He": "2:nsubj|5:nsubj:pass", "hurt": "2:conj:and"},
        ),
        (
            "I/2/nsubj want/0/root it/2/obj to/6/mark be/6/aux:pass sold/2/xcomp",
            {"it": "2:obj|6:nsubj:pass:xsubj"},
        ),
        (
            "figs/0/root ,/3/punct nuts/1/conj or/5/cc dates/1/conj",
            {"nuts": "1:conj:or", "dates": "1:conj:or"},
        ),
        (
            "Go/0/root by/3/case bus/1/obl or/5/cc tram/3/conj or/8/cc on/8/case foot/3/conj",
            {"bus": "1:obl:by", "tram": "1:obl:by|3:conj:or", "foot": "1:obl:on|3:conj:or"},
        ),
        (
            "cooks/0/root who/3/nsubj/PRON/PronType=Rel sing/1/acl:relcl and/5/cc hum/3/conj",
            {"cooks": "0:root|3:nsubj|5:nsubj", "who": "1:ref", "hum": "1:acl:relcl|3:conj:and"},
        ),
        (
            "town/0/root where/4/advmod/ADV/PronType=Rel we/4/nsubj met/1/acl:relcl",
            {"town": "0:root|4:obl", "where": "1:ref"},
        ),
        (
            "figs/0/root we/3/nsubj/PRON/Person=1 try/1/acl:relcl/VERB to/5/mark sell/3/xcomp/VERB",
            {"figs": "0:root|5:obj", "we": "3:nsubj|5:nsubj:xsubj"},
        ),
        (
            "mayor/0/root which/1/acl:relcl/PRON/PronType=Rel she/2/nsubj is/2/cop",
            {"which": "1:acl:relcl|1:ref", "she": "1:nsubj"},
        ),
        (
            "Stay/0/root As/5/mark Long/2/fixed as/2/fixed needed/1/advcl",
            {"needed": "1:advcl:as_long_as"},
        ),
        ("Sing/0/root with/3/case her/1/obl/PRON/Case=Acc", {"her": "1:obl:with"}),
        (
            "Живу/0/root в/3/case центре/1/obl/NOUN/Case=Loc города/3/nmod/NOUN/Case=Gen",
            {"центре": "1:obl:в:loc", "города": "3:nmod:gen"},
        ),
        ("Meet/0/root @/3/case noon/1/obl w./5/case Bo/1/obl", {"Bo": "1:obl:w"}),
    ],
)
def test_each_kind_of_enhancement(words, expected):
    assert changes(tree(words)) == expected


FINITE = "VerbForm=Fin|Number=Sing|Person="
BOOK = "libro/0/root/NOUN/Number=Sing"
ORDER = "juez/2/nsubj {}/0/root {}/4/case policía/2/{} detener/2/xcomp/VERB"


# Each has the languages whose data is tried, where None is the tree alone, then a tree, and then
# the arcs that its words gain.
@pytest.mark.parametrize(
    ("languages", "words", "expected"),
    [
        (
            ["ru", None],
            "девушку/0/root/NOUN которая/3/nsubj/PRON/Case=Nom купила/1/acl:relcl/VERB",
            {"девушку": "3:nsubj", "которая": "1:ref"},
        ),
        (
            ["ru", None],
            "фильм/0/root/NOUN сюжет/4/nsubj которого/2/nmod/PRON/Case=Gen прост/1/acl:relcl",
            {"фильм": "2:nmod", "которого": "1:ref"},
        ),
        (
            ["it", None],
            f"{BOOK} che/4/obj/PRON hai/4/aux/AUX/{FINITE}2 scritto/1/acl:relcl/VERB",
            {"libro": "4:obj", "che": "1:ref"},
        ),
        (
            ["nl", None],
            "pen/0/root waarmee/4/advmod/ADV ik/4/nsubj/PRON/Person=1 schrijf/1/acl:relcl/VERB",
            {"pen": "4:obl", "waarmee": "1:ref"},
        ),
        (["cs"], "otázka/0/root kdo/3/nsubj/PRON/PronType=Int,Rel přijde/1/acl/VERB", {}),
        (
            ["es", None],
            f"{BOOK} que/3/mark/SCONJ leímos/1/acl:relcl/VERB/{FINITE}1",
            {"libro": "3:obj"},
        ),
        (
            ["es"],
            f"{BOOK} que/3/mark/SCONJ escribiste/1/acl:relcl/VERB/{FINITE}3",
            {"libro": "3:obj"},
        ),
        (
            ["es", None],
            f"{BOOK} que/3/mark/SCONJ logra/1/acl:relcl/VERB/{FINITE}3 gustar/3/xcomp/VERB",
            {"libro": "3:nsubj 4:nsubj:xsubj"},
        ),
        (["es"], "día/0/root/NOUN que/3/mark/SCONJ vio/1/acl:relcl/VERB mar/3/obj", {}),
        (
            ["zh", None],
            "买/4/acl:relcl/VERB 房子/1/obj 的/1/mark:rel/SCONJ 女孩/0/root/NOUN",
            {"女孩": "1:nsubj"},
        ),
        (
            ["zh", None],
            "你/2/nsubj/PRON 写/4/acl:relcl/VERB 的/2/mark:rel/SCONJ 书/0/root/NOUN",
            {"书": "2:obj"},
        ),
        (["zh"], "买/4/acl:relcl/VERB 房子/1/obj 的/1/mark:rel/SCONJ 原因/0/root/NOUN", {}),
        ([None], "买/3/acl:relcl/VERB 的/1/mark:rel/SCONJ 书/0/root/NOUN", {}),
        (["ja", None], "家/2/obj 買っ/4/acl/VERB た/2/aux 少女/0/root/NOUN", {"少女": "2:nsubj"}),
        (["ja"], "書か/3/acl/VERB れる/1/aux 本/0/root/NOUN", {"本": "1:nsubj:pass"}),
        (["ja", None], "家/2/obj 買う/4/acl/VERB という/2/mark 噂/0/root/NOUN", {}),
        (
            ["es", None],
            f"carta/2/nsubj/NOUN llegó/0/root/VERB/{FINITE}3 dimos/2/conj/VERB/{FINITE}1",
            {},
        ),
        (
            ["es", None],
            f"Ana/2/nsubj vino/0/root/VERB/{FINITE}3 se/4/expl:pv sentó/2/conj/VERB/{FINITE}3",
            {"Ana": "4:nsubj"},
        ),
        (
            ["cs", None],
            "Dopis/2/nsubj/NOUN přišel/0/root/VERB/Tense=Past|VerbForm=Part|Voice=Act "
            f"četl/2/conj/VERB jsem/3/aux/AUX/{FINITE}1",
            {},
        ),
        (["en"], "Al/2/nsubj came/0/root Bo/4/nsubj saw/2/conj left/2/conj", {"Bo": "5:nsubj"}),
        (["es", None], ORDER.format("ordenó", "a", "obl:arg"), {"policía": "5:nsubj:xsubj"}),
        (["fr"], ORDER.format("ordonne", "à", "obl:arg"), {"policía": "5:nsubj:xsubj"}),
        (["it", "pt"], ORDER.format("autorizza", "a", "obl"), {"policía": "5:nsubj:xsubj"}),
        (["es", "pt"], ORDER.format("promete", "a", "obl:arg"), {"juez": "5:nsubj:xsubj"}),
        (["es"], ORDER.format("acordó", "con", "obl:arg"), {"juez": "5:nsubj:xsubj"}),
        (["es"], "juez/2/nsubj ordenó/0/root detener/2/xcomp/VERB", {}),
        (
            ["de", None],
            "Er/2/nsubj befahl/0/root ihr/2/obl:arg/PRON/Case=Dat gehen/2/xcomp/VERB",
            {"ihr": "4:nsubj:xsubj"},
        ),
        (
            ["ru"],
            "Он/2/nsubj обещал/0/root ей/2/iobj/PRON/Case=Dat прийти/2/xcomp/VERB",
            {"Он": "4:nsubj:xsubj"},
        ),
    ],
)
def test_the_right_actor_or_none(languages, words, expected):
    for language in languages:
        gained = {
            word.form: " ".join(
                arc
                for arc in word.deps.split("|")
                if not arc.startswith(f"{word.head}:{word.deprel}")
            )
            for word in enhanced(tree(words), data_of(language))
        }
        assert {form: arcs for form, arcs in gained.items() if arcs} == expected


@pytest.mark.parametrize("language", ["cs", None])
@pytest.mark.parametrize("rest", ["", " večer/1/obl/NOUN/Case=Acc"])
def test_a_pronouns_case_does_not_depend_on_other_words(language, rest):
    sentence = tree("Mluvil/0/root s/3/case ním/1/obl:arg/PRON/Case=Ins" + rest)
    assert enhanced(sentence, data_of(language)).words[2].deps == "1:obl:arg:s:ins"


@pytest.mark.parametrize(
    ("treebank", "pronouns"),
    [
        ("cs_cac", "který jenž"),
        ("de_gsd", "der welcher"),
        ("es_gsd", "que quien cual"),
        ("fr_gsd", "qui que dont lequel"),
        ("it_markit", "che cui quale"),
        ("nl_alpino", "die dat"),
        ("pt_bosque", "que quem qual"),
        ("ru_gsd", "который"),
    ],
)
def test_on_gold_trees_the_antecedent_takes_its_pronouns_role(treebank, pronouns):
    path = shared_file("treebanks", treebank[:2], f"{treebank}-dev.conllu.xz")
    blocks = lzma.decompress(path.read_bytes()).decode().split("\n\n")
    text = "\n\n".join([block for block in blocks if "\tacl" in block][:200]) + "\n\n"
    data, found = data_of(treebank[:2]), []
    for sentence in headwise.loads(text):
        for word in enhanced(sentence, data):
            clause = sentence.parent(word)
            is_pronoun = word.lemma in pronouns.split() and word.upos in ("PRON", "DET")
            if is_pronoun and word.id < word.head and clause.deprel.startswith("acl"):
                arcs = sentence.parent(clause).deps.split("|")
                found.append(word.deprel == "det" or f"{clause.id}:{word.deprel}" in arcs)
    assert len(found) > 20
    assert sum(found) >= 0.95 * len(found)


def test_language_data_is_derived_from_a_treebank():
    relative = "dom/0/root/NOUN/Case=Nom kiu/3/nsubj/PRON staras/1/acl:relcl/VERB"
    data = learn_language_data([tree(relative), tree("Iras/0/root/VERB/VerbForm=Fin")] * 20)
    assert data == LanguageData(
        relative_words=frozenset(["kiu"]),
        nouns_have_case=True,
        drops_subjects=True,
        plain_acl_relatives=False,
    )
    assert LanguageData.from_json(data.to_json()) == data
    assert learn_language_data([tree(relative)]) == UNKNOWN_LANGUAGE
    gap = "manĝi/3/acl:relcl/VERB de/1/mark:rel pomo/0/root/NOUN"
    verbs = [tree("manĝi/0/root/VERB pomo/1/obj"), tree("iri/0/root/VERB"), tree(gap)]
    data = learn_language_data(verbs * 20)
    assert (data.transitive_verbs, data.intransitive_verbs) == ({"manĝi"}, {"iri"})


def test_training_stores_the_language_data(fast_model):
    assert read_model(fast_model).language_data().drops_subjects is not None


def test_the_ready_models_hold_their_languages_lists():
    tables = tomllib.loads((ROOT / "models" / "languages.toml").read_text("utf-8"))
    del tables["default"]
    for language, table in tables.items():
        lists = LanguageData.from_json(table["language_data"])
        assert lists.to_json().keys() == table["language_data"].keys()
        assert data_of(language) | lists == data_of(language)


def test_a_model_uses_its_language_data_and_works_without(tmp_path, parser):
    def controller(parser):
        sentence = tree("Al/2/nsubj promised/0/root Bo/2/iobj to/5/mark go/2/xcomp/VERB")
        [parsed] = parser.annotate([sentence], keep_arcs=True, keep_tags=True, enhanced=True)
        return [word.form for word in parsed if "xsubj" in word.deps]

    path = shutil.copytree(BUNDLED / "en", tmp_path / "en") / "manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["language_data"]
    path.write_text(json.dumps(manifest))
    assert (controller(parser), controller(headwise.load(path.parent))) == (["Al"], ["Bo"])
    path.write_text(json.dumps(manifest | {"language_data": {"relative_words": True}}))
    with pytest.raises(headwise.ModelError, match="damaged: relative_words must be a string"):
        headwise.load(path.parent)


def random_tree(chance, number):
    relations = "nsubj nsubj:pass csubj obj obl obl:tmod nmod acl acl:relcl acl:relcl advcl xcomp"
    relations += " advcl:relcl conj conj conj cc case case mark fixed advmod aux:pass det ccomp"
    forms = ["of", "İ", "ǅ", "&", "a|b", "a:b", "_", "24", "'s", "ℍ", "在", "a_", "x-y", "ß"]
    feats = ["_", "PronType=Rel", "PronType=Int,Rel", "Case=Acc,Dat", "Case=Gen", "Case=1"]
    order = chance.sample(range(1, (length := chance.randint(1, 12)) + 1), length)
    heads = {word: chance.choice(order[:at] or [0]) for at, word in enumerate(order)}
    words = [
        Word(
            id,
            *chance.choices(forms, k=2),
            upos=chance.choice(["NOUN", "VERB", "PRON", "ADP", "ADV"]),
            feats=chance.choice(feats),
            head=heads[id],
            deprel=chance.choice(relations.split()) if heads[id] else "root",
        )
        for id in range(1, length + 1)
    ]
    text = " ".join(word.form for word in words)
    return Sentence(words, [f"# sent_id = {number}", f"# text = {text}"])


def test_the_graph_of_any_tree_passes_the_official_validator(tmp_path):
    from udtools.validator import Validator

    chance, path, report = random.Random(0), tmp_path / "odd.conllu", io.StringIO()
    data = [data_of(language) for language in (None, "en", "es", "ru")]
    headwise.write([enhanced(random_tree(chance, n), data[n % 4]) for n in range(800)], path)
    state = Validator(lang="ud", level=2, output=report).validate_files([str(path)])
    assert state.passed(), report.getvalue()
    assert path.read_text("utf-8").count(":ref") > 100


def test_elas_from_gold_trees(tmp_path):
    gold = shared_file("treebanks", "en_ewt-dev.conllu")
    data = data_of("en")
    headwise.write([enhanced(one, data) for one in headwise.read(gold)], tmp_path / "system.conllu")
    assert official_scores(gold, tmp_path / "system.conllu")["elas"] > 99.3


def test_each_of_the_k_best_trees_has_its_own_enhanced_arcs(parser):
    words = parser.tokenize("She promised him to leave early and rest.")
    [ranked] = parser.k_best(words, 8, enhanced=True)
    found = [[word.deps for word in sentence] for sentence in ranked]
    for word in (word for sentence in ranked for word in sentence):
        word.deps = "_"
    expected = parser.annotate(ranked, keep_tags=True, keep_arcs=True, enhanced=True)
    assert found == [[word.deps for word in sentence] for sentence in expected]
    assert len(set(map(tuple, found))) > 4
