"""The tools of every source under their final names, and each person's menu of them."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import lru_cache
from inspect import iscoroutinefunction
from itertools import count

from cachetools import LRUCache
from nonebot import logger
from nonebot.dependencies import Dependent
from nonebot.params import EventParam
from nonebot.permission import SuperUser

from ..platforms import PermissionCheck, Permissions
from ..util.modules import names_over, plain_name
from ..util.text import tool_name
from .caller import Caller
from .index import index_of, restricted_index_of
from .item import MenuItem
from .menu import WHOLE, Menu
from .ranking import Ranking
from .tool import ListedTool, Source


class Registry:
    def __init__(self, sources: Sequence[Source], built_in_names: Collection[str]) -> None:
        self._sources, self._built_in_names = sources, built_in_names
        self._lock = asyncio.Lock()
        self._supplied: list[Sequence[ListedTool]] = []
        self._tools: dict[str, ListedTool] = {}
        self._ranking = Ranking()
        self._checks: dict[PermissionCheck, Dependent[bool]] = {}
        self._menus = LRUCache[tuple[Permissions, Permissions], Menu](maxsize=32)
        self._items: dict[tuple[str, ListedTool], LRUCache[Permissions, MenuItem | None]] = {}
        self._index_of = lru_cache(maxsize=4)(index_of)
        # What members with no role have been seen to pass, and to fail.
        self._members_passed: set[PermissionCheck] = set()
        self._members_failed: set[PermissionCheck] = set()

    @property
    def every_check(self) -> Permissions:
        return frozenset(self._checks)

    async def with_permissions(self, caller: Caller) -> Caller:
        """Each distinct check runs once, however many matchers share it."""
        await self.refresh()
        passed = set(caller.public)
        async with AsyncExitStack() as stack:
            shared = {"stack": stack, "dependency_cache": {}}
            for call, check in self._checks.items():
                # A check for another kind of event raises, which NoneBot too takes for a no.
                with suppress(Exception):
                    if call not in passed and await _passes(caller, check, **shared):
                        passed.add(call)
        caller = replace(caller, permissions=frozenset(passed), is_admin=await _is_admin(caller))
        if caller.session.group and not caller.has_power:
            self._members_passed |= passed
            self._members_failed |= self._checks.keys() - passed
        members_pass = caller.public | (self._members_passed - self._members_failed)
        return replace(caller, members_pass=members_pass)

    async def menu_for(self, caller: Caller) -> Menu:
        """The person's menu, less what their chat lacks."""
        menu, settings = await self.menu(caller.permissions, caller.public), caller.settings
        if settings.only is None and not settings.exclude:
            return menu
        return menu.without({n for n, item in menu.items.items() if not item.is_allowed(settings)})

    async def menu(self, permissions: Permissions, public: Permissions) -> Menu:
        key = permissions.intersection(self._checks), public.intersection(self._checks)
        if menu := self._menus.get(key):
            return menu
        async with self._lock:
            if key not in self._menus:
                self._menus[key] = await asyncio.to_thread(self._menu, *key)
            return self._menus[key]

    async def refresh(self) -> None:
        supplied = [await source.tools() for source in self._sources]
        if not self._is_current(supplied):
            async with self._lock:
                if not self._is_current(supplied):
                    # No request may take an old menu once an edit has been read.
                    self._menus.clear()
                    await asyncio.to_thread(self._rebuild, supplied)
                    self._supplied = supplied

    def _is_current(self, supplied: list[Sequence[ListedTool]]) -> bool:
        return list(map(id, supplied)) == list(map(id, self._supplied))

    def _rebuild(self, supplied: list[Sequence[ListedTool]]) -> None:
        tools = _named((tool for each in supplied for tool in each), self._built_in_names)
        self._items = {key: self._items.get(key) or LRUCache(maxsize=8) for key in tools.items()}
        self._checks = {call: c for tool in tools.values() for call, c in tool.checks.items()}
        ranking = Ranking()
        for name, item in self._items_for(self.every_check).items():
            ranking.add(name, WHOLE, item.weights)
            for key, section in item.sections.items():
                ranking.add(name, key, section.weights)
        self._tools, self._ranking = tools, ranking

    def _menu(self, permissions: Permissions, public: Permissions) -> Menu:
        items, for_anyone = self._items_for(permissions), self._items_for(public)
        index = self._index_of(tuple(for_anyone.values()))
        restricted = restricted_index_of(items.values(), for_anyone)
        return Menu(self._tools, items, for_anyone, index, restricted, self._ranking)

    def _items_for(self, permissions: Permissions) -> dict[str, MenuItem]:
        items = {}
        for (name, tool), known in self._items.items():
            passed = permissions.intersection(tool.checks)
            if passed not in known:
                known[passed] = _item(name, tool, passed, known.values())
            if item := known[passed]:
                items[name] = item
        return items


def _named(tools: Iterable[ListedTool], reserved: Collection[str]) -> dict[str, ListedTool]:
    preferred = [(tool_name(tool.name), tool) for tool in tools]
    taken = {*reserved, *(name for name, _ in preferred)}
    named: dict[str, ListedTool] = {}
    for name, tool in preferred:
        if name in named or name in reserved:
            name = next(n for i in count(2) if (n := f"{name[:60]}_{i}") not in taken)
            taken.add(name)
        named[name] = tool
    return named


async def _is_admin(caller: Caller) -> bool | None:
    in_group = bool(caller.session.group)
    return in_group and await caller.platform.is_admin(caller.bot, caller.event)


async def _passes(caller: Caller, check: Dependent[bool], **shared: object) -> bool:
    call: PermissionCheck = check.call
    # The usual two are called directly: injecting their parameters costs more than they do.
    if isinstance(call, SuperUser):
        return caller.superuser
    if iscoroutinefunction(call) and len(check.params) == 1 and not check.parameterless:
        kind = check.params[0].annotation
        if isinstance(check.params[0].field_info, EventParam) and isinstance(kind, type):
            return isinstance(caller.event, kind) and await call(caller.event)
    return await check(bot=caller.bot, event=caller.event, **shared)


def _item(
    name: str, tool: ListedTool, permissions: Permissions, known: Iterable[MenuItem | None]
) -> MenuItem | None:
    try:
        if (description := tool.describe(permissions)) is None:
            return None
        if same := next((each for each in known if each and each.description is description), None):
            return same
        own, modules = frozenset(map(plain_name, [name, tool.name])), description.modules
        names = own.union(*map(names_over, modules[:1]))
        item = MenuItem(name, description, names, names.union(*map(names_over, modules)))
        # Worked out here, in a thread, so that no request has to.
        return item if item.tokens else None
    except Exception as error:
        logger.opt(exception=error).warning("Cannot describe the tool {}", name)
        return None
