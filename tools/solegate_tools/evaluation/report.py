"""A report's sections, as one self-contained HTML page and as plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest

from solegate_tools.display.terminal import printable
from solegate_tools.evaluation.metrics import Estimate, percent

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin-top: 2.5rem; border-bottom: 2px solid #1c2430 } h3 { margin: 2rem 0 0 }
p { max-width: 50rem; color: #47525f; overflow-wrap: anywhere }
.warning { background: #fff3cd; color: #1c2430; padding: .6rem 1rem; border-left: 4px solid #c77700 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 15px }
th, td { padding: .3rem 1.2rem .3rem 0; text-align: left; vertical-align: bottom; border-bottom: 1px solid #d9dee5 }
small { color: #66717f; white-space: nowrap }
img { width: 33rem; max-width: 100%; margin-top: 1rem }
section { break-inside: avoid }
"""


@dataclass(frozen=True)
class Chart:
    title: str
    url: str  # holds the picture itself


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Sequence[Sequence[object]] = ()  # the first row is the header; a short row's last cell spans the rest
    charts: Sequence[Chart] = ()


@dataclass(frozen=True)
class Report:
    subtitle: str
    warning: str
    chapters: dict[str, list[Section]]


def as_html(report: Report) -> str:
    body = ["<h1>Solegate: error rates</h1>", f"<p>{escape(report.subtitle)}</p>"]
    if report.warning:
        body.append(f'<p class="warning">{escape(report.warning)}</p>')
    for title, sections in report.chapters.items():
        body += [f"<h2>{escape(title)}</h2>", *map(_section, sections)]
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Solegate: error rates</title>\n'
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>\n' + "\n".join(body) + "</html>\n"
    )


def as_plain_text(report: Report) -> str:
    """The report's warning and tables as plain text, without its prose and charts."""
    lines = [report.warning] if report.warning else []
    for title, sections in report.chapters.items():
        for section in (section for section in sections if section.table):
            rows = [[printable(cell) for cell in row] for row in section.table]
            widths = [max(map(len, column)) for column in zip_longest(*(row[:-1] for row in rows), fillvalue="")]
            lines += ["", f"{title}: {section.title}"]
            lines += ["  " + "  ".join([*map(str.ljust, row[:-1], widths), row[-1]]) for row in rows]
    return "\n".join(lines).strip()


def _section(section: Section) -> str:
    parts = [f"<section><h3>{escape(section.title.capitalize())}</h3><p>{escape(section.text)}</p>"]
    if section.table:
        header, *rows = section.table
        parts.append('<div class="table"><table><tr>' + "".join(f"<th>{escape(str(name))}</th>" for name in header))
        parts += [_row(row, len(header)) for row in rows]
        parts.append("</table></div>")
    parts += [f'<img alt="{escape(chart.title)}" src="{chart.url}">' for chart in section.charts]
    return "\n".join([*parts, "</section>"])


def _row(cells: Sequence[object], columns: int) -> str:
    *first, last = map(_cell, cells)
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in first) + f'<td colspan="{columns - len(first)}">{last}</td>'


def _cell(value: object) -> str:
    if isinstance(value, Estimate):
        return f"{percent(value.value)} <small>{value.interval}</small>"
    return escape(str(value))
