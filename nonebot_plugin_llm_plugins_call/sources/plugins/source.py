"""Which loaded plugins become tools. The live matchers are the truth."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse

from nonebot import get_loaded_plugins, logger
from nonebot.matcher import Matcher, matchers
from nonebot.plugin import Plugin

from ...files.watched import WatchedFile
from ...messages import Text, nearest
from ...util.modules import is_under, plugin_finder
from .any_alconna import alconna_support, hide_too_old, is_too_old
from .chat_plugins import is_chat
from .command import Command
from .describe import OURS, LeftOut, tool_of, why_not
from .guards import Guards
from .lookup import Lookup
from .overrides import RESTRICTIONS, Override, listed, names_a_command, restrictions_of
from .rules import is_question, read_command, takes_messages
from .tool import PluginTool

OverrideFile = WatchedFile[dict[str, Override]]
# Each plugin's entries, joined. Those that name no loaded plugin are under None.
type Overrides = dict[Plugin | None, Override]


@dataclass
class Inventory:
    """Every plugin's commands, offered or not: the trigger needs them all."""

    tools: list[PluginTool] = field(default_factory=list)
    built: list[PluginTool] = field(default_factory=list)
    commands: dict[type[Matcher], Command] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    unknown: list[Text] = field(default_factory=list)
    # The matchers of chat plugins, in the order of their turns.
    chat: list[Command] = field(default_factory=list)
    guards: Guards = field(default_factory=lambda: Guards([], set(), 0))
    lookup: Lookup = field(default_factory=lambda: Lookup([]))


class PluginSource:
    def __init__(
        self,
        blacklist: Sequence[str],
        files: list[OverrideFile],
        priority: int,
        seen_chatting: Callable[[], frozenset[str]],
    ) -> None:
        """A field in a later file wins over an earlier one's. The last file only adds examples."""
        self._blacklist, self._files, self._priority = blacklist, files, priority
        self._seen_chatting = seen_chatting
        self._inventory = Inventory()
        self._basis: object = None
        self._lock = asyncio.Lock()
        # Kept from one inventory to the next, so that an unchanged plugin keeps its tool.
        self._read: dict[tuple[type[Matcher], ...], list[Command]] = {}
        self._built: dict[object, PluginTool] = {}

    async def tools(self) -> Sequence[PluginTool]:
        return (await self.inventory()).tools

    async def inventory(self) -> Inventory:
        async with self._lock:
            # Not `plugin.matcher`, which keeps destroyed matchers and lacks late ones.
            live = [m for m in matchers.get(0, ()) if not is_question(m)]
            live += chain.from_iterable(peers for at, peers in matchers.items() if at != 0)
            basis = (live, [file.value for file in self._files], self._seen_chatting())
            if basis != self._basis:
                inventory = await asyncio.to_thread(self._build, *basis)
                for warning in set(inventory.unknown) - set(self._inventory.unknown):
                    logger.warning("{}", warning)
                self._inventory, self._basis = inventory, basis
            return self._inventory

    def _build(
        self, live: list[type[Matcher]], layers: list[dict[str, Override]], seen: frozenset[str]
    ) -> Inventory:
        plugins = sorted(get_loaded_plugins(), key=lambda plugin: plugin.module_name)
        inventory, find = Inventory(), plugin_finder(plugins)
        own = self._commands(live)
        top_level = [command for commands in own.values() for command in commands]
        inventory.commands = {each.matcher: each for c in top_level for each in (c, *c.children)}
        inventory.lookup = Lookup(inventory.commands.values())
        named: Overrides = {}
        *described, taught = layers
        for name, override in (entry for layer in described for entry in layer.items()):
            plugin = find(name)
            named[plugin] = override.over(named.get(plugin, Override()))
        for name, override in taught.items():
            known = named.get(plugin := find(name), Override(name))
            named[plugin] = replace(known, examples=known.examples + override.examples)
        found = filter(None, map(find, self._blacklist))
        banned = [*self._blacklist, *(plugin.module_name for plugin in found)]
        families: dict[Plugin, list[Plugin]] = defaultdict(list)
        for plugin in plugins:
            families[_family_head(plugin, named)].append(plugin)
        built = {}
        for plugin, family in families.items():
            everything = [c for member in _descendants(plugin) for c in own.get(member.id_, ())]
            everything += [child for command in everything for child in command.children]
            banned_commands = [c for c in everything if _is_barred(c.matcher, banned, named)]
            commands = [c for m in family for c in own.get(m.id_, ()) if c not in banned_commands]
            override = _inherit(plugin, named)
            key = (plugin, override, tuple(commands), tuple(banned_commands))
            tool = self._built.get(key) or tool_of(
                plugin, override, commands, banned_commands, lambda: self._inventory.guards
            )
            built[key] = tool
            if reason := why_not(plugin, tool, banned):
                inventory.left_out[plugin.module_name] = reason
            else:
                inventory.tools.append(tool)
        self._built, inventory.built = built, list(built.values())
        inventory.unknown = [*self._unknown_names(plugins, live), *_unknown_words(inventory, named)]
        others = [c for c in top_level if not is_under([OURS], c.matcher.module_name or "")]
        banned_commands = {command for tool in inventory.built for command in tool.banned_commands}
        chat = [command for command in others if is_chat(command, seen)]
        inventory.chat = sorted(chat, key=lambda command: command.matcher.priority)
        others = [command for command in others if command not in chat and not is_too_old(command)]
        inventory.guards = Guards(others, banned_commands, self._priority)
        return inventory

    def _unknown_names(self, plugins: list[Plugin], live: list[type[Matcher]]) -> Iterator[Text]:
        modules, find = {matcher.module_name or "" for matcher in live}, plugin_finder(plugins)
        written = [(str(file.path), name) for file in self._files for name in file.value]
        for name in self._blacklist:
            if not any(is_under([name], module) for module in modules):
                written.append(("plugins_call_blacklist", name))
        for where, name in written:
            if not find(name):
                hint = nearest(name, (plugin.module_name for plugin in plugins))
                cause = Text("files.no_plugin", name=name, hint=hint)
                yield Text("files.in_file", file=where, cause=cause)

    def _commands(self, live: list[type[Matcher]]) -> dict[str, list[Command]]:
        by_plugin: dict[str, list[type[Matcher]]] = defaultdict(list)
        alconna = alconna_support()
        for matcher in filterfalse(is_question, live):
            # A `dispatch()` child runs with its parent, whichever plugin made it.
            owner = alconna.parent_of(matcher) if alconna else matcher
            by_plugin[owner.plugin_id or ""].append(matcher)
        read = {}
        for plugin_id, owned in by_plugin.items():
            key = tuple(owned)
            try:
                if (commands := self._read.get(key)) is None:
                    commands = [read_command(each) for each in owned if takes_messages(each)]
                    commands = alconna.with_alconna(commands) if alconna else hide_too_old(commands)
                read[key] = commands
            except Exception as error:
                logger.opt(exception=error).warning("Cannot read the commands of {}", plugin_id)
                read[key] = []
        self._read = read
        return {plugin_id: read[tuple(owned)] for plugin_id, owned in by_plugin.items()}


