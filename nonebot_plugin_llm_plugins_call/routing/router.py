"""The path of one request: limits, menu, shortcut, model, and the way out with no model."""

from dataclasses import dataclass, field
from time import perf_counter

from ..llm import Answer, Failure, Fault, Model
from ..messages import Text
from ..tools import Action, Caller, Chat, Executor, Menu, Session, Status, ToolCall
from ..tools.registry import Registry
from ..util.links import without_links
from ..util.loose import Json
from ..util.text import cut
from . import prompt
from .decision import Decision
from .denials import Denials
from .limits import RateLimiter
from .loop import converse
from .memory import Memory
from .misses import Misses
from .overview import hint, overview
from .shortlist import shortlist_for
from .suggestions import suggest
from .toolbox import ExtraTool, Toolbox
from .usage import DailyUsage


@dataclass
class Router:
    registry: Registry
    model: Model
    usage: DailyUsage
    memory: Memory = field(default_factory=Memory)
    limiter: RateLimiter = field(default_factory=RateLimiter)
    denials: Denials = field(default_factory=Denials)
    misses: Misses = field(default_factory=Misses)
    # Built-in tools that a front end adds.
    extras: dict[str, ExtraTool] = field(default_factory=dict)

    def hear(self, session: Session, text: str) -> None:
        """Sees every message. When the person says that we got it wrong, we stop repeating it."""
        if turn := self.memory.objected_turn(session, text):
            self.memory.unlearn(turn)
            self.misses.add(session, turn.sentence, "objection")

    async def route(self, caller: Caller, chat: Chat) -> Decision:
        """Serves one request, from its words to its last reply."""
        executor, started = Executor(chat), perf_counter()
        request, session = caller.request, caller.session
        decision = Decision(request.text, executor.steps)
        if refusal := await self.limiter.refusal(caller):
            decision.shortcut = refusal
            if self.limiter.is_news(session, refusal):
                await chat.say_if_unanswered(caller, refusal.render(caller.settings.language))
            return decision
        async with self.limiter.turn(session):
            caller = await self.registry.with_permissions(caller)
            menu = await self.registry.menu_for(caller)
            if not request.text:
                decision.shortcut = Text("owner.bare_mention")
                if not request.is_aside and await chat.is_unanswered(caller):
                    await chat.ask(caller, hint(caller, menu))
                return decision
            decision.shortcut = await self._shortcut(caller, menu, executor)
            if not decision.shortcut:
                offered = menu.without(self.denials.tools_for(session))
                caller = await self._ask_model(caller, offered, executor, decision, self.memory)
            if decision.failure:
                await self._do_without_model(caller, menu, executor, decision.failure.fault)
            if (corrected := self.memory.objected_turn(session, request.text)) and corrected.ran:
                await chat.say(
                    caller,
                    caller.text(
                        "chat.still_stands",
                        command=cut(
                            without_links(caller.text("chat.comma").join(corrected.ran)), 60
                        ),
                    ),
                )
            self._remember(caller, decision, menu)
        decision.seconds = perf_counter() - started
        self.usage.count(session, decision.usage, requests=1)
        return decision

    async def rehearse(self, caller: Caller, menu: Menu, *, shortcuts: bool) -> Decision:
        """The same decision for the owner: nothing runs, and nothing is said or remembered."""
        executor, started = Executor(Chat(), dry=True), perf_counter()
        decision = Decision(caller.request.text, executor.steps)
        decision.shortcut = await self._shortcut(caller, menu, executor) if shortcuts else None
        if not decision.shortcut:
            await self._ask_model(caller, menu, executor, decision, Memory())
        decision.seconds = perf_counter() - started
        self.usage.count(caller.session, decision.usage)
        return decision

    def _remember(self, caller: Caller, decision: Decision, menu: Menu) -> None:
        self.misses.note(caller.session, decision)
        for step in decision.steps:
            self.denials.note(caller.session, step)
        # A filtered turn would get the person's next requests filtered too.
        if not (decision.failure and decision.failure.fault is Fault.FILTERED):
            self.memory.remember(caller, decision, menu)

    async def _shortcut(self, caller: Caller, menu: Menu, executor: Executor) -> Text | None:
        """Runs a lone command word, or a sentence that routed well before, and says which."""
        word = caller.request.text.casefold()
        owners = [item for item in menu.items.values() if word in item.words]
        if len(owners) == 1 and not caller.request.earlier:
            call, kind = ToolCall(owners[0].name, {"command": owners[0].words[word]}), "lone_word"
        else:
            call, kind = self.memory.replay(caller, menu), "replay"
        if call and isinstance(await menu.check(caller, call), Action):
            [step] = await executor.execute(caller, menu, [call])
            if step.result.status is not Status.INVALID:
                return Text(f"owner.{kind}")
        if call:
            self.memory.drop(caller.request.text)
        return None

    async def _ask_model(
        self, caller: Caller, menu: Menu, executor: Executor, decision: Decision, memory: Memory
    ) -> Caller:
        """Fills in the decision. Returns the caller with what the request has gathered."""
        said, turns = caller.request.said, memory.turns(caller.session)
        foreign = sum((turn.foreign for turn in turns), caller.request.foreign)
        attachments = caller.request.attachments.adding(p for turn in turns for p in turn.summary)
        caller = caller.with_request(foreign=foreign, attachments=attachments)
        # A follow-up names nothing, so the tools of the last turn come along.
        recent = turns[-1].tools if turns else ()
        shortlist = shortlist_for(menu, said, recent, memory.learned.tools_for(said))
        decision.shortlist = [*shortlist.excerpts, *shortlist.defined]
        toolbox = Toolbox(menu, shortlist, self.extras)
        asked = prompt.user_message(
            caller, shortlist.manuals(caller), [attachments.write(t.summary) for t in turns]
        )
        messages = [prompt.system_message(caller, shortlist.index), asked]

        async def complete(exchange: list[Json]) -> Answer:
            answer = await self._charged(caller, messages + exchange, toolbox.definitions(caller))
            decision.usage += answer.usage
            return answer

        try:
            caller, decision.reply = await converse(caller, toolbox, executor, complete)
        except Failure as failure:
            decision.failure = failure.with_traceback(None)
            decision.usage += failure.usage
        return caller

    async def _charged(self, caller: Caller, messages: list[Json], tools: list[Json]) -> Answer:
        if caller.superuser or not self.model.endpoints:
            return await self.model.complete(messages, tools)
        self.usage.charge(caller)
        try:
            return await self.model.complete(messages, tools)
        except Failure as failure:
            # An outage is not the person's doing, and providers don't bill for it.
            if failure.fault not in (Fault.FILTERED, Fault.GARBLED):
                self.usage.refund(caller.session)
            raise

    async def _do_without_model(
        self, caller: Caller, menu: Menu, executor: Executor, fault: Fault
    ) -> None:
        chat, apology = executor.chat, fault.apology.render(caller.settings.language)
        if executor.has_run:
            await chat.say(caller, caller.text("chat.rest_not_run", apology=apology))
            return
        if fault is Fault.SPENT and not self.limiter.is_news(caller.session, fault.apology):
            apology = ""
        if not await chat.is_unanswered(caller) or await suggest(caller, menu, executor, apology):
            return
        if apology:
            await chat.say(caller, apology)
        elif fault is Fault.UNSET and caller.settings.chat and not caller.request.is_aside:
            await chat.say(caller, caller.text("chat.none_near", help=overview(caller, menu)))
