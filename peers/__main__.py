import re
import statistics
import sys

import click
from threadpoolctl import threadpool_limits

from peers import engine, interfaces, learners, logistic, programs, scaling, tables
from peers.race import Race, run

MODULES = (logistic, programs, learners, tables, engine, interfaces)
# These have no peer, and run only when they are named.
TABLES = {"scaling": scaling.growth, "interfaces": interfaces.timings}
RACES = {race.name: race for module in MODULES for race in module.RACES}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*RACES, *TABLES]))
@click.option("--shape", default="", help="Only the shapes whose names match this pattern.")
@click.option("--seed", default=0, show_default=True)
@click.option("--patience", default=1.0, show_default=True, help="Seconds that any peer may take.")
def main(names: tuple[str, ...], shape: str, seed: int, patience: float) -> None:
    """Print how many times as fast as its fastest peer ours is. Exit 1 if a peer does better work.

    Without names, every race is run. `scaling` and `interfaces` run only when they are named.
    """
    with threadpool_limits(1):
        sound = [show(RACES[one], shape, seed, patience) for one in names or RACES if one in RACES]
        for line in (line for one in names if one in TABLES for line in TABLES[one](seed)):
            click.echo(line)
    sys.exit(0 if all(sound) else 1)


def show(race: Race, shape: str, seed: int, patience: float) -> bool:
    """Whether no peer's answer was better than ours."""
    click.echo(race.name)
    ratios, sound = [], True
    for name in (name for name in race.shapes if re.search(shape, name)):
        standings = run(race, race.shapes[name](seed), patience)
        better = [one.peer for one in standings if (one.excess or 0) > race.tolerance]
        worse = [one.peer for one in standings if (one.excess or 0) < -race.tolerance]
        best = min(standings, key=lambda one: (one.peer in worse, one.seconds / one.our_seconds))
        ratios.append(best.seconds / best.our_seconds)
        sound &= not better
        click.echo(
            f"  {name:<40} {best.our_seconds:8.4f} s {'>' if best.excess is None else ' '}"
            f"{ratios[-1]:7.2f}x {best.peer}"
            + "".join(f"; {peer} is worse" for peer in worse)
            + "".join(f"; {peer} is BETTER" for peer in better)
        )
    if ratios:
        click.echo(
            f"  Geometric mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x, "
            f"target {race.target:.2g}x"
        )
    return sound


main()
