"""A model on disk: a manifest, and the files whose checksums it lists. See docs/models.md."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, get_origin

from headwise.decoding import ALGORITHMS
from headwise.errors import ModelError
from headwise.formats.files import StrPath, replacing
from headwise.model.hub import repository_of
from headwise.model.vocabulary import Vocabulary

FORMAT_VERSION = 1
MANIFEST, VOCABULARY, CARD = "manifest.json", "vocabulary.json", "README.md"
ENCODER_CONFIGURATION = "transformer.json"
BUNDLED = Path(__file__).parent.parent / "pretrained"
DEFAULT_MODEL = "en"
PRECISIONS = ("int8", "float32")


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int
    headwise_version: str
    decoder: str
    recipe: dict[str, Any]
    training: dict[str, Any]
    data: list[dict[str, Any]]
    dev_scores: dict[str, dict[str, float]]
    files: dict[str, str]
    # Fitted on dev. Without it, confidences are the network's own probabilities.
    calibration: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """A model's checked contents, in memory."""

    name: str
    manifest: Manifest
    files: dict[str, bytes]

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise ModelError(f"{self.name}: {MANIFEST} lists no {name}; the model is damaged")
        return self.files[name]

    def vocabulary(self) -> Vocabulary:
        try:
            return Vocabulary.from_json(self.file(VOCABULARY))
        except (ValueError, TypeError, KeyError) as error:
            raise ModelError(f"{self.name}: {VOCABULARY} is damaged") from error


def graph_file(graph: str, precision: str | None = None) -> str:
    return f"{graph}.{precision}.onnx" if precision else f"{graph}.onnx"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def find_model(model: StrPath) -> Path:
    """A bundled model's name means that model wherever we run; `./en` is a folder."""
    if repository := repository_of(model):
        return repository.download(MANIFEST).parent
    bundled = sorted(path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}"))
    if model in bundled:
        return BUNDLED / model
    if not (Path(model) / MANIFEST).is_file():
        raise ModelError(
            f"{model}: neither a folder with a {MANIFEST} nor a bundled model "
            f"({', '.join(bundled)})"
        )
    return Path(model)


def read_model(model: StrPath) -> Model:
    folder, repository = find_model(model), repository_of(model)
    manifest = _read_manifest(folder / MANIFEST)
    files = {}
    for name, expected in manifest.files.items():
        path = folder / name
        if repository:
            # From the manifest's commit, even if the branch has moved since.
            path = repository.download(name, commit=folder.name)
        elif not name.isprintable() or path.resolve().parent != folder.resolve():
            raise ModelError(f"{folder / MANIFEST}: {name!r} points outside the model's folder")
        if not path.is_file():
            raise ModelError(f"{path} is missing; copy the whole model folder again")
        files[name] = path.read_bytes()
        if checksum(files[name]) != expected:
            raise ModelError(f"{path} is damaged: its checksum differs; copy the model again")
    return Model(str(model), manifest, files)


def _read_manifest(path: Path) -> Manifest:
    try:
        content = {"calibration": {}} | json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise ModelError(
                f"{path}: format version {version} is newer than this headwise reads "
                f"({FORMAT_VERSION}); upgrade headwise"
            )
        for entry in fields(Manifest):
            kind: Any = get_origin(entry.type) or entry.type
            if not isinstance(content[entry.name], kind):
                raise TypeError(f"{entry.name} is no {kind.__name__}")
        if content["decoder"] not in ALGORITHMS:
            raise ValueError(f"no decoder is called {content['decoder']!r}")
        return Manifest(**{entry.name: content[entry.name] for entry in fields(Manifest)})
    except KeyError as error:
        raise ModelError(f"{path} is damaged: it lacks {error}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged: {error}") from error


def write_model(model: Model, card: str, folder: Path) -> None:
    """The manifest comes last, so a folder that has a new one is whole."""
    manifest = json.dumps(asdict(model.manifest), indent=2) + "\n"
    for name, content in {**model.files, CARD: card.encode(), MANIFEST: manifest.encode()}.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
