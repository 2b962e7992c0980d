"""The report's charts, as SVG."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from solegate.arrays import Doubles
from solegate_tools.evaluation.metrics import Comparisons, Estimate, error_curve
from solegate_tools.evaluation.report import Chart

# Paul Tol's "muted" colours, which colour-blind readers can tell apart, after black for the default.
COLOURS = "#1c2430 #cc6677 #117733 #88ccee #ddcc77 #882255 #44aa99 #999933 #aa4499 #332288".split()  # noqa: SIM905
GUEST, INTRUDER = "#117733", "#cc6677"
DET_PERCENT = np.array([0.01, 0.1, 1, 5, 20, 50])

Arguments = ParamSpec("Arguments")


def _chart(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Concatenate[str, Arguments], Chart]:
    """Turn a function that draws on axes into one that takes a title and returns a chart."""

    @wraps(draw)
    def chart(title: str, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Chart:
        with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": title}):
            figure = Figure((5.5, 3.9), layout="constrained")
            axes = figure.subplots()
            axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e6e9ee")
            axes.set_axisbelow(True)
            draw(axes, *arguments, **options)
            figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
        return Chart(title, f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}")

    return chart


@_chart
def det(axes: Axes, curves: Mapping[str, Comparisons]) -> None:
    """Draw detection error trade-off curves. A rate of zero has no place on these axes, so it runs along their edge."""
    ticks = ndtri(DET_PERCENT / 100)
    for number, (name, comparisons) in enumerate(curves.items()):
        false_matches, misses = (ndtri(rate.clip(DET_PERCENT[0] / 100, 0.999)) for rate in error_curve(comparisons))
        axes.plot(false_matches, misses, color=COLOURS[number % len(COLOURS)], label=name, lw=1.3 if number else 2)
    limits = ticks[0] - 0.06, ticks[-1]
    axes.plot(limits, limits, ":", color="grey", lw=1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"≤{DET_PERCENT[0]}", *(f"{tick:g}" for tick in DET_PERCENT[1:])])
    axes.set(xlim=limits, ylim=limits, xlabel="Impostors matched, %", ylabel="Guests not matched, %")
    if len(curves) > 1:
        axes.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


@_chart
def distributions(axes: Axes, comparisons: Comparisons, label: str, threshold: float | None = None) -> None:
    scored = comparisons.where(np.isfinite(comparisons.scores))
    edges = np.histogram_bin_edges(scored.scores, 50)
    for name, kind, colour in (("impostors", ~scored.genuine, INTRUDER), ("guests", scored.genuine, GUEST)):
        counts, _ = np.histogram(scored.scores[kind], edges)
        axes.stairs(100 * counts / max(1, counts.sum()), edges, fill=True, alpha=0.6, color=colour, label=name)
    if threshold is not None:
        axes.axvline(threshold, color=COLOURS[0], ls="--", lw=1, label="threshold with a claim")
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=label, ylabel="Comparisons, %")
    axes.legend(frameon=False)


@_chart
def cmc(axes: Axes, shares: Doubles) -> None:
    axes.plot(np.arange(1, len(shares) + 1), 100 * shares, ".-", color=COLOURS[0])
    axes.locator_params("x", integer=True)
    axes.set_ylim(min(95, 100 * shares[0] - 1), 100.3)
    axes.set(xlabel=f"Rank among {len(shares)} guests", ylabel="Right guest at this rank or better, %")


@_chart
def by_gallery(axes: Axes, sizes: Sequence[int], series: Mapping[str, Sequence[Estimate]], real: int) -> None:
    for name, estimates in series.items():
        value, low, high = _in_percent(estimates)
        colour = GUEST if name.startswith("Guests") else INTRUDER
        axes.plot(sizes, value, "o--" if "2nd" in name else "o-", color=colour, label=name, ms=4)
        axes.fill_between(sizes, low, high, color=colour, alpha=0.12, lw=0)
    if real < sizes[-1]:
        axes.axvspan(real, sizes[-1], color="grey", alpha=0.1, lw=0, label="Extrapolated")
    axes.set(xscale="log", xlabel="Guests with a valid pass", ylabel="Admitted with no claim, %", ylim=(-2, 102))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.legend(frameon=False, fontsize=9)


@_chart
def error_rates(axes: Axes, rates: Mapping[str, Estimate]) -> None:
    value, low, high = _in_percent(list(rates.values()))
    axes.hlines(range(len(rates)), low, high, color="#aab2bd", lw=3)
    axes.plot(value, range(len(rates)), "o", color=COLOURS[0], clip_on=False)
    axes.set_yticks(range(len(rates)), [label[:40] for label in rates])
    axes.set(xlim=(0, None), ylim=(len(rates) - 0.5, -0.5), xlabel="Equal error rate, %")
    axes.figure.set_size_inches(5.5, 1.2 + 0.3 * len(rates))  # type: ignore[union-attr]


def _in_percent(estimates: Sequence[Estimate]) -> Doubles:
    return np.array([(100 * one.value, 100 * one.low, 100 * one.high) for one in estimates]).T
