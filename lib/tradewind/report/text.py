"""Summaries as tables and sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tradewind.scores.summary import Summary


class Figure(NamedTuple):
    name: str  # in a summary
    label: str
    percent: bool

    def format(self, value: float, sign: str = "") -> str:
        return f"{100 * value:{sign}.2f}" if self.percent else f"{value:{sign}.3f}"


class Cell(NamedTuple):
    text: str
    interval: str = ""
    value: float | None = None  # where lower is better


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Mapping[str, Sequence[Cell]]


EER, WEER = Figure("eer", "EER %", True), Figure("weer", "WEER %", True)
MIN_DCF = Figure("min_dcf", "minDCF", False)
_CALIBRATION = Figure("act_dcf", "actDCF", False), Figure("cllr", "Cllr", False), Figure("min_cllr", "minCllr", False)
_RATES = Figure("miss", "miss %", True), Figure("false_alarm", "false alarm %", True)


def is_windowed(summary: Summary) -> bool:
    """Whether these are figures of windows, rather than of recordings with any windows' figures beside them."""
    return "decided_targets" in summary and "windows" not in summary


def cell_of(summary: Summary, figure: Figure, sign: str = "") -> Cell:
    if figure.name not in summary:
        return Cell("-")
    ends = [figure.format(end, sign) for end in summary.get("intervals", {}).get(figure.name, ())]
    return Cell(figure.format(summary[figure.name], sign), f"[{', '.join(ends)}]" if ends else "", summary[figure.name])


def results_table(heading: str, summaries: Mapping[str, Summary], counts: bool = False) -> Table:
    """A row for each summary, and a column for each figure that any of them has. WEER comes with the shares decided."""
    windows = {name: s.get("windows", s if is_windowed(s) else {}) for name, s in summaries.items()}
    recordings = {name: {} if is_windowed(s) else s for name, s in summaries.items()}
    columns: dict[str, list[Cell]] = {}
    for name in ("targets", "nontargets") if counts else ():
        columns[name.replace("non", "non-")] = [Cell(f"{summary[name]:,}") for summary in summaries.values()]
    costs = (MIN_DCF, *_CALIBRATION)
    sources = [((EER, *costs), recordings), ((WEER,), windows), (_RATES, summaries)]
    for figures, source in sources if any(recordings.values()) else [((WEER, *costs, *_RATES), windows)]:
        for figure in figures:
            if any(figure.name in summary for summary in source.values()):
                columns[figure.label] = [cell_of(summary, figure) for summary in source.values()]
                if figure is WEER:
                    columns["decided % tar / non"] = [Cell(_decided(summary)) for summary in windows.values()]
    return Table([heading, *columns], {name: [c[row] for c in columns.values()] for row, name in enumerate(summaries)})


def locks_table(summaries: Mapping[str, Summary]) -> Table:
    def cells(locks: Summary) -> list[Cell]:
        delays = (locks[f"delay_{name}"] for name in ("median", "90", "longest"))
        return [
            Cell(f"{locks['locked']:,} of {locks['takeovers']:,}"),
            *(Cell("-" if not locks["takeovers"] else "never" if d is None else f"{d:.2f}") for d in delays),
            Cell(f"{locks['false_locks']:,} in {locks['owner_hours']:.3g} h"),
        ]

    headings = ["system", "takeovers locked", "median delay s", "90% within s", "longest s", "false locks"]
    return Table(headings, {name: cells(s["locks"]) for name, s in summaries.items() if "locks" in s})


def format_table(table: Table, intervals_of: Sequence[str] = (EER.label, WEER.label)) -> str:
    """Aligned columns. Only some show their intervals, so that a line fits a terminal."""
    lines = [list(table.headings)]
    for name, cells in table.rows.items():
        shown = zip(table.headings[1:], cells, strict=True)
        lines.append([name, *(f"{c.text} {c.interval * (label in intervals_of)}".strip() for label, c in shown)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) + "\n" for line in lines
    )


