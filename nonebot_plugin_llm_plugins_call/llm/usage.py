"""What a provider bills for."""

from dataclasses import dataclass
from typing import Any

from ..util.loose import Json, mapping

_CACHED_NAMES = (
    "cached_tokens",  # OpenAI and most others, in the details. Kimi, beside the total.
    "prompt_cache_hit_tokens",  # DeepSeek
    "cache_read_input_tokens",  # Relays to Claude
    "cached_content_token_count",  # Relays to Gemini
    "cachedContentTokenCount",
    "num_cached_tokens",  # Mistral
    "cache_n",  # llama.cpp, in `timings`
)


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    tokens: int = 0
    # The part of `tokens` that came from the provider's prompt cache.
    cached_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.requests + other.requests,
            self.tokens + other.tokens,
            self.cached_tokens + other.cached_tokens,
        )


def read_usage(body: Json) -> Usage:
    usage = mapping(body.get("usage"))
    sent = _count(usage.get("prompt_tokens") or usage.get("input_tokens"))
    written = _count(usage.get("completion_tokens") or usage.get("output_tokens"))
    details = mapping(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    places = (details, usage, mapping(body.get("timings")))
    # Not the sum, because some providers give the same count under two names.
    cached = max(_count(place.get(name)) for place in places for name in _CACHED_NAMES)
    tokens = _count(usage.get("total_tokens")) or sent + written
    return Usage(int(bool(tokens or body.get("choices"))), tokens, cached)


def _count(value: Any) -> int:
    return value if isinstance(value, int) and value > 0 else 0
