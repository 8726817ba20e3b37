"""The folder that a job writes to: what is there already, and what may be replaced."""

from pathlib import Path

from headwise.errors import UsageError
from headwise.model.folder import CARD, MANIFEST, VOCABULARY
from headwise.training.job import Job

CHECKPOINTS = "headwise-checkpoints"


def is_finished(job: Job) -> bool:
    """Whether there is nothing left to resume. Refuses a folder whose contents we would destroy."""
    has_run = any((job.output / CHECKPOINTS).glob("*.safetensors"))
    if job.resume and (has_run or (job.output / MANIFEST).exists()):
        return not has_run
    if not job.overwrite:
        if has_run:
            raise UsageError(f"{job.output} holds an unfinished run; add --resume or --overwrite")
        for pattern in (MANIFEST, VOCABULARY, CARD, "*.onnx"):
            for path in job.output.glob(pattern):
                raise UsageError(f"{path} exists; choose another folder, or add --overwrite")
    return False


def checkpoint_folder(job: Job) -> Path:
    folder = job.output / CHECKPOINTS
    if not job.resume:
        # A teacher's parses stay: they are filed under the teacher and the text.
        for path in folder.glob("*.safetensors"):
            path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
