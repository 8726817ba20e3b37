"""SubRip and WebVTT subtitles as running text, in which a sentence may span cues.

pysubs2 reads each cue's times and any markup. The cues are found here, since it would take WebVTT's
comments and cue names, and any damaged time line, for speech.
"""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import pysubs2
from pysubs2.time import timestamp_to_ms

from headwise.errors import InputError, input_error
from headwise.formats.files import COLOUR_CODE, lines_or_errors
from headwise.formats.scripts import gap_between

CUE_CHARACTERS = 10_000
# A silence this long ends a paragraph, unless the next word is in lower case.
SILENCE_MILLISECONDS = 10_000
_TIME = r"(?:(\d{1,2}):)?(\d{1,2}):(\d\d)(?:[.,](\d{1,3}))?"
_TIMES = re.compile(rf"{_TIME}\s*-+>\s*{_TIME}(?:\s.*)?")
_DAMAGED_TIMES = re.compile(r"\d\d:\d\d[:\d]*(?:[.,]\d{3}|\s*-->)|.*-->\s*\d+:\d")
_CUT_TIMES = re.compile(r"\d+:[\d:.,]*")
_BAD_TIMES = (
    "the times of a cue are damaged or cut off; write them as 00:00:01.000 --> 00:00:02.500"
)
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_MARKUP = re.compile(r"[<{\\]")
_WORD_TIME = re.compile(r"<[\d:.]+>")
_RUBY_READING = re.compile(r"<rt>[^<]*")
_VOICE = re.compile(r"<v[ .][^<>]*>")
_NEW_VOICE = "\x02"
# pysubs2 would take these characters for part of a time, a tag or an escape.
_LITERAL = re.compile(r":|\{(?!\\|[A-Za-z]:)|\\(?=n)|<(?= )")
_SPEAKER_DASH = re.compile(r"(?:[-–—](?![\d-])|>>+)\s*")
_SOUND = re.compile(r"\[[^][]*\]|\([^a-z()]*\)")


def read_subtitles(pieces: Iterable[str], source: str, format: str) -> Iterator[str]:
    """Yield the speech. A new speaker starts a paragraph, and so does a sound such as [music]."""
    last, end, voice, is_rolling = "", 0, None, False
    for times, markup in _cues(pieces, source, format):
        # Automatic captions time each word, and repeat the line before as they scroll.
        is_rolling = is_rolling or bool(_WORD_TIME.search(markup))
        stamps = times.groups("0")
        start, text = timestamp_to_ms(stamps[:4]), _plain_text(markup)
        voices = iter(_VOICE.findall(markup))
        for at, line in enumerate(filter(None, map(str.strip, text.split("\n")))):
            opens = line.startswith(_NEW_VOICE) and voice != (voice := next(voices, None))
            line = html.unescape(line.removeprefix(_NEW_VOICE)).strip()
            if dash := _SPEAKER_DASH.match(line):
                line = line[dash.end() :]
            if not line or (is_rolling and at == 0 and line == last):
                continue
            is_late = at == 0 and start - end >= SILENCE_MILLISECONDS and not line[0].islower()
            opens = (
                opens or is_late or bool(dash or _SOUND.fullmatch(line) or _SOUND.fullmatch(last))
            )
            yield (("\n\n" if opens else gap_between(last[-1], line[0])) if last else "") + line
            last = line
        end = timestamp_to_ms(stamps[4:])


def _plain_text(markup: str) -> str:
    if not _MARKUP.search(markup):
        return markup
    markup = _RUBY_READING.sub("", _WORD_TIME.sub("", markup))
    markup = _LITERAL.sub(
        lambda match: f"&#{ord(match[0])};", _VOICE.sub(f"\n{_NEW_VOICE}", markup)
    )
    # The empty tag keeps a last line such as `1984` from being taken for the next cue's number.
    cue = f"0:00:00,0 --> 0:00:00,0\n{markup}{{}}"
    return pysubs2.SSAFile.from_string(cue, "srt")[0].plaintext


def _cues(pieces: Iterable[str], source: str, format: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each cue's times and its text with markup."""
    times, text, is_skipping = None, "", False
    lines = chain(_lines(pieces, source), [(0, "", True)])
    for (number, line, opens_block), (_, following, follows_gap) in pairwise(lines):
        is_skipping = is_skipping and not opens_block
        # The line before a cue's times may be its number or, in WebVTT, any name.
        may_be_name = format == "vtt" and opens_block and not follows_gap
        may_be_number = line.isdecimal() and (not follows_gap or opens_block)
        if found := _TIMES.fullmatch(line):
            if times:
                yield times, text
            times, text, is_skipping = found, "", False
        elif is_skipping or (
            opens_block and _NO_CUE.match(line) and (format == "vtt" or not times)
        ):
            is_skipping = True
        elif (may_be_number or may_be_name) and _TIMES.fullmatch(following):
            continue
        elif _DAMAGED_TIMES.match(line) or (opens_block and _CUT_TIMES.fullmatch(line)):
            raise input_error(source, number, _BAD_TIMES)
        elif may_be_number and opens_block and (not following or _CUT_TIMES.match(following)):
            raise input_error(source, number + bool(following), _BAD_TIMES)
        elif not times:
            problem = "text stands before the first cue; remove it, or add --from text"
            raise input_error(source, number, problem)
        elif len(text := f"{text}{line}\n") > CUE_CHARACTERS:
            problem = f"the cue has over {CUE_CHARACTERS:,} characters; split it"
            raise input_error(source, number, problem)
    if times:
        yield times, text


def _lines(pieces: Iterable[str], source: str) -> Iterator[tuple[int, str, bool]]:
    """Yield each line that is not blank with its number, and whether it follows a blank one."""
    follows_blank = True
    for number, line in lines_or_errors(pieces, source, CUE_CHARACTERS):
        if isinstance(line, InputError):
            raise line
        if text := COLOUR_CODE.sub("", line).strip():
            yield number, text, follows_blank
        follows_blank = not text
