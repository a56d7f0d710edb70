# What the person reads.
unset: ""
setup: 模型配置有问题，请告诉机器人的主人。
bad_key: 模型的密钥用不了，请告诉机器人的主人。
unpaid: 模型账户的余额用完了，请告诉机器人的主人。
rejected: 模型没有接受这次请求。
busy: 现在问的人太多，请稍后再试。
slow: 模型响应超时了。
down: 模型暂时连不上。
garbled: 模型没有给出可用的回答。
filtered: 这个内容我处理不了。
spent: 今天的模型额度用完了。

# What the owner reads: a cause, and then a remedy.
cause_alone: "{cause}"
cause_and_remedy: "{cause}（{remedy}）"

none_set: 还没有配置模型
queue_full: 排队等模型的请求太多
queued_too_long: 排队等模型的时间太长
no_time_left: 还没来得及问模型就超时了
timed_out: "{seconds:.1f} 秒内没有回答"
http_error: 服务商返回 HTTP {status}：{said}
unreachable: 连接失败：{error}
no_client: 无法创建模型客户端：{error}
not_json: 返回的不是 JSON，可能是一个网页
no_choices: 返回的内容里没有回答
empty_answer: 回答里既没有文字，也没有工具调用
broken_off: 回答到一半就中断了
answer_filtered: 回答被服务商的内容审核拦下了
lost_call: 模型连续两次写出了无法识别的工具调用

nothing_to_do: 这是服务商的内容审核，不用处理
top_up: 请给账户充值，或调高这个密钥的额度
check_key: 请检查密钥是否正确、是否过期
check_access: 请确认这个密钥能用这个模型，且服务商支持你所在的地区
check_url_and_model: 请检查接口地址（大多以 /v1 结尾）和模型名
check_url_and_tools: 请检查接口地址（大多以 /v1 结尾），并确认模型支持工具调用
check_request: 请确认模型支持工具调用，并检查 plugins_call_extra_body 和 plugins_call_stream
check_network: 请检查接口地址、网络和代理；经常出现的话，可以用 plugins_call_fallbacks 加备用模型
check_proxy: 请检查 ALL_PROXY、HTTPS_PROXY 等代理环境变量
enable_tools: 请在启动模型服务时加上报错里提到的参数，开启工具调用
use_tool_model: 请换一个支持工具调用的模型；自己部署的话，请检查工具调用解析器
raise_quota: 请调高服务商的速率限额，或用 plugins_call_fallbacks 加备用模型
add_fallbacks: 经常出现的话，可以用 plugins_call_fallbacks 加备用模型
allow_more_time: 请用 plugins_call_extra_body 关掉思考，或调大 plugins_call_timeout

# What the model reads.
call_properly: （系统提示：要调用工具，请用工具调用功能，且只用给出的工具。不要把调用写在正文里。）
spent_bot: 今天的 {calls} 次模型调用已经用完
spent_group: 群 {group} 今天的 {calls} 次模型调用已经用完
spent_person: 这个人今天的 {calls} 次模型调用已经用完
see_daily_limit: 可以调高 plugins_call_daily_limit，或群设置里的 daily_limit