def format_results(summaries: Mapping[str, Summary]) -> str:
    """Several systems, a line each."""
    tables = [table for table in (results_table("system", summaries), locks_table(summaries)) if table.rows]
    notes = *terms_of(next(iter(summaries.values()))), *fills_of(summaries)
    return "\n".join([*map(format_table, tables), *notes]) + "\n"


def format_summary(summary: Summary) -> str:
    """One system in full."""
    return "\n".join(_lines(summary)) + "\n"


def sizes_of(summary: Summary) -> str:
    unit = "windows" if is_windowed(summary) else "trials"
    return f"{summary['targets']:,} target and {summary['nontargets']:,} non-target {unit}"


def terms_of(summary: Summary) -> Iterator[str]:
    """Sentences on how the figures were taken."""
    if "costs" in summary:
        points = " and ".join(map(_operating_point, summary["costs"]))
        preset = f" ({summary['preset']})" if "preset" in summary else ""
        yield f"DCF{preset}: {'Cprimary, the mean at' if len(summary['costs']) > 1 else 'at'} {points}."
    if "equalised" in summary:
        yield f"Equalised over {', '.join(summary['equalised'])}."
    if "where" in summary:
        yield f"Trials with {' and '.join(summary['where'])}."
    if "miss" in summary:
        place = f"threshold {summary['threshold']:g}" if "threshold" in summary else "each model's own threshold"
        yield f"Misses and false alarms are at {place}."
    if "spanning" in summary:
        yield f"Left out: {summary['spanning']:,} windows that span a change, {summary['unlabelled']:,} in no turn."
    if summary.get("intervals"):
        yield f"Brackets are {100 * summary['confidence']:g}% intervals, from resampling speakers."


def fills_of(summaries: Mapping[str, Summary]) -> Iterator[str]:
    """A sentence on the trials that systems could not score, if there are any."""
    if fills := [f"{s['filled']:,} as {s['fill']:g} in {name}" for name, s in summaries.items() if "filled" in s]:
        yield f"Trials with no score of their own are counted: {', '.join(fills)}."


def _lines(summary: Summary) -> Iterator[str]:
    windowed = is_windowed(summary)
    yield sizes_of(summary)
    if windowed:
        yield f"decided: {_decided(summary).replace(' /', '% of target and')}% of non-target windows"
    for figure in (WEER if windowed else EER, MIN_DCF, *_CALIBRATION, *_RATES):
        if figure.name in summary:
            text, interval, _ = cell_of(summary, figure)
            line = f"{figure.label.removesuffix(' %'):12}{text + '%' * figure.percent:>8}  {interval:18}"
            if figure.name in summary.get("difference", ()):
                text, interval, _ = cell_of(summary["difference"], figure, "+")
                line += f"against {figure.format(summary['against'][figure.name]):>7}: {text} {interval}"
            yield line.rstrip()
    for cost in summary["costs"] if len(summary.get("costs", ())) > 1 else ():
        yield f"at {_operating_point(cost)}: minDCF {cost['min_dcf']:.3f}, actDCF {cost['act_dcf']:.3f}"
    yield from terms_of(summary)
    yield from fills_of({"these scores": summary})
    if "locks" in summary:
        yield "\n" + format_table(locks_table({f"lock after {summary['locks']['lock_after']:g} s": summary})).rstrip()
    for name, parts in summary.get("by", {}).items():
        yield "\n" + format_table(results_table(name, parts, counts=True)).rstrip()
    if "windows" in summary:
        yield ""
        yield from _lines(summary["windows"])


def _operating_point(cost: Summary) -> str:
    costs = cost["miss_cost"], cost["false_alarm_cost"]
    return f"target prior {cost['target_prior']:g}" + (costs != (1, 1)) * " (Cmiss {:g}, Cfa {:g})".format(*costs)


def _decided(windows: Summary) -> str:
    shares = (windows.get(f"decided_{kind}") for kind in ("targets", "nontargets"))
    return " / ".join("-" if share is None else f"{100 * share:.1f}" for share in shares) if windows else "-"
