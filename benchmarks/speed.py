"""This plugin beside the original 0.2.1: calls, tokens, the bill, time and memory."""

import argparse
import asyncio
import random
from pathlib import Path
from statistics import mean, median

from .corpus import PINS, cases, prepare
from .recorded import Recorded
from .scripted import for_original, for_ours
from .stage import staged
from .tokens import bills, prompt_tokens

SIDES = ("original", "ours")
LAYOUTS = {"system text first": False, "tools first": True}


async def run_side(side, size, store, traffic, model):
    """The plays, seconds to start, and megabytes at the end."""
    stubbed, fillers = {case.matcher for case in traffic}, max(0, size - len(PINS))
    modules = list(PINS)[:size]
    async with staged(side, modules, store=store, fillers=fillers, stubbed=stubbed) as stage:
        plays = []
        for case in traffic:
            plays.append(await stage.perform(case, model))
            if side == "ours":
                # Recorded answers hold only for requests that nothing learned has changed.
                await stage.forget()
        return plays, stage.bot.seconds_to_start, stage.bot.megabytes


def row(label, original, ours, digits=0):
    ratio = f"{ours / original:.2f}" if original else ""
    print(f"| {label} | {original:,.{digits}f} | {ours:,.{digits}f} | {ratio} |")


def report(sides):
    """`sides` are the original's plays and ours, of the same sentences."""
    places = range(len(sides[0]))
    jobs = [at for at in places if sides[0][at].case.plugin]
    # A catch-all keeps many sentences from the original, and it knows nothing of some plugins.
    served = [at for at in jobs if len(sides[0][at].requests) == 2]
    routed = [at for at in jobs if all(plays[at].reached for plays in sides)]
    talk = [at for at in places if at not in jobs and sides[0][at].requests]
    print(f"{len(jobs)} requests. The original makes both its calls for {len(served)}, and both")
    print(f"route {len(routed)}. {len(talk)} sentences that should run nothing reach its model.\n")
    print("| | original | ours | ratio |\n|---|---|---|---|")
    finished = [sum(plays[at].reached for at in jobs) for plays in sides]
    row("start the labelled matcher", *finished)
    row("model calls", *(mean(len(plays[at].requests) for at in served) for plays in sides), 2)
    raw = [[prompt_tokens(play.requests) for play in plays] for plays in sides]
    for name, average in [("mean", mean), ("median", median)]:
        row(f"raw prompt tokens, {name}", *(average(each[at] for at in served) for each in raw))
    for layout, tools_first in LAYOUTS.items():
        billed = [bills([play.requests for play in plays], tools_first) for plays in sides]
        for name, average in [("mean", mean), ("median", median)]:
            row(f"billed, {layout}, {name}", *(average(b[at] for at in served) for b in billed))
        totals = [sum(each[at] for at in jobs) for each in billed]
        row(
            f"billed, {layout}, a finished job",
            *(t / n for t, n in zip(totals, finished, strict=True)),
        )
        if talk:
            row(f"billed, {layout}, nothing to run", *(mean(b[at] for at in talk) for b in billed))
    waits = ([p[at].started[p[at].case.matcher] for at in routed] for p in sides)
    row("ms to the matcher, instant model", *(1000 * mean(each) for each in waits))
    ours = [sides[1][at] for at in jobs]
    cpu = [1000 * play.cpu for play in ours if play.cpu]
    print(f"| model calls, all requests | | {mean(len(p.requests) for p in ours):.2f} | |")
    others = mean(1000 * play.others_cpu for play in ours if play.cpu)
    print(f"| other plugins' hooks and checks, mean CPU ms | | {others:.1f} | |")
    print(f"| own CPU, ms: mean, median | | {mean(cpu):.1f}, {median(cpu):.1f} | |")


async def main(options):
    every = cases(options.sentences)
    model = Recorded(options.answers, every) if options.answers else for_ours
    print("Scripted models measure plumbing and cost, not accuracy.")
    for size in options.sizes:
        traffic = [case for case in every if case.plugin in (None, *list(PINS)[:size])]
        traffic = random.Random(1).sample(traffic, min(options.sample, len(traffic)))
        # Recorded answers fit only the bot that they were recorded on.
        models = for_original, model if size == len(PINS) else for_ours
        runs = [
            await run_side(side, size, options.store, traffic, each)
            for side, each in zip(SIDES, models, strict=True)
        ]
        print(f"\n{size} plugins")
        report([plays for plays, _, _ in runs])
        row("start-up, s", *(seconds for _, seconds, _ in runs), 1)
        row("memory, MB", *(megabytes for _, _, megabytes in runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a JSON list of store plugins: module_name, name, desc")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 60, 600])
    parser.add_argument("--sentences", choices=["tuning", "unseen"], default="unseen")
    parser.add_argument("--answers", type=Path, help="recorded answers for our side at 60 plugins")
    parser.add_argument("--sample", type=int, default=400, help="the most sentences to play")
    options = parser.parse_args()
    prepare(*SIDES)
    asyncio.run(main(options))
