import nonebot
import pytest
from hypothesis import settings
from nonebot.adapters.onebot import v11
from nonebug import NONEBOT_START_LIFESPAN

from kit.world import running

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200)
settings.load_profile("seeded")


def pytest_configure(config):
    # Before collection, so that test modules can import the package.
    config.stash[NONEBOT_START_LIFESPAN] = False
    data = config.cache.mkdir("localstore")
    nonebot.init(_env_file=data / "none", log_level="WARNING", localstore_data_dir=data)
    nonebot.get_driver().register_adapter(v11.Adapter)
    nonebot.require("nonebot_plugin_llm_plugins_call")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no worker is left to finish alone."""
    longest = ("test_conformance", "test_demo", "test_trigger", "test_dispatch")
    items.sort(key=lambda item: item.path.stem not in longest)


def pytest_generate_tests(metafunc):
    if "world" in metafunc.fixturenames:
        versions = getattr(metafunc.module, "VERSIONS", [11])
        metafunc.parametrize("world", versions, indirect=True, ids="v{}".format, scope="module")


@pytest.fixture(scope="module")
async def world(request, tmp_path_factory):
    """One bot for a module, set up by the module's `BOT`, on each of its OneBot `VERSIONS`."""
    folder = tmp_path_factory.mktemp("bot")
    async with running(folder, version=request.param, **request.module.BOT) as world:
        yield world


@pytest.fixture
def room(world):
    model = world.model
    model.answers.clear()
    model.requests.clear()
    model.unscripted = 0
    yield world.room()
    assert not model.unscripted, "the model was called more often than expected"
    assert not model.answers, "the model was called less often than expected"
