"""What is remembered between requests. All of it is bounded, and none of it is stored."""

import re
from dataclasses import dataclass, replace
from time import monotonic

from cachetools import TTLCache

from ..platforms import Mention, Part, without_placeholders
from ..platforms.parts import SELF
from ..tools import Action, Caller, ListedTool, Menu, Session, Status, ToolCall
from ..tools.ranking import Ranking, weigh
from ..util.secrets import has_credential
from ..util.text import cut, folded, one_line, without_words
from .decision import Decision

MAX_TURNS, TURN_SECONDS, MAX_SESSIONS = 3, 300, 2000
MAX_REPLAYS, REPLAY_SECONDS = 2000, 3600
MAX_LEARNED, MAX_LEARNED_A_TOOL = 2000, 40
MAX_SENTENCE = 100

_OBJECTION = re.compile(
    r"\W*(你?[搞弄]?错了|不对|不是这个|不是这样|(that.?s |no\W+)?(wrong|not that)\b)"
)


@dataclass(frozen=True)
class Turn:
    """One earlier request of a person, as the model reads it."""

    at: float
    # It keeps the people in it, so that the next request can mean them.
    summary: tuple[Part, ...]
    sentence: str
    tools: tuple[str, ...]
    # The commands that ran, as people read them.
    ran: tuple[str, ...] = ()
    # What the model wrote, if a quote or a result may have put words into it.
    foreign: tuple[str, ...] = ()


@dataclass(frozen=True)
class Replay:
    """A sentence's command, to run again with no model call."""

    call: ToolCall
    tool: ListedTool
    # Those for whom the model gave this command.
    people: frozenset[str]


class LearnedSentences:
    """Sentences that reached a tool. They are ranked apart from what tools say of themselves."""

    def __init__(self) -> None:
        self._ranking = Ranking()
        # Oldest first.
        self._known: dict[tuple[str, str], None] = {}

    def __len__(self) -> int:
        return len(self._known)

    def tools_for(self, sentence: str) -> list[str]:
        """Best first. A stray word in common counts for nothing."""
        said = set(sentence)
        near = [
            (-score, name)
            for name, scores in self._ranking.scores(sentence).items()
            for known, score in scores.items()
            if 3 * len(said.intersection(known)) >= len(set(known))
        ]
        return list(dict.fromkeys(name for _, name in sorted(near)))

    def add(self, name: str, sentence: str) -> None:
        self.remove(name, sentence)
        self._known[name, sentence] = None
        self._ranking.add(name, sentence, weigh((sentence, 1)))
        # One busy tool must not push out what is known of the others.
        own = [key for key in self._known if key[0] == name]
        if len(own) > MAX_LEARNED_A_TOOL:
            self.remove(*own[0])
        elif len(self._known) > MAX_LEARNED:
            self.remove(*next(iter(self._known)))

    def remove(self, name: str, sentence: str) -> None:
        if (name, sentence) in self._known:
            del self._known[name, sentence]
            self._ranking.remove(name, sentence, weigh((sentence, 1)))


