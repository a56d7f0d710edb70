"""Say what you want in plain words, and an LLM runs the right plugin's command."""

from nonebot import get_driver
from nonebot.plugin import PluginMetadata

from .util.modules import require_once

require_once("nonebot_plugin_localstore")
require_once("nonebot_plugin_apscheduler")

from nonebot_plugin_localstore import get_plugin_data_dir

from .app import App
from .config import Config, load_config
from .platforms import SUPPORTED, loaded_platforms
from .sources.outside.functions import tool

__all__ = ["tool"]

__plugin_meta__ = PluginMetadata(
    name="自然语言调用插件",
    description="@机器人 说一句话，由大模型选出合适的插件并执行指令",
    usage="@机器人 想做的事，例如“帮我签个到”\n@机器人 你会什么\n/llmcall 管理指令",
    type="application",
    homepage="https://nonebot.dev/store/plugins",
    config=Config,
    supported_adapters=SUPPORTED,
)

# Now, since a platform may require another plugin.
loaded_platforms()
_app = App(load_config(), get_plugin_data_dir())
get_driver().on_startup(_app.start)
get_driver().on_shutdown(_app.stop)
