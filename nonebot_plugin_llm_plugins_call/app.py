"""Puts the parts together, starts them and stops them."""

import asyncio
from pathlib import Path

from nonebot import get_driver, logger

from .chat.live import PendingReplies
from .chat.trigger import Trigger
from .config import Config
from .jobs.book import JobBook
from .jobs.runner import JobRunner
from .jobs.tools import JobsTool, ScheduleTool
from .owner.alerts import Alerts
from .owner.commands import OwnerCommands
from .platforms import SUPPORTED, loaded_platforms
from .services import Services
from .sources.plugins.dispatch import finish_commands
from .util import tasks

POLL_SECONDS = 0.3


class App:
    def __init__(self, config: Config, data_dir: Path) -> None:
        self.services = services = Services(config, data_dir)
        pending, jobs = PendingReplies(), JobBook(data_dir / "jobs.json")
        services.router.extras.update(schedule=ScheduleTool(jobs), jobs=JobsTool(jobs))
        self._trigger = Trigger(services, pending)
        self._runner = JobRunner(services, jobs)
        self._alerts = Alerts(services, jobs)
        OwnerCommands(services, pending, jobs)

    async def start(self) -> None:
        for problem in self.services.bad_settings:
            logger.error("Bad setting in .env: {}", problem)
        if not self.services.model.endpoints:
            logger.warning(
                "No model is set, so commands are only suggested. To add one, put "
                "plugins_call_api_url, plugins_call_key and plugins_call_llm in .env."
            )
        if not loaded_platforms():
            names = ", ".join(sorted(name.removeprefix("~") for name in SUPPORTED))
            logger.warning(
                "No supported adapter is loaded, so nothing is routed. Use one of: {}", names
            )
        for file in self.services.files:
            await file.refresh()
        get_driver().on_bot_connect(self._alerts.report_files)
        self._runner.start()
        tasks.spawn(self._keep_current())

    async def stop(self) -> None:
        self._runner.stop()
        await finish_commands()
        await tasks.cancel_all()
        await self.services.usage.store.save()
        await self.services.model.close()

    async def _keep_current(self) -> None:
        await self._prepare()
        await self.services.model.warm_up()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if any([await file.refresh() for file in self.services.files]):
                await self._prepare()

    async def _prepare(self) -> None:
        """So that the next request finds its menu built."""
        registry = self.services.registry
        try:
            await self._trigger.take_position()
            await registry.refresh()
            for platform in loaded_platforms():
                for permissions in (platform.group_checks, registry.every_check):
                    await registry.menu(permissions, platform.group_checks)
            for problem in await self.services.unknown_in_groups_file():
                logger.warning("{}: {}", self.services.groups.path, problem)
            await self._alerts.report_files()
        except Exception as error:
            logger.opt(exception=error).error("Cannot prepare the menu")
