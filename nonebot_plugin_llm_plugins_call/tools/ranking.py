"""BM25: how near a text is to a sentence. All relevance is scored here."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from math import log

from ..platforms.parts import PLACEHOLDER
from ..util.text import folded, terms

MAX_QUERY_TERMS = 80
# BM25's k1 and b, and a fixed length for "average", so that texts can come and go.
_SATURATION, _LENGTH_SHARE, _USUAL_LENGTH = 1.2, 0.5, 60
# Common in requests and rare in manuals, so BM25 would take them for the telling ones.
_FUNCTION_WORDS = frozenset(
    "0123456789一二两三四五六七八九十百千个些点儿"
    "我你您他她它们咱俺人谁这那哪啥什么怎咋"
    "的地得了着过吗吧啊呢呀呗嘛哦啦哈咯喽哟"
    "帮给把让被请替跟和与从到在上下里来去"
    "是有要想会能可不没就都也还又再才很太挺但而且所以因为如果"
    "好说看大小多老刚已经今现"
)
# A sentence and a manual may share no word, and yet both have an argument of one kind.
_KINDS = {
    "<person>": re.compile(r"@(?!我|机器人|bot)|\[at:|\bat\b"),
    "<picture>": re.compile(r"image|图片"),
    "<time>": re.compile(
        r"\d:\d\d|[\d一二两三四五六七八九十半]个?(?:点(?![点儿])|分钟|小时|钟)"
        r"|每[天日周晚]|天天|[明后][天早晚]|时间|定时|时长"
    ),
}
_KIND_WEIGHT = 2


def _kinds(text: str) -> list[str]:
    return [kind for kind, pattern in _KINDS.items() for _ in pattern.finditer(folded(text))]


def weigh(*fields: tuple[str, float]) -> dict[str, float]:
    """The weight of each term of a text, given as fields with their importance."""
    counts: dict[str, float] = defaultdict(float)
    for text, importance in fields:
        for term, count in Counter(terms(text) + _kinds(text)).items():
            counts[term] += importance * count
    length = 1 - _LENGTH_SHARE + _LENGTH_SHARE * sum(counts.values()) / _USUAL_LENGTH
    return {term: count / (count + _SATURATION * length) for term, count in counts.items()}


# A request ranks its sentence among the manuals, and again among the learned sentences.
@lru_cache(maxsize=16)
def _query_terms(sentence: str) -> list[str]:
    every = dict.fromkeys(terms(PLACEHOLDER.sub(" ", sentence)) + _kinds(sentence))
    found = [term for term in every if not _FUNCTION_WORDS.issuperset(term)]
    # What a long message asks for stands at one of its ends.
    half = MAX_QUERY_TERMS // 2
    return found if len(found) <= MAX_QUERY_TERMS else found[:half] + found[-half:]


class Ranking:
    """Of texts that each belong to a tool, under a key."""

    def __init__(self) -> None:
        # By term, tool and key.
        self._weights: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        self._size = 0

    def add(self, tool: str, key: str, weights: Mapping[str, float]) -> None:
        self._size += 1
        for term, weight in weights.items():
            self._weights[term].setdefault(tool, {})[key] = weight

    def remove(self, tool: str, key: str, weights: Mapping[str, float]) -> None:
        self._size -= 1
        for term in weights:
            tools = self._weights[term]
            del tools[tool][key]
            if not tools[tool]:
                del tools[tool]
            if not tools:
                del self._weights[term]

    def scores(self, sentence: str) -> dict[str, dict[str, float]]:
        """By tool and key."""
        scores: dict[str, dict[str, float]] = defaultdict(dict)
        for term in _query_terms(sentence):
            if tools := self._weights.get(term):
                texts = sum(map(len, tools.values()))
                rarity = log(1 + (self._size + 1 - texts) / (texts + 0.5))
                rarity *= _KIND_WEIGHT if term in _KINDS else 1
                for tool, weights in tools.items():
                    own = scores[tool]
                    for key, weight in weights.items():
                        own[key] = own.get(key, 0) + rarity * weight
        return scores
