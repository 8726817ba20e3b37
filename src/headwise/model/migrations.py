"""What earlier releases stored, in today's terms. No other module reads an earlier format."""

from collections.abc import Mapping
from typing import Any

import msgspec

from headwise.model.vocabulary import Vocabulary

# The graph of word vectors that the sentence splitter of format 1 reads.
FORMAT_1_EMBEDDING = "sentences-embedding"
_COMMON_WORDS = 1500


def upgraded_files(version: int, files: dict[str, bytes]) -> dict[str, bytes]:
    """Give the splitter of format 1 its own word vectors, so that fine-tuning cannot move them."""
    if version >= 3 or b"embeddings" not in files.get("sentences.onnx", b""):
        return files
    return files | {f"{FORMAT_1_EMBEDDING}.onnx": files.get("embedding.onnx", b"")}


def upgraded_vocabulary(files: Mapping[str, bytes]) -> Vocabulary:
    """Formats 1 and 2 had one flat record, and format 2 a second file for the lemmatizer."""
    old = msgspec.json.decode(files["vocabulary.json"], type=dict)
    lemmas = msgspec.json.decode(files.get("lemmas.json", b"{}"), type=dict)

    def fields(*names: str, **renamed: str) -> dict[str, Any]:
        pairs = {**dict(zip(names, names, strict=True)), **renamed}.items()
        return {new: old[name] for new, name in pairs if name in old}

    embedding = fields("words", "spellings", "input_column", "input_tags", "variants")
    embedding["ignores_stress"] = False
    has_format_1_splitter = f"{FORMAT_1_EMBEDDING}.onnx" in files
    records = {
        "embedding": embedding | fields("subwords"),
        "parser": {"labels": old["labels"], "root_labels": old["root_labels"]},
        "tagger": fields("tags"),
        "lemmatizer": {
            **fields(rules="lemma_rules", dictionary="lemmas"),
            "paradigms": lemmas.get("habits", {}),
            "attested": lemmas.get("attested", {}),
            "exceptions": {
                upos: "\n".join(map("\t".join, forms.items()))
                for upos, forms in lemmas.get("inflected", {}).items()
            },
            "ignores_stress": False,
            "has_closed_classes": False,
        },
        "tokenizer": {
            **fields("whole_chunks", "whole_endings", "split_words", "loose_marks", "grams"),
            **fields("variants", subwords="token_subwords"),
            "common_words": [c[1:] for c in old.get("cues", [])[:_COMMON_WORDS] if c[0] == "w"],
            "dictionary": _by_frequency(old["words"][: old.get("sought_words", 0)]),
        },
        "multiwords": {
            **fields("clitics", dictionary="multiwords", contexts="split_contexts"),
            "is_cautious": False,
        },
        "sentences": {
            **fields("word_uses", features="cues"),
            "starters": None,
            "reads_dialogue": False,
            "format_1_embedding": embedding if has_format_1_splitter else None,
        },
    }
    return msgspec.convert(records, Vocabulary)


def _by_frequency(words: list[str]) -> list[str]:
    """The tokenizer of format 2 graded the words of its dictionary by their rank."""
    groups = words[:3000], words[3000:10_000], words[10_000:]
    return ["\n".join(group) for group in groups] if words else []


def upgraded_settings(settings: Mapping[str, object]) -> dict[str, object]:
    """A recipe's settings under today's names. `segmenter_format` was 0 for no segmenter."""
    upgraded = dict(settings)
    if "segmenter_format" in upgraded:
        upgraded["segmenter"] = str(upgraded.pop("segmenter_format")) != "0"
    return upgraded


def settings_of_stored_weights(shapes: Mapping[str, list[int]]) -> dict[str, object]:
    """Runs of formats 1 and 2 stored no recipe, but their weights show the network's sizes."""
    places = {
        "word_size": ("embedding.words.weight", 1),
        "spelling_size": ("embedding.spellings.weight", 1),
        "hidden_size": ("encoder.layers.0.0.weight_hh_l0", 1),
        "scorer_size": ("scorer.head.weight", 0),
        "labeller_size": ("label_hidden.weight", 0),
        "tagger_size": ("tag_hidden.weight", 0),
    }
    sizes = {key: shapes[name][axis] for key, (name, axis) in places.items() if name in shapes}
    return {**sizes, "layers": sum(name.endswith(".0.weight_hh_l0") for name in shapes)}
