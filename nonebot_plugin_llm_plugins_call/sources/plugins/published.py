"""What a plugin's package tells: whether it came from a package index, and its README."""

import html
import re
import sys
from functools import cache
from importlib.metadata import (
    Distribution,
    PackageNotFoundError,
    distribution,
    packages_distributions,
)
from pathlib import Path
from typing import Any

from ...util.text import one_line

MAX_README = 30_000

_SETUP_HEADING = re.compile(
    r"安装|配置|依赖|环境|许可|协议|致谢|鸣谢|感谢|贡献|联系|交流|赞助|更新|日志|开发|计划|版本"
    r"|常见问题|排查|faq|install|licen[cs]e|config|change|todo|contact|sponsor",
    re.IGNORECASE,
)
_TAGS = r"a|b|i|p|br|hr|em|div|img|sub|sup|span|code|strong|center|details|summary|h\d|t[adrhb]\w*"
_MARKUP = re.compile(
    rf"(?s:<!--.*?-->)|</?(?:{_TAGS})\b[^<>]*>|!\[[^\[\]]*\]\([^()]*\)"
    r"|(?<=\])\([^\s()]*[/#.][^\s()]*\)|https?://\S+|\*\*"
    # Authors strike out what no longer holds.
    r"|~~[^~\n]+~~"
)
# End tags may be left out.
_TABLE_ROW = re.compile(r"(?s)<tr\b[^<>]*>(.*?)(?=</?tr\b|</table|\Z)")
_package_names = cache(packages_distributions)


@cache
def _package_of(module: str) -> Distribution | None:
    """The installed package that the loaded module really comes from."""
    top = module.partition(".")[0]
    file = Path(getattr(sys.modules.get(top), "__file__", None) or "")
    if not {"site-packages", "dist-packages"} & set(file.parts):
        return None
    try:
        return distribution(top)
    except PackageNotFoundError:
        return next(map(distribution, _package_names().get(top, ())), None)


def is_published(module: str) -> bool:
    """False for the owner's own code, be it in a folder or installed from a path or git."""
    package = _package_of(module)
    return package is not None and package.read_text("direct_url.json") is None


@cache
def readme(module: str) -> str:
    """Without markup, and without the sections on installing and configuring."""
    fields: Any = (package := _package_of(module)) and package.metadata
    text = fields and (fields.get_payload() or fields.get("Description", ""))
    kept, skipped_level, in_code = [], 0, False
    for line in _MARKUP.sub("", _TABLE_ROW.sub(_row, (text or "")[:MAX_README])).splitlines():
        in_code ^= (is_fence := line.strip().startswith("```"))
        heading = None if in_code else re.match(r"#+(?= )", line)
        if heading and (not skipped_level or len(heading[0]) <= skipped_level):
            is_setup = _SETUP_HEADING.search(line) and not re.search("^# |使用|指令|命令", line)
            skipped_level = len(heading[0]) if is_setup else 0
        if not skipped_level and not is_fence:
            kept.append(html.unescape(line))
    return "\n".join(kept)


def _row(found: re.Match[str]) -> str:
    """A row of an HTML table on one line, as in Markdown. The row of headings says nothing."""
    cells, count = re.subn(r"<td\b[^<>]*>", " | ", found[1])
    return f"\n{one_line(cells)} |\n" if count else ""
