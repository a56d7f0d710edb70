running: 执行指令：{command}
will_run: 将要执行：{command}
confirm: "{what}\n{seconds} 秒内{how}「确认」就执行，发别的内容则取消。"
ask: "{question}\n（还没有执行，请{how}）"
only_words: "{text}\n（未执行指令）"
picture: "[图片]"
forbidden: 你没有权限使用这个功能。
stopped: 这条指令被拦下了，没有执行。
crashed: 插件运行出错了，请稍后再试。
error: 出错了，请稍后再试。
out_of_order: 我的配置文件出了问题，修好之前请直接输入指令。
too_many_steps: 步骤太多了，后面的没有执行，请分开说。
not_run: "没能执行。\n{hint}"
none_fits: 没有找到合适的指令。
no_answer: 模型没有给出可用的回答。
rest_not_run: "{apology}后面的步骤没有执行。"
too_long: 消息太长了，请控制在 {limit} 字以内。
too_fast: 问得太快啦，请过一会儿再试。
too_many: 聊了好久啦，歇两分钟再来吧。
hint: 想做什么？直接说就行，比如「{example}」；也可以问我「你会什么」。
help_request: 你会什么
overview: "@我 直接说想做什么就行，比如：\n{lines}\n一共有 {count} 类功能，可以问我「某某怎么用」。"
nothing_available: 现在没有你能用的功能。
with_mention: "@我 {command}"
suggestions: "你可能想用：\n{lines}"
none_near: 没有找到相近的指令。{help}
answered: 替你回答：{command}
confirm_words: 确认 确定 确认执行 确定执行
unsure_words: 好 好的 好啊 是 是的 对 嗯 嗯嗯 行 可以 执行 ok yes y
cancel_words: 取消 算了 不 不了 不要 不用 否 no n
how_plain: 发送
how_mention: 回复这条消息并 @我，发送
confirm_again: 还没有执行。要执行请{how}「确认」，不执行请发「取消」。
cancelled: 已取消，没有执行。
expired: 没等到确认，已取消。
people: 涉及：{names}
done: 已执行：{command}
closed_here: 这个功能在这里没有开启。
group_only: 这个功能只能在群里用。
other_platform: 这个功能不支持当前平台。
private_only: 这个功能只能私聊我使用。
still_stands: 刚才的「{command}」已经执行了，不会自动撤销。
answer_plain: 直接回答
answer_mention: 回复这条消息并 @我 来回答
example: 「{say}」
topic_manage: 管理群聊：{examples}
topic_pictures: 做图：{examples}
topic_games: 玩游戏：{examples}
topic_luck: 碰运气：{examples}
topic_facts: 查东西：{examples}
topic_other: 其他：{examples}
say_manage: 帮我{name}
say_pictures: 来个{name}
say_games: 我想玩{name}
say_luck: 来个{name}
say_facts: 查一下{name}
say_action: 帮我{name}
say_other: 我想用{name}
other_commands: 其他指令：{commands}
see_help_plugin: 想看全部指令，发送 {command}
kind_image: 图片
kind_person: "@某人"
kind_number: 数字
kind_text: 文字
link: （链接）
comma: 、
person: "{name}（{id}）"