class Memory:
    def __init__(self) -> None:
        self.learned = LearnedSentences()
        self._turns = TTLCache[Session, list[Turn]](MAX_SESSIONS, TURN_SECONDS)
        # By sentence and menu.
        self._replays = TTLCache[tuple[str, int], Replay](MAX_REPLAYS, REPLAY_SECONDS)

    def turns(self, session: Session) -> list[Turn]:
        return [t for t in self._turns.get(session, ()) if monotonic() - t.at < TURN_SECONDS]

    def replay(self, caller: Caller, menu: Menu) -> ToolCall | None:
        """One person's command stays theirs until the model has given it to a second."""
        replay = self._replays.get(_replay_key(caller, menu))
        if not replay or not self._stands_alone(caller):
            return None
        trusted = len(replay.people) > 1 or caller.session.user_key in replay.people
        # A changed plugin or override makes a new tool.
        return replay.call if trusted and menu.tools.get(replay.call.name) is replay.tool else None

    def remember(self, caller: Caller, decision: Decision, menu: Menu) -> None:
        self._generalise(caller, decision, menu)
        if any(step.result.complaint for step in decision.steps):
            self.drop(caller.request.text)
        request, language = caller.request, caller.settings.language
        done = [f"{s.text}（{s.result.status.label.render(language)}）" for s in decision.actions]
        complaints = tuple(s.result.complaint for s in decision.actions if s.result.complaint)
        done += [caller.text("prompt.plugin_said", text=text) for text in complaints]
        if words := decision.reply or decision.question:
            done.append(caller.text("prompt.you_said", text=words))
        outcome = cut("；".join(done), 450) or caller.text("prompt.nothing_done")
        summary = caller.text("prompt.turn", said=cut(request.text, 200), outcome=outcome)
        # An answer to our question shares the pictures of its request, and nothing else does.
        parts = request.attachments.read(one_line(summary))
        parts = [_kept(part, caller, pictures=bool(decision.question)) for part in parts]
        ran = tuple(without_placeholders(decision.masked(s.text)) for s in decision.steps if s.ran)
        tools = tuple(step.call.name for step in decision.actions)
        foreign = (words,) if words and request.foreign else ()
        # A complaint names its own command, which the person's next try will need.
        names = [name for step in decision.actions if step.action for name in step.action.names]
        foreign += tuple(without_words(text, names) for text in complaints)
        sentence = request.text[: MAX_SENTENCE + 1]
        turn = Turn(monotonic(), tuple(parts), sentence, tools, ran, foreign)
        earlier = self.turns(caller.session)[1 - MAX_TURNS :]
        self._turns[caller.session] = [*map(_without_attachments, earlier), turn]

    def objected_turn(self, session: Session, text: str) -> Turn | None:
        """The person's last turn, if `text` says that we got it wrong."""
        objects = session in self._turns and _OBJECTION.match(folded(text[:40]))
        turns = self.turns(session) if objects else []
        return turns[-1] if turns else None

    def unlearn(self, turn: Turn) -> None:
        self.drop(turn.sentence)
        for name in turn.tools:
            self.learned.remove(name, turn.sentence)

    def drop(self, sentence: str) -> None:
        for key in [key for key in self._replays if key[0] == sentence]:
            del self._replays[key]

    def forget(self) -> tuple[int, int]:
        """Clears the replays and the learned sentences, and says how many of each there were."""
        counts = len(self._replays), len(self.learned)
        self._replays.clear()
        self.learned = LearnedSentences()
        return counts

    def _stands_alone(self, caller: Caller) -> bool:
        request = caller.request
        context = request.quoting or request.attachments or request.earlier
        return not context and not self.turns(caller.session)

    def _generalise(self, caller: Caller, decision: Decision, menu: Menu) -> None:
        """Keeps for everyone what is safe for everyone."""
        sentence = caller.request.text
        if len(decision.actions) != 1 or not decision.calls or decision.failure:
            return
        [step] = decision.actions
        name, status = step.call.name, step.result.status
        if (
            not step.ran
            or name not in menu.tools
            or status is Status.CRASHED
            or not self._stands_alone(caller)
        ):
            return
        if (
            step.result.complaint
            or len(sentence) > MAX_SENTENCE
            or has_credential(f"{sentence} {step.text}")
        ):
            return
        self.learned.add(name, sentence)
        missed = any(each.result.status is Status.INVALID for each in decision.steps)
        if not missed and status is Status.ANSWERED and _is_literal(step.action, sentence):
            key, call = _replay_key(caller, menu), ToolCall(name, {"command": step.text})
            known = self._replays.get(key)
            people = known.people if known and known.call == call else frozenset()
            self._replays[key] = Replay(call, menu.tools[name], people | {caller.session.user_key})


def _kept(part: Part, caller: Caller, *, pictures: bool) -> Part:
    if isinstance(part, str):
        return without_placeholders(part)
    if isinstance(part, Mention):
        return SELF if part.user == caller.session.user else part
    return part if pictures else "[image]"


def _without_attachments(turn: Turn) -> Turn:
    return replace(turn, summary=tuple(p if isinstance(p, str) else "…" for p in turn.summary))


def _replay_key(caller: Caller, menu: Menu) -> tuple[str, int]:
    return caller.request.text, hash((caller.permissions, *menu.items))


def _is_literal(action: Action | None, sentence: str) -> bool:
    """An argument that the model worked out may depend on the hour, or be its own invention."""
    if action is None or not action.public or action.reports:
        return False
    return all(argument in sentence for argument in action.arguments.split())
