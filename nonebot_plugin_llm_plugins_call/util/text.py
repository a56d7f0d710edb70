"""Small facts about text that ranking, prompts and logs share."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from opencc import OpenCC

WILDCARD = "…"
QQ_NUMBER = re.compile(r"(?<!\d)[1-9]\d{4,10}(?!\d)")
HAN = re.compile(r"[\u3400-\u9fff]")
HAN_RUN = re.compile(f"{HAN.pattern}+")

_RUNS = re.compile(r"[a-z]+|\d+|[^\W\da-z_]+")
_TO_SIMPLIFIED = OpenCC("t2s")


# A request's sentence is folded for each ranking.
@lru_cache(maxsize=16)
def folded(text: str) -> str:
    """For comparing: in one width, one case, and Simplified Chinese."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return HAN_RUN.sub(lambda run: _TO_SIMPLIFIED.convert(run[0]), plain)


def terms(text: str) -> list[str]:
    """Latin words whole, and other scripts as characters and bigrams."""
    found = []
    for run in _RUNS.findall(folded(text)):
        found += [run] if run.isascii() else [*run, *map("".join, pairwise(run))]
    return found


def tokens(text: str) -> int:
    """An estimate for budgets: about 0.8 a Chinese character and 0.3 a Latin one."""
    return len(text.encode()) * 2 // 7 + 1


def within(budget: int, lines: Iterable[str]) -> list[str]:
    """The first lines, as many as fit into so many tokens."""
    kept = []
    for line in lines:
        if (budget := budget - tokens(line)) < 0:
            break
        kept.append(line)
    return kept


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + WILDCARD


def one_line(text: str) -> str:
    return " ".join(text.split())


def encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which nothing downstream can encode."""
    return text.encode(errors="ignore").decode()


def bare(form: str) -> str:
    """A command's word: its form without the prefix, and up to any free text."""
    return re.sub(r"^[\W_]+", "", form).partition(WILDCARD)[0].strip()


def tool_name(preferred: str) -> str:
    """A name that every provider accepts. One in another script is told apart by its checksum."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", preferred)
    if not preferred.isascii():
        name = f"{name.strip('_')[:50] or 'tool'}_{crc32(preferred.encode()):08x}"
    return name[:64] if re.match(r"[A-Za-z]\w\w", name) else f"plugin_{name}"[:64]


def without_words(text: str, words: Iterable[str]) -> str:
    for word in words:
        text = text.replace(word, WILDCARD)
    return text


def first_clauses(text: str, limit: int) -> str:
    """Shortened at a punctuation mark or a space, so that no word is cut."""
    if len(text) <= limit:
        return text
    ends = [
        found.start() for found in re.finditer(r"[，。；、！？（,;!?(]|\s", text) if found.start()
    ]
    fitting = [end for end in ends if end <= limit]
    return text[: fitting[-1] if fitting else min([*ends, 2 * limit])].rstrip("：: ")
