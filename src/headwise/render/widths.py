"""How wide text will be at most, in fonts that only the viewer knows.

Pictures ask for a monospaced font. What it lacks comes from other fonts, whose letters may be over
twice as wide as a terminal's cell. The figures here are from the Noto Sans family.
"""

import regex

# In em.
CELL = 0.61
_KINDS = [
    (0.0, r"[\p{Mn}\p{Cf}]"),
    (1.4, r"[\p{Extended_Pictographic}\p{Emoji_Presentation}\p{Taml}\p{Mlym}\p{Sinh}\p{Mymr}]"),
    (1.22, r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]"),
    (2.4, r"[\p{Xsux}\p{Arabic_Presentation_Forms_A}⸺⸻]"),
    (CELL, r"[\x20-\u052f\p{Latn}\p{Grek}\p{Hebr}\p{Arab}\p{Thai}\p{Laoo}\p{General_Punctuation}]"),
    (0.8, r"[\p{Deva}\p{Beng}\p{Gujr}\p{Guru}\p{Armn}\p{Geor}]"),
    (1.2, r"."),
]
_KIND = regex.compile("|".join(f"({pattern})" for _, pattern in _KINDS))


def text_width(text: str, size: float) -> float:
    if text.isascii():
        return len(text) * size * CELL
    return size * sum(_KINDS[(match.lastindex or 0) - 1][0] for match in _KIND.finditer(text))
