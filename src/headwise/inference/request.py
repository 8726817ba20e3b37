"""What one call asks of a parse, beyond the best tree."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Request:
    keep_tags: bool = False
    keep_arcs: bool = False
    probabilities: bool = False


PLAIN = Request()
