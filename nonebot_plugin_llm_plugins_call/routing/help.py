"""Help and suggestions, written by code from the person's menu, so that every command is true."""

import re

from ..platforms import without_placeholders
from ..tools import Caller, CommandInfo, Menu, MenuItem
from ..util.text import HAN, WILDCARD, bare, cut

MAX_EXAMPLES, MAX_COMMANDS, MAX_OTHERS, MAX_NAME = 4, 8, 30, 10
MAX_LISTED = 4

# They only sort examples under headings. The first that fits a tool's summary has it.
_TOPICS = {
    "manage": re.compile(r"(?i)群管|管理|禁言|黑名单|撤回|精华|admin|moderat"),
    "pictures": re.compile(r"(?i)图片|[做作画发]图|生成.*图|表情|image|picture|meme"),
    "games": re.compile(r"(?i)游戏|猜|棋|扫雷|迷宫|狼人|钓鱼|模拟|game"),
    "luck": re.compile(r"(?i)运势|人品|占卜|求签|骰|随机|抽|luck|dice|random"),
    "facts": re.compile(r"(?i)查|搜|天气|百科|翻译|search|weather|look"),
    "other": re.compile(""),
}
_ARGUMENT = re.compile(r"([<\[])([^\s<>\[\]]+)([>\]])")
_OPTION = re.compile(r" ?\[(?:[^\s\[\]]*\|)?-(?:[^\[\]]|\[[^\[\]]*\])*\]")

_COMMAND_WORD = re.compile(r"(?:^[/.#!！]?|(?<=[\s，；、：“「])[/.#!！])(?P<word>\w+)(?![\w.])")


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
    """The owner's own sentence, or one made from the main command's word."""
    if item.description.examples:
        return without_placeholders(item.description.examples[0].say)
    words = [
        bare(c.main_form) for c in item.commands if not re.search("帮助|菜单|help", c.main_form)
    ]
    names = [*[word for word in words if len(word) > 1][:1], item.description.title]
    name = next((name for name in names if HAN.search(name)), names[0])
    if len(name) > MAX_NAME:
        # It is a description, which reads as a request as it is.
        return name.rstrip("。.")
    return name and caller.text(
        f"chat.say_{_topic(item)}",
        name=re.sub("^查询?", "", name) if _topic(item) == "facts" else name,
    )


def manual(caller: Caller, menu: Menu, name: str) -> str:
    hit = menu.hit(name, caller.request.text)
    item = hit.item
    # A plugin with no command word has nothing else to show.
    unfit = item.description.gathered if item.commands else ()
    sections = [s for s in hit.best_sections() if s.command or s.key not in unfit][:MAX_COMMANDS]
    # A plugin with few commands often has several ways to write each.
    share = MAX_COMMANDS // max(1, len(sections))
    usages = (usages_of(caller, item, s.command) if s.command else [s.key] for s in sections)
    lines = [line for each in usages for line in each[:share]]
    text = cut("\n".join(dict.fromkeys(filter(None, [item.summary, *lines]))), 800)
    keys = {section.key for section in sections}
    rest = [command.main_form for command in item.commands if command.key not in keys]
    if rest:
        commands = " ".join(rest[:MAX_OTHERS]) + (f" {WILDCARD}" if rest[MAX_OTHERS:] else "")
        return f"{text}\n{caller.text('chat.other_commands', commands=commands)}"
    return text


def usages_of(caller: Caller, item: MenuItem, command: CommandInfo) -> list[str]:
    """At least one line, the best first. They are the plugin's own where those start with it."""
    own = (note for note in command.notes if not _lists_commands(note, item))
    notes = ((_respelled(note, item), note in item.description.gathered) for note in own)
    fit = [note for note, gathered in notes if not gathered or note.startswith(command.forms)]
    note = max(fit, key=lambda note: bool(_ARGUMENT.search(note)), default=command.doc)
    typed = " ".join([command.main_form, *(_for_people(caller, s) for s in command.syntax)]).strip()
    best = note if note.startswith(command.forms) else f"{typed}：{note}".strip("：")
    others = (each for each in fit if each.startswith(command.forms) and each not in best)
    return [
        cut(caller.text("chat.with_mention", command=line) if command.to_me else line, 120)
        for line in (best, *others)
    ]


def _lists_commands(note: str, item: MenuItem) -> bool:
    """Such a line would be said again beside each of them."""
    return sum(any(word in note for word in each.words) for each in item.commands) > MAX_LISTED


def _for_people(caller: Caller, syntax: str) -> str:
    """Without a parser's options, types and variable names."""

    def argument(found: re.Match[str]) -> str:
        name = found[2].partition(":")[0]
        kinds = {
            "image": "Image|img",
            "person": r"\bAt\b",
            "number": r"\b(?:int|float)\b",
            "text": "Text",
        }
        words = [
            caller.text(f"chat.kind_{k}")
            for k, pattern in kinds.items()
            if re.search(pattern, found[2])
        ]
        plain = name if HAN.search(name) else "/".join(words) or caller.text("chat.kind_text")
        return f"{found[1]}{plain}{found[3]}"

    return _ARGUMENT.sub(argument, _OPTION.sub("", syntax)).strip()


def _respelled(block: str, item: MenuItem) -> str:
    """Usage texts often give a prefix other than this bot's, or none."""
    return _COMMAND_WORD.sub(lambda m: item.words.get(m["word"].casefold(), m[0]), block)
