import sys
from itertools import chain

import click
from threadpoolctl import threadpool_limits

from peers import engine, learners, logistic, programs, scaling
from peers.race import run

MODULES = (programs, logistic, learners, engine)
RACES = {race.name: race for module in MODULES for race in module.RACES}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*RACES, "scaling"]))
@click.option("--instances", default=3, type=click.IntRange(min=1), show_default=True)
def main(names: tuple[str, ...], instances: int) -> None:
    """Print how many times faster ours is than each peer. Exit 1 if any answers disagree.

    The ratio that counts for a race is the one against its fastest peer. Without names, every race
    is run. `scaling`, which takes far longer, runs only when it is named.
    """
    agreed = True
    with threadpool_limits(1):
        for race in (race for name, race in RACES.items() if name in names or not names):
            click.echo(race.work)
            standings = sorted(run(race, instances), key=lambda standing: standing.ratio)
            for standing in standings:
                peer = standing.peer
                met = "met" if standing.ratio >= peer.target else "MISSED"
                click.echo(
                    f"  {peer.name:<28} {standing.peer_seconds:9.4f} s / "
                    f"{standing.our_seconds:7.4f} s = {standing.ratio:6.1f}x, target "
                    f"{peer.target:g}x {met}; answers "
                    f"{'agree' if standing.agrees else 'DISAGREE'} ({standing.distance:.1e})"
                )
                agreed &= standing.agrees
            click.echo(f"  Against the fastest peer: {standings[0].ratio:.1f}x")
        if "scaling" in names:
            for line in chain(scaling.growth_in_rows(instances), scaling.growth_in_columns()):
                click.echo(line)
    sys.exit(0 if agreed else 1)


main()
