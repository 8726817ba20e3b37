"""What no model may remember: e-mail addresses, handles, URLs and phone numbers."""

import re

_ADDRESS = re.compile(
    r"@[\w.]|\w@|://|\bwww\.|\bmailto:|[\w-]\.[a-z]{2,6}/\w"
    r"|\w\.(?:com|org|net|edu|gov|mil|info|biz|io|(?:co|ac|org)\.[a-z]{2})\b",
    re.IGNORECASE,
)
_PHONE_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){6}|\d{3}[-/]\d{3}")


def is_personal(text: str) -> bool:
    """It errs towards yes, since a model loses little by not knowing a rare string."""
    return not text.isalpha() and bool(_ADDRESS.search(text) or _PHONE_NUMBER.search(text))
