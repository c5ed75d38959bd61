"""The papers' experiments and our comparisons, each as raw results, a page and a figure."""

from arith_zoo.evaluation.experiments import (
    ablation,
    binary,
    curves,
    discover,
    leaderboard,
    lengths,
    methods,
    noise,
    recurrent,
    scan_ablation,
    units,
)

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in [
        methods.METHODS,
        methods.LITERAL,
        curves.CURVES,
        curves.CURIOSITY,
        noise.NOISE,
        ablation.ABLATION,
        recurrent.RECURRENT,
        units.UNITS,
        lengths.LENGTHS,
        binary.BINARY,
        leaderboard.LEADERBOARD,
        scan_ablation.DISCOVERY,
        discover.DISCOVER,
    ]
}
