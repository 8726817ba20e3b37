"""What is read off a finished tree. It works on columns, so that a Sentence can offer it."""

# The value of a column that is not set.
UNSET = "_"
NO_SPACE_AFTER = "SpaceAfter=No"


def has_space(misc: str) -> bool:
    return misc == UNSET or NO_SPACE_AFTER not in misc.split("|")


def features_of(feats: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in feats.split("|") if pair not in (UNSET, ""))
    return {key: value for key, _, value in pairs}