def _lineage(plugin: Plugin | None) -> list[Plugin]:
    return [plugin, *_lineage(plugin.parent_plugin)] if plugin else []


def _descendants(plugin: Plugin) -> list[Plugin]:
    return [plugin, *(each for sub in plugin.sub_plugins for each in _descendants(sub))]


def _family_head(plugin: Plugin, named: Overrides) -> Plugin:
    """A sub-plugin folds into its parent unless something describes it."""
    if plugin.metadata or plugin in named or plugin.parent_plugin is None:
        return plugin
    return _family_head(plugin.parent_plugin, named)


def _is_barred(matcher: type[Matcher], banned: Sequence[str], named: Overrides) -> bool:
    lineage = _lineage(matcher.plugin)
    modules = [matcher.module_name or "", *(plugin.module_name for plugin in lineage)]
    excluded = any(plugin in named and named[plugin].exclude is True for plugin in lineage)
    return excluded or any(is_under(banned, module) for module in modules)


def _inherit(plugin: Plugin, named: Overrides) -> Override:
    """What the owner restricts in a plugin is restricted in its sub-plugins too."""
    lineage = [named[each] for each in _lineage(plugin) if each in named]
    return replace(named.get(plugin, Override()), **restrictions_of(lineage))


def _unknown_words(inventory: Inventory, named: Overrides) -> Iterator[Text]:
    for plugin in filter(None, named):
        family = [tool for tool in inventory.built if is_under([plugin.module_name], tool.module)]
        commands = [command for tool in family for command in tool.every_command]
        known = [name for command in commands for name in command.names]
        for key in (*RESTRICTIONS, "trust"):
            for word in listed(getattr(named[plugin], key), commands):
                if not names_a_command(word, commands):
                    module, hint = named[plugin].module_name, nearest(word, known)
                    yield Text("files.no_command", module=module, key=key, word=word, hint=hint)
