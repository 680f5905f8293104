"""Report the share of proposals worth keeping, and of the user's corrections and decisions found."""

import argparse

from tests.bench.report import heading, row
from tests.bench.sessions.score import HALVES, found_of_users, outcomes, worth_keeping


def rate(flags):
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})" if flags else "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, help="run this half alone")
    parser.add_argument("--show", action="store_true", help="list every proposal and every missed label")
    options = parser.parse_args()
    halves = {half: list(outcomes(half)) for half in ([options.half] if options.half else HALVES)}
    everything = [result for results in halves.values() for result in results]
    shown = everything if options.show else []
    for result in shown:
        for one, good in result.proposals:
            print(
                "kept  " if good else "WRONG ", f"{result.session}: {one.kind}: {one.text}", one.why, one.on + one.about
            )
        for label in (label for label, found in result.labels if not found):
            print("MISSED", f"{result.session}: {label['quote']}")
    columns = ("Sessions", "With nothing to keep", "Worth keeping (target 80%)", "User's found (target 50%)")
    heading("Learning from sessions", "Half", *columns)
    for name, results in (halves if options.half else {**halves, "together": everything}).items():
        empty = sum(not result.labels for result in results)
        row(name, len(results), empty, rate(worth_keeping(results)), rate(found_of_users(results)))


main()
