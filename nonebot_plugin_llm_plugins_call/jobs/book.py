"""The jobs that people have booked. Every change is on disk before anyone hears of it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from ..files.store import Store, Stored
from ..messages import Text, TextError
from ..platforms import Attachments, Mention, without_placeholders
from ..tools import Caller, Session, ToolCall
from ..util.links import without_links
from ..util.loose import Json
from ..util.text import cut, one_line
from .timing import moment, repetition

MAX_A_PERSON, MAX_A_GROUP = 5, 20


class Job(BaseModel):
    number: int = 0
    # The fields of its session.
    platform: str
    bot: str
    group: str
    user: str
    # What the platform needs to make a message from this person in this chat.
    origin: Json
    # The plugin's module, and its command. `people` has an id for each placeholder in that.
    module: str
    command: str
    people: dict[str, str] = {}
    # Empty for a single run.
    cron: str = ""
    # Seconds since 1970.
    due: float
    failures: int = 0

    @property
    def session(self) -> Session:
        return Session(self.platform, self.bot, self.group, self.user)

    @property
    def attachments(self) -> Attachments:
        return Attachments({name: Mention(user) for name, user in self.people.items()})

    def call(self, name: str) -> ToolCall:
        return ToolCall(name, {"command": self.command})

    def when(self, language: str) -> str:
        due = moment(datetime.fromtimestamp(self.due, UTC), language)
        if not self.cron:
            return due
        return Text("jobs.repeats", repetition=repetition(self.cron, language), next=due).render(
            language
        )

    def line(self, language: str, *, ids: bool = True) -> str:
        """People are written as text, so that a list of jobs rings nobody's phone."""
        parts = self.attachments.read(self.command if ids else without_placeholders(self.command))
        command = "".join(
            f"@{part.user}" if isinstance(part, Mention) else str(part) for part in parts
        )
        command = cut(one_line(without_links(command)), 60)
        return Text(
            "jobs.line", number=self.number, when=self.when(language), command=command
        ).render(language)


class Jobs(Stored):
    last_number: int = 0
    jobs: list[Job] = []


class JobBook:
    def __init__(self, path: Path) -> None:
        self.store = Store(path, Jobs)

    @property
    def jobs(self) -> list[Job]:
        return self.store.value.jobs

    @property
    def problem(self) -> Text | None:
        error = self.store.error
        return error and Text("files.in_file", file=self.store.path.name, cause=error)

    def get(self, number: int) -> Job | None:
        return next((job for job in self.jobs if job.number == number), None)

    def visible_to(self, caller: Caller) -> list[Job]:
        """This chat's: a member's own, and all of a group's for its admins."""
        session = caller.session
        sees_all = session.group and (caller.superuser or caller.is_admin)
        here = (j for j in self.jobs if (j.platform, j.group) == (session.platform, session.group))
        return [job for job in here if sees_all or job.user == session.user]

    def listing(self, caller: Caller, jobs: Sequence[Job]) -> str:
        lines = "\n".join(job.line(caller.settings.language) for job in jobs)
        return caller.text("jobs.listing", lines=lines) if jobs else caller.text("jobs.none")

    async def add(self, job: Job) -> Job:
        """Gives it its number. Raises TextError."""

        def change(stored: Jobs) -> None:
            check_room(stored.jobs, job.session)
            stored.last_number = job.number = stored.last_number + 1
            stored.jobs.append(job)

        await self.store.update(change)
        return job

    async def remove(self, number: int) -> None:
        def change(stored: Jobs) -> None:
            stored.jobs = [job for job in stored.jobs if job.number != number]

        await self.store.update(change)

    async def change(self, number: int, **fields: object) -> None:
        def change(stored: Jobs) -> None:
            for job in stored.jobs:
                for name, value in fields.items() if job.number == number else ():
                    setattr(job, name, value)

        await self.store.update(change)


def check_room(jobs: Sequence[Job], session: Session) -> None:
    sessions = [job.session for job in jobs]
    if sum(each.user_key == session.user_key for each in sessions) >= MAX_A_PERSON:
        raise TextError("jobs.person_full", limit=MAX_A_PERSON)
    if (
        session.group
        and sum(each.group_key == session.group_key for each in sessions) >= MAX_A_GROUP
    ):
        raise TextError("jobs.group_full", limit=MAX_A_GROUP)


def may_repeat(caller: Caller) -> bool:
    return caller.superuser or bool(caller.is_admin) or not caller.session.group
