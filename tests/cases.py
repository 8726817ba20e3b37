"""Small cases of what people really write, each a text and one thing that its parse must have."""

import json
from collections import defaultdict


def read_cases(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def passes(case, sentences):
    words = [word for sentence in sentences for word in sentence]
    if "sentences" in case:
        return [sentence.text for sentence in sentences] == case["sentences"]
    if "lemma" in case:
        return case["lemma"] in [[word.form, word.lemma] for word in words]
    if "feature" in case:
        return case["feature"] in [
            [w.form, feature] for w in words for feature in w.feats.split("|")
        ]
    if "arc" in case:
        return case["arc"] in [
            [w.form, w.deprel.partition(":")[0], s[w.head - 1].form if w.head else "ROOT"]
            for s in sentences
            for w in s
        ]
    if "words" in case:
        return case["words"] in [
            [token.form, [word.form.lower() for word in s.words[token.first - 1 : token.last]]]
            for s in sentences
            for token in s.tokens
        ]
    forms = [token.form for sentence in sentences for token in sentence.tokens]
    wanted = case.get("tokens") or [case["token"]]
    return any(forms[at : at + len(wanted)] == wanted for at in range(len(forms)))


def assert_share_passes(share, cases, documents):
    failed = defaultdict(list)
    for case, document in zip(cases, documents, strict=True):
        if not passes(case, document.sentences):
            failed[case["kind"]].append(case["text"])
    assert cases
    assert sum(map(len, failed.values())) <= (1 - share) * len(cases), dict(failed)
