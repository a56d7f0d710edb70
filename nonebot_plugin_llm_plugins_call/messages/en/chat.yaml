running: "Running: {command}"
will_run: "About to run: {command}"
confirm: "{what}\nTo go ahead, {how} \"confirm\" within {seconds} seconds. Anything else cancels."
ask: "{question}\n(Nothing has run yet. Please {how}.)"
only_words: "{text}\n(No command was run.)"
picture: "[picture]"
forbidden: You don't have permission to use that.
stopped: That command was blocked, so it didn't run.
crashed: The plugin ran into an error. Please try again later.
error: Something went wrong. Please try again later.
out_of_order: One of my settings files is broken. Until it is fixed, please type commands directly.
too_many_steps: That was too many steps, so the rest didn't run. Please ask for them separately.
not_run: "I couldn't run that.\n{hint}"
none_fits: I found no command that fits.
no_answer: The model gave no usable answer.
rest_not_run: "{apology} The remaining steps didn't run."
too_long: That message is too long. Please keep it within {limit} characters.
too_fast: You're asking too quickly. Please wait a moment.
too_many: We've been at it for a while. Let's take a two-minute break.
hint: What would you like? Just say it, for example "{example}". You can also ask "what can you do".
help_request: what can you do
overview: "Mention me and say what you want. For example:\n{lines}\nI have {count} kinds of features. Ask me how to use any of them."
nothing_available: There is nothing you can use right now.
with_mention: "@me {command}"
suggestions: "You may want:\n{lines}"
none_near: I found no similar command. {help}
answered: "Answered for you: {command}"
confirm_words: confirm confirmed
unsure_words: yes y yeah yep ok okay sure go
cancel_words: cancel no n nope stop
how_plain: send
how_mention: reply to this message, mention me and send
confirm_again: Nothing has run yet. To go ahead, {how} "confirm". To stop, say "cancel".
cancelled: Cancelled. Nothing was run.
expired: No confirmation came, so I cancelled it.
people: "People affected: {names}"
done: "Done: {command}"
closed_here: That feature is switched off here.
group_only: That only works in a group.
other_platform: That doesn't work on this platform.
private_only: That only works in a private chat with me.
still_stands: "\"{command}\" has already run, and hasn't been undone."
answer_plain: just reply
answer_mention: reply to this message and mention me
example: "\"{say}\""
topic_manage: "Managing the group: {examples}"
topic_pictures: "Pictures: {examples}"
topic_games: "Games: {examples}"
topic_luck: "Luck: {examples}"
topic_facts: "Looking things up: {examples}"
topic_other: "Other: {examples}"
say_manage: please do {name}
say_pictures: make a {name}
say_games: let's play {name}
say_luck: give me {name}
say_facts: look up {name}
say_action: please {name}
say_other: I want to use {name}
other_commands: "Other commands: {commands}"
see_help_plugin: For every command, send {command}
kind_image: picture
kind_person: "@someone"
kind_number: number
kind_text: text
link: (link)
comma: ", "
person: "{name} ({id})"
