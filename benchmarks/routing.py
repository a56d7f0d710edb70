"""Plays the sentences to store plugins, with their real handlers, and writes down what ran."""

import argparse
import asyncio
import re
from dataclasses import asdict
from pathlib import Path
from statistics import mean

from . import relay
from .corpus import OTHER_PINS, PINS, cases, in_language, prepare
from .recorded import Recorded, read_lines, write_lines
from .scripted import for_ours
from .stage import staged


def outcome(number, play):
    """What a judge needs: the case, our log line, and all that the bot said and did."""
    acts = [c for c in play.calls if c.action.startswith(("set_", "delete_"))]
    asked = [body["messages"][1]["content"] for body in play.requests[:1]]
    headings = re.findall(r"(?m)^## (\w+)", "".join(asked))
    return {
        "number": number,
        **asdict(play.case),
        "log": play.log.partition(": ")[2],
        "said": [text[:400] for text in play.said],
        "did": [f"{call.action} {call.params}" for call in acts],
        "reached": play.reached,
        "calls": len(play.requests),
        "shortlisted": bool(play.case.plugin) and play.case.tool in headings,
    }


def bot_for(sentences):
    """Its environment and its plugins."""
    return (sentences, OTHER_PINS) if sentences == "other-plugins" else ("ours", PINS)


async def main(options):
    every = cases(options.sentences)
    every = in_language(every, options.language) if options.language else every
    model = for_ours
    if options.url:
        model = relay.relayed
    elif options.record or options.answers:
        model = Recorded(options.answers, every)
    else:
        print("A scripted model: this measures plumbing and cost, not accuracy.")
    outcomes = {row["number"]: row for row in read_lines(options.outcomes)}
    unanswered = getattr(model, "unanswered", {})
    async with staged(*bot_for(options.sentences), env={"plugins_call_rate_limit": 0}) as stage:
        for number, case in enumerate(every):
            if number not in outcomes:
                play = await stage.perform(case, model)
                outcomes |= {} if case in unanswered else {number: outcome(number, play)}
                # So that a request is the same whatever the answers before it were.
                await stage.forget()
    rows = [outcomes[number] for number in sorted(outcomes)]
    if options.outcomes:
        write_lines(options.outcomes, rows)
    if options.record:
        write_lines(options.record, unanswered.values())
    print(f"Requests with no answer yet: {len(unanswered)}")
    if wanted := [row for row in rows if row["plugin"]]:
        if reached := [row["reached"] for row in wanted if row["matcher"]]:
            print(f"Start the labelled matcher: {sum(reached)}/{len(reached)}")
        print(f"Shortlisted: {sum(row['shortlisted'] for row in wanted)}/{len(wanted)}")
        print(f"Model calls a request: {mean(row['calls'] for row in wanted):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sentences", choices=["tuning", "unseen", "other-plugins"], default="unseen"
    )
    parser.add_argument("--language", choices=["traditional", "english"])
    parser.add_argument("--url", help="a real endpoint; its key is read from BENCHMARK_KEY")
    parser.add_argument("--llm", help="the model at --url")
    parser.add_argument("--record", type=Path, help="write the unanswered requests here")
    parser.add_argument("--answers", type=Path, help="replay the answers in this file")
    parser.add_argument("--outcomes", type=Path, help="write what ran here; its cases are skipped")
    options = parser.parse_args()
    side, _ = bot_for(options.sentences)
    prepare(side, relay_to=options.url and (options.url.rstrip("/"), options.llm))
    asyncio.run(main(options))
