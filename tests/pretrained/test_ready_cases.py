"""Each ready model on what its users type. All cases are model-labelled."""

import re
from functools import cache

from cases import assert_share_passes, read_cases
from helpers import ready_model, shared_file

import headwise

# `|` parts words that have no space between them, `¦` parts sentences, and `a=b+c` is a token
# of several words. Each language follows its own treebank.
CASES = {
    "cs": [
        "Dne 3|. října 1990 přijel prof. Novák do Prahy|. ¦ Ve 20|. století to nešlo|.",
        "Řekl|: „|Kdybych=Když+bych to věděl|, přišel bych např. v 19.30|.|“",
        "V obci (|1967|) žilo 16,5 % lidí (|asi 45|)|.",
        "Chceš|-|li|, abychom=aby+bychom přišli|, zavolej|.",
    ],
    "de": [
        "Am=An+dem 3. Oktober 1990 trat die DDR bei|. ¦ Er wurde 1987 geboren|. ¦ Sie nicht|.",
        "Dr. Müller sagte|: „|Das war z. B. für ca. 16,5 Mio. Menschen ein Neuanfang|.|“",
        "Wir gehen zum=zu+dem Bahnhof|, ins=in+das Kino und ans=an+das Meer|.",
        "Der 1. FC Köln gewann 3:1 um 20.15 Uhr|, d.h. vor 1.250 Zuschauern|.",
        "»|Was heißt ‚|Heimat|‘|?|«|, fragte sie|.",
    ],
    "es": [
        "El Sr. García y la Dra. López llegaron a EE. UU. el 3 de octubre|. ¦ Él no volvió|.",
        "¿|Quieres dármelo=dar+me+lo|? ¦ ¡|Dámelo=Da+me+lo ahora|! ¦ Vamos al=a+el parque|.",
        "Dijo|: «|Subió un 16,5 % hasta los 1.250 euros|»|. ¦ Vive en el 3.º piso|, n.º 12|.",
        "—|¿|Vienes|? —|preguntó ella|. ¦ Trabaja en I. A. desde 2020|.",
        "Pidió que lo intentase antes de apagar las velas e irse=ir+se|.",
    ],
    "fr": [
        "M. Dupont est arrivé aux=à+les États-Unis le 1er octobre|. ¦ Il n'|est pas revenu|.",
        "L'|homme qu’|elle a vu aujourd'hui a|-t-il parlé ? ¦ Donne|-le|-moi|, dit|-elle|.",
        "Il a dit : « Le prix a monté de 16,5 %|. » ¦ Puis il est parti (|voir p. 45|)|.",
        "Elle part|. ¦ « Viens|-tu ? » demanda|-t-elle à Aix-en-Provence|.",
        "Il habite près des=de+les maisons du=de+le sud-est|. ¦ Ce sont des amis|.",
    ],
    "it": [
        "Il sig. Rossi e la dott.ssa Bianchi arrivarono dall'=da+l'|Italia|. ¦ Lui non tornò|.",
        "Voglio dirglielo=dir+glie+lo all’=a+l’|alba|, ma non c'|è un po' di tempo|.",
        "Disse|: «|È salito del=di+il 16,5|% a 1.250 euro|»|. ¦ Poi uscì (|vedi pag. 45|)|.",
        "— Vieni|? — chiese lei|. ¦ Il prof. Verdi abita al=a+il 3° piano|, n. 12|.",
    ],
    "ja": [
        "2020|年|10|月|3|日|、|田中|さん|は|「|明日|は|雨|が|降る|でしょう|。|」|と|言っ|た|。",
        "本当|です|か|？¦私|は|行き|ませ|ん|でし|た|。",
    ],
    "nl": [
        'Dr. J. de Vries zei|: "|Dat is o.a. voor ca. 16,5 mln. mensen een nieuw begin|.|"',
        "We gaan naar 's-Hertogenbosch|, d.w.z. met z'n tweeën|. ¦ Het was de 19e eeuw|.",
        "Zo'n prijs voor twee auto's is € 1.250,50|. ¦ ‘|Niets|,|’ zei de oud-minister|.",
        "De in- en uitgang staan op blz. 12 (|zie nr. 4|)|.",
    ],
    "pt": [
        "O Sr. Silva e a Dra. Costa chegaram ao=a+o Brasil em 1990|. ¦ Ele não voltou|.",
        "Vou fazê-lo=fazê+lo amanhã|, disse-nos=disse+nos ela|.",
        "Trata-se=Trata+se do=de+o guarda-chuva|. ¦ Mora no=em+o 3º andar|, nº 12|.",
        "Disse|: «|Subiu 16,5|% para R$ 1.250,50|»|. ¦ Depois saiu (|ver pág. 45|)|.",
        "— Você vem|? — perguntou o ex-presidente|. ¦ Ele nos viu nos=em+os jardins|.",
    ],
    "ru": [
        "3 октября 1990 г. проф. А. С. Иванов сказал|: «|Это было начало|»|. ¦ Он ушёл|.",
        "В 19-м веке кто-то жил в г. Санкт-Петербурге на ул. Ленина|.",
        "Счёт был 3:1|, т.е. из-за дождя (|см. с. 12|) игра по-прежнему шла|.",
    ],
    "zh": [
        "他|在|北京|工作|。¦“|我们|明天|休息|。|”¦他们|都|走|了|。",
        "他|在|北京|工作|。¦我們|明天|休息|。",
    ],
}


@cache
def parser_for(language):
    return headwise.load(ready_model(language), threads=1)


def marked(sentence):
    pieces = []
    for token in sentence.tokens:
        words = [word.form for word in sentence.words[token.first - 1 : token.last]]
        pieces += [token.form, f"={'+'.join(words)}" * (len(words) > 1), "| "[token.space_after]]
    return "".join(pieces[:-1])


def test_nearly_all_words_and_sentences_are_right():
    cases, wrong = [(language, case) for language in CASES for case in CASES[language]], {}
    for language, case in cases:
        text = re.sub(r"=[^ |]+|\||¦ ?", "", case)
        found = [marked(sentence) for sentence in parser_for(language).parse(text)]
        if found != [sentence.strip() for sentence in case.split("¦")]:
            wrong[case] = found
    assert len(wrong) <= 0.1 * len(cases), wrong


def test_english_cuts_nothing_but_the_possessive_off_a_name():
    names = ["Macron", "Chopin", "Gresham", "Aguilera", "Osborn", "Fresno", "Callahan", "Reyes"]
    text = " ".join(f"We saw {name}'s vacant BMWs." for name in names)
    found = [[word.form for word in sentence[2:-1]] for sentence in headwise.load().parse(text)]
    assert found == [[name, "'s", "vacant", "BMWs"] for name in names]


def test_english_leaves_a_compound_that_it_knows_whole():
    words = ["My", "setup", "grinds", "buckwheat", "and", "sugarcane"]
    assert [word.form for word in headwise.load().parse(" ".join(words))[0]] == words


def test_nearly_all_cases_from_bug_reports_pass():
    cases = read_cases(shared_file("inputs", "languages.jsonl"))
    documents = (parser_for(case["language"]).parse(case["text"]) for case in cases)
    assert_share_passes(0.95, cases, documents)
