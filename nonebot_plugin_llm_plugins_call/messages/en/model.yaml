# What the person reads.
unset: ""
setup: The model isn't set up correctly. Please tell the bot's owner.
bad_key: The model's key doesn't work. Please tell the bot's owner.
unpaid: The model's account is out of credit. Please tell the bot's owner.
rejected: The model didn't accept this request.
busy: Too many people are asking right now. Please try again in a moment.
slow: The model took too long to answer.
down: I can't reach the model right now.
garbled: The model didn't give a usable answer.
filtered: I can't help with that.
spent: Today's allowance of model calls is used up.

# What the owner reads: a cause, and then a remedy.
cause_alone: "{cause}"
cause_and_remedy: "{cause} ({remedy})"

none_set: no model is configured
queue_full: too many requests are waiting for the model
queued_too_long: the request waited too long for its turn at the model
no_time_left: no time was left to ask the model
timed_out: no answer in {seconds:.1f} s
http_error: "the provider returned HTTP {status}: {said}"
unreachable: "the connection failed: {error}"
no_client: "the model's client could not be created: {error}"
not_json: the response is not JSON; it may be a web page
no_choices: the response holds no answer
empty_answer: the answer has neither text nor a tool call
broken_off: the answer broke off before its end
answer_filtered: the provider's content filter stopped the answer
lost_call: the model twice wrote a tool call that could not be read

nothing_to_do: this is the provider's content filter, so there is nothing to fix
top_up: top up the account, or raise this key's spending limit
check_key: check the key, and that it has not expired
check_access: check that the key may use this model, and that the provider serves your region
check_url_and_model: check the URL, which usually ends in /v1, and the model's name
check_url_and_tools: check the URL, which usually ends in /v1, and that the model can call tools
check_request: check that the model can call tools, then plugins_call_extra_body and plugins_call_stream
check_network: check the URL, the network and the proxy; if it keeps happening, add plugins_call_fallbacks
check_proxy: check proxy variables such as ALL_PROXY and HTTPS_PROXY
enable_tools: start the model server with the options that the error names, to turn tool calls on
use_tool_model: choose a model that can call tools; on your own server, check its tool-call parser
raise_quota: raise the provider's rate limit, or add plugins_call_fallbacks
add_fallbacks: if it keeps happening, add plugins_call_fallbacks
allow_more_time: turn thinking off with plugins_call_extra_body, or raise plugins_call_timeout

# What the model reads.
call_properly: "(System note: to use a tool, make a real tool call, and only to a tool that you were given. Never write the call in your reply.)"
spent_bot: the bot has used today's {calls} model calls
spent_group: group {group} has used today's {calls} model calls
spent_person: this person has used today's {calls} model calls
see_daily_limit: see plugins_call_daily_limit, or the group's daily_limit
