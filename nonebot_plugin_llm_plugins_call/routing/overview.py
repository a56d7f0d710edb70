"""Sentences for a person to try, written by code from their menu."""

import re

from ..platforms import without_placeholders
from ..tools import Caller, Menu, MenuItem
from ..util.text import HAN, bare

MAX_EXAMPLES, MAX_NAME, MAX_REQUEST = 4, 10, 20

# They only sort examples under headings. The first that fits a tool's summary has it.
_TOPICS = {
    "manage": re.compile(r"(?i)群管|管理|禁言|黑名单|撤回|精华|admin|moderat"),
    "pictures": re.compile(r"(?i)图片|[做作画发]图|生成.*图|表情|image|picture|meme"),
    "games": re.compile(r"(?i)游戏|猜|棋|扫雷|迷宫|狼人|钓鱼|模拟|game"),
    "luck": re.compile(r"(?i)运势|人品|占卜|求签|骰|随机|抽|luck|dice|random"),
    "facts": re.compile(r"(?i)查|搜|天气|百科|翻译|search|weather|look"),
    "other": re.compile(""),
}
# A name that is a request already takes no verb of ours.
_ACTION = re.compile(r"(?:查(?!分)|搜|把|将|计?算出|计算|生成|获取)(?![询索]?(?:器|插件|$))")
_QUESTION = re.compile(r".{2}什么|^谁")


def hint(caller: Caller, menu: Menu) -> str:
    """The answer to a bare mention."""
    examples = (_example(caller, item) for item in menu.items.values())
    return caller.text(
        "chat.hint", example=next(filter(None, examples), caller.text("chat.help_request"))
    )


def overview(caller: Caller, menu: Menu) -> str:
    """Everyday sentences to try, under headings."""
    topics: dict[str, list[str]] = {topic: [] for topic in _TOPICS}
    ranked = [hit.item for hit in menu.search(caller.request.text)]
    for item in dict.fromkeys([*ranked, *menu.items.values()]):
        if not _is_help_plugin(item) and (example := _example(caller, item)):
            topics[_topic(item)].append(caller.text("chat.example", say=example))
    lines = [
        caller.text(
            f"chat.topic_{topic}", examples=" ".join([*dict.fromkeys(examples)][:MAX_EXAMPLES])
        )
        for topic, examples in topics.items()
        if examples
    ]
    if not lines:
        return caller.text("chat.nothing_available")
    for item in [item for item in menu.items.values() if _is_help_plugin(item)][:1]:
        lines.append(caller.text("chat.see_help_plugin", command=item.commands[0].main_form))
    return caller.text("chat.overview", lines="\n".join(lines), count=len(menu.items))


def _topic(item: MenuItem) -> str:
    return next(topic for topic, words in _TOPICS.items() if words.search(item.summary))


def _is_help_plugin(item: MenuItem) -> bool:
    return bool(item.commands) and re.search(r"help|menu", item.name) is not None


def _example(caller: Caller, item: MenuItem) -> str:
    """The owner's own sentence, or one made from what the plugin is called."""
    if item.description.examples:
        return without_placeholders(item.description.examples[0].say)
    forms = (c.main_form for c in item.commands if not re.search("帮助|菜单|help", c.main_form))
    every_word = [word for word in map(bare, forms) if len(word) > 1]
    words = list(filter(HAN.search, every_word)) or every_word
    topic, title = _topic(item), item.description.title
    # Another word may be only a step, such as one that ends a game.
    if word := next((word for word in words if word.casefold() in item.summary.casefold()), None):
        name = re.sub("^查询?", "", word) if topic == "facts" else word
        return caller.text(f"chat.say_{topic}", name=name)
    short = re.split("的?(?:[，。！？：（]|$)", title)[0]
    is_name = HAN.search(short) and len(short) <= MAX_NAME
    if _ACTION.match(short) and len(short) <= MAX_REQUEST:
        return caller.text("chat.say_action", name=short)
    if is_name and _QUESTION.search(short) and topic != "games":
        return short
    name = short if is_name else next(iter(words), title)
    if len(name) > MAX_NAME:
        # It is a description, which reads as a request as it is.
        return name.rstrip("。.")
    return name and caller.text(f"chat.say_{'games' if topic == 'games' else 'other'}", name=name)
