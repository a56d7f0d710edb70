"""Decides which messages are ours, without changing what any other plugin gets."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

from nonebot import logger, on_message
from nonebot.adapters import Bot, Event
from nonebot.exception import StopPropagation
from nonebot.matcher import Matcher, current_matcher, matchers
from nonebot.message import check_and_run_matcher
from nonebot.typing import T_State

from ..messages import Text
from ..platforms import Platform, platform_for
from ..platforms.activity import Activity, activity_of, observing
from ..platforms.hooks import FIRST, LAST, Following, PlainRule, follow_events
from ..services import Services
from ..sources.plugins.ownership import answered, misread_by, passed_over_by, taker, typed_for
from ..sources.plugins.rules import open_questions
from ..sources.plugins.source import Inventory
from ..sources.plugins.sweep import Sweep, run_bans
from ..tools import Request, Session
from ..util.tasks import spawn
from .chat_plugins import ChatPluginWatcher
from .handover import Handover
from .live import Confirmation, LiveChat, PendingReplies, Reply
from .pictures import LastPictures
from .reading import read_caller

_MENTION = "_plugins_call_mention"
_CONFIRMING = "_plugins_call_confirming"
_OUT_OF_ORDER = Text("chat.out_of_order")


# NoneBot writes out a matcher's whole state for its trace log, whatever the log level.
@dataclass(repr=False)
class _Mention:
    """A message addressed to the bot, on its way past the other plugins."""

    platform: Platform
    bot: Bot
    event: Event
    session: Session
    earlier: Request | None
    activity: Activity
    handover: Handover
    # Noted before the sweep, in which a question that gets its answer disappears.
    questions: list[type[Matcher]]
    judged: bool = False
    # Whether a catch-all kept it from our matcher, so that no plugin's turn is still to come.
    blocked: bool = False
    started: bool = False
    # A matcher that took it for a keyword's sake, and could do nothing with it.
    misreader: type[Matcher] | None = None
    # Those that it started by chance, and that did nothing.
    passed_over: list[type[Matcher]] = field(default_factory=list)
    # Whether it is a typed command that its parser dropped.
    was_dropped: bool = False
    # Why it isn't ours, and whose it is.
    reason: str = "owner.stopped_elsewhere"
    owner: type[Matcher] | None = None

    @property
    def mistaken(self) -> list[type[Matcher]]:
        """The matchers that ran on it, though it was not for them."""
        return [*filter(None, [self.misreader]), *self.passed_over]


class Trigger:
    def __init__(self, services: Services, pending: PendingReplies) -> None:
        self._services, self._config, self._pending = services, services.config, pending
        self._watcher = ChatPluginWatcher(services, self.take_position)
        self._pictures = LastPictures()
        follow_events(self._hear)
        # Real matchers, so that plugin managers can ban us or switch us off.
        confirming = on_message(priority=FIRST, block=True, handlers=[self._confirm])
        confirming.rule = PlainRule(self._is_confirming)
        self._matcher = on_message(priority=services.priority, block=False, handlers=[self._start])
        self._matcher.rule = PlainRule(self._is_ours)

    @property
    def _ahead(self) -> bool:
        """Whether other plugins have their turn after ours."""
        return self._matcher.priority != LAST

    async def take_position(self) -> None:
        """Stands just ahead of the first chat plugin, unless the owner has chosen a place."""
        chat = (await self._services.plugins.inventory()).chat
        priority = chat[0].matcher.priority - 1 if chat else LAST
        if self._config.plugins_call_priority is None and priority != self._matcher.priority:
            matchers[self._matcher.priority].remove(self._matcher)
            self._matcher.priority = priority
            matchers[priority].append(self._matcher)
            for command in chat:
                logger.info(
                    "{} answers mentions, so small talk is left to it", command.matcher.module_name
                )

    def _hear(self, bot: Bot, event: Event, state: T_State) -> Following | None:
        """Sees every event before any matcher does."""
        # An event that is being observed already is a command that we are dispatching.
        if (platform := platform_for(bot.type)) is None or activity_of(event):
            return None
        if recalled := platform.recalled(event):
            self._pending.recalled[bot.self_id, recalled] = True
        if platform.group(event) is None:
            return None
        session, text = Session.of(platform, bot, event), platform.plain_text(bot, event)
        platform.observe(bot, event)
        self._services.router.hear(session, text)
        self._pictures.hear(platform, session, platform.segments(bot, event))
        if confirmation := self._pending.confirmations.pop(session, None):
            reply = Reply.of(text, self._services.settings_for(session).language)
            if reply is not Reply.OTHER:
                return self._confirming(confirmation, reply, event, state)
            confirmation.set_result((reply, event))
        earlier = self._pending.questions.pop(session, None)
        if earlier and self._pending.is_recalled(session.bot, earlier):
            earlier = None
        open_chat = session.group or self._config.plugins_call_private
        welcome = open_chat and not platform.is_from_bot(bot, event)
        if not welcome or not (earlier or platform.addressed(bot, event)):
            return None
        settings = self._services.settings_for(session)
        # An owner who has put us ahead, and left small talk on, wants it to be ours.
        keeps_small_talk = self._config.plugins_call_priority is not None and settings.chat
        handover = Handover(yields_small_talk=self._ahead and not keeps_small_talk)
        self._watcher.heard(event, session)
        questions = open_questions()
        mention = _Mention(platform, bot, event, session, earlier, Activity(), handover, questions)
        return self._following(mention, state)

    @asynccontextmanager
    async def _confirming(self, answer: Confirmation, reply: Reply, event: Event, state: T_State):
        """It counts only if it reaches our matcher, and only once NoneBot is done with it."""
        state[_CONFIRMING] = reached = asyncio.Event()
        try:
            yield
        finally:
            answer.set_result((reply, event) if reached.is_set() else None)

    async def _is_confirming(self, state: T_State) -> bool:
        return _CONFIRMING in state

    async def _confirm(self, bot: Bot, event: Event, state: T_State) -> None:
        if not await self._services.is_banned(bot, event, state):
            state[_CONFIRMING].set()

    @asynccontextmanager
    async def _following(self, mention: _Mention, state: T_State):
        state[_MENTION], by_another = mention, True
        with observing(mention.event, mention.activity) as activity:
            try:
                yield
                if not mention.judged and any(matcher.block for matcher in activity.finished):
                    await self._run_after_catch_all(mention, state)
                inventory = await self._services.plugins.inventory()
                by_another = activity.spoke_in_this_task or self._has_taker(mention, inventory)
            finally:
                mention.handover.finish(answered_by_another=by_another)
        owner = mention.owner and (mention.owner.plugin_id or mention.owner.module_name)
        if not mention.started and owner != self._matcher.plugin_id:
            self._services.record(mention.session, Text(mention.reason, plugin=owner))

    async def _run_after_catch_all(self, mention: _Mention, state: T_State) -> None:
        """A silent catch-all may have kept the event from us. Our rule tells."""
        bot, event = mention.bot, mention.event
        mention.blocked = True
        with suppress(StopPropagation):
            async with AsyncExitStack() as stack:
                await check_and_run_matcher(self._matcher, bot, event, state, stack, {})

    def _has_taker(self, mention: _Mention, inventory: Inventory) -> bool:
        public = mention.platform.public_checks(mention.event)
        if found := taker(mention.activity, inventory, public, self._matcher, *mention.mistaken):
            mention.reason, mention.owner = "owner.taken", type(found)
        return found is not None

    async def _is_ours(self, state: T_State) -> bool:
        if (mention := state.get(_MENTION)) is None or mention.judged:
            return False
        mention.judged = True
        bot, event, inventory = mention.bot, mention.event, await self._services.plugins.inventory()
        later = self._matcher.priority if self._ahead and not mention.blocked else None
        mention.misreader = await misread_by(
            mention.activity, inventory, mention.platform, bot, event, mention.questions
        )
        text = mention.platform.plain_text(bot, event).strip()
        public = mention.platform.public_checks(event)
        mention.passed_over = passed_over_by(mention.activity, inventory, public, text)
        if self._has_taker(mention, inventory):
            return False
        if asker := await answered(self._still_to_come(mention.questions), bot, event):
            mention.reason, mention.owner = "owner.answers_plugin", asker
        elif (typed := await typed_for(bot, event, inventory, from_priority=later)).owner:
            mention.reason, mention.owner = "owner.typed", typed.owner
        elif not self._services.settings_for(mention.session).enabled:
            mention.reason = "owner.group_off"
        else:
            mention.was_dropped = typed.was_dropped
            return True
        return False

    def _still_to_come(self, questions: list[type[Matcher]]) -> list[type[Matcher]]:
        """Those that we must judge before their turn, which is at priority 0."""
        # One with no permission may be another group's, which only its own run shows.
        return [q for q in questions if q.permission.checkers and self._matcher.priority <= 0]

    async def _start(self) -> None:
        matcher = current_matcher.get()
        mention: _Mention = matcher.state[_MENTION]
        waits = self._ahead and not mention.blocked
        # One that blocked by mistake has kept the message from later bans, as it has from us.
        blocker = next((each for each in mention.mistaken if each.block), None)
        last = self._matcher if waits else blocker
        if last and await self._is_banned_later(mention, last.priority, matcher.state):
            return matcher.stop_propagation()
        if waits and self._matcher.priority < 0 and await self._is_answer(mention, matcher):
            return None
        mention.handover.has_reply = mention.misreader is not None
        mention.started = True
        spawn(self._serve(mention, at_once=waits))
        # Plugins after us get the message unless we turn out to have a use for it.
        if waits and await mention.handover.is_taken():
            matcher.stop_propagation()

    async def _is_banned_later(self, mention: _Mention, priority: int, state: T_State) -> bool:
        """Bans that stand later go first, or a banned person's words would leave the machine."""
        bans = (await self._services.plugins.inventory()).guards.bans
        later = [ban for ban in bans if ban.matcher.priority > priority]
        banned, ran = await run_bans(mention.bot, mention.platform, mention.event, later, state)
        mention.activity.skipped |= ran
        return banned

    async def _is_answer(self, mention: _Mention, matcher: Matcher) -> bool:
        """Questions that take anyone's answer get their turn early, or we might take it away."""
        questions = [each for each in open_questions() if not each.permission.checkers]
        if not questions:
            return False
        async with AsyncExitStack() as stack:
            sweep = Sweep(mention.bot, mention.platform, mention.event, stack, matcher.state)
            blocked = [await sweep.blocks(question, mention.event) for question in questions]
        mention.activity.skipped.update(questions)
        if any(blocked):
            matcher.stop_propagation()
        return self._has_taker(mention, await self._services.plugins.inventory())

    async def _serve(self, mention: _Mention, *, at_once: bool) -> None:
        services, session, activity = self._services, mention.session, mention.activity
        bot, event, chat = mention.bot, mention.event, LiveChat(self._pending, mention.handover)
        caller = None
        try:
            if not at_once and not await mention.handover.take():
                return services.record(session, Text("owner.taken_by_hook"))
            caller = await read_caller(bot, event, services, self._pending, mention.earlier)
            if unreadable := services.unreadable_files:
                if services.router.limiter.is_news(session, _OUT_OF_ORDER):
                    await chat.say_if_unanswered(caller, caller.text(_OUT_OF_ORDER.key))
                return services.record(session, unreadable[0])
            heard_by = frozenset(map(type, activity.accepted)) | activity.skipped
            was_misread = mention.was_dropped or bool(mention.mistaken)
            caller = caller.with_request(heard_by=heard_by, was_misread=was_misread)
            caller = await self._pictures.offer(caller)
            decision = await services.router.route(caller, chat)
            self._watcher.was_left_to_us(session, frozenset(map(type, activity.accepted)))
        except Exception:
            if caller:
                await chat.say_if_unanswered(caller, caller.text("chat.error"))
            raise
        finally:
            mention.handover.decide(taken=False)
        services.record(session, decision)
        if decision.seconds:
            logger.info("Group {} user {}: {}", session.group, session.user, decision.log_line())
