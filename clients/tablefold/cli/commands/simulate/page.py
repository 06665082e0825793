"""Results as one HTML page that needs no other file, and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from tablefold.cli.commands.simulate import changes, charts
from tablefold.cli.commands.simulate.results import CAVEAT, Result, Section, headline, sections_of
from tablefold.cli.terminal.estimates import in_words
from tablefold.engine.rules.wording import plain
from tablefold.search.findings import Title

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #20252e; background: #f4f5f8;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.45rem; margin-bottom: .2rem }
h2 { font-size: 1.05rem; margin: 0; flex-basis: 100% }
p, small { color: #5c6573 }
section { display: flex; flex-wrap: wrap; gap: .6rem 2rem; align-items: flex-start;
          background: white; border-radius: 8px; padding: 1rem 1.2rem; margin: 1rem 0;
          box-shadow: 0 1px 2px #0002; overflow-x: auto }
img { max-width: 100% }
table { border-collapse: collapse; flex: 1; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; text-align: left; border-bottom: 1px solid #e6e9ee }
tbody th { font-weight: normal; overflow-wrap: anywhere; min-width: 5rem }
tbody th[colspan] { font-weight: 600; padding-top: .6rem }
section p { flex-basis: 100%; margin: 0 }
b, small { white-space: nowrap }
i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px }
"""


def as_page(results: Sequence[Result], options: Sequence[str]) -> str:
    title = _text(headline(results, options))
    sections = "\n".join(_section(section, results) for section in sections_of(results))
    if len(results) > 1:
        sections = f"{_differences(results)}\n{sections}"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<p>{_text(CAVEAT)}</p>
{sections}
</body>
</html>
"""


def _differences(results: Sequence[Result]) -> str:
    title, groups = _text(changes.heading(results)), changes.groups_of(results)
    shown = [change for group in groups for change in group.changes]
    rows = []
    for group in groups:
        rows.append(f'<tr><th colspan="{1 + len(changes.COLUMNS)}">{group.title}</th></tr>')
        for change in group.changes:
            value, *rest = change.cells()
            cells = "".join(f"<td><small>{cell}</small></td>" for cell in rest)
            rows.append(f"<tr><th>{_text(change.name)}</th><td><b>{value}</b></td>{cells}</tr>")
    head = "".join(f"<th>{column}</th>" for column in changes.COLUMNS)
    return (
        f"<section><h2>{title}</h2><p>{changes.HOW_TO_READ}</p>\n"
        f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>\n"
        f"{_image(charts.differences(shown), title) if shown else ''}</section>"
    )


def _image(svg: bytes, title: str) -> str:
    """As an image, a chart can't clash with another's ids."""
    return f'<img alt="Chart: {title}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'


def _section(section: Section, results: Sequence[Result]) -> str:
    title = _text(section.title)
    svg = charts.lengths(results) if section.title == Title.LENGTH else charts.bars(section)
    legend = "".join(
        f'<th><i style="background: {charts.colour_of(number)}"></i>{_text(name)}</th>'
        for number, result in enumerate(results)
        if (name := result.variant.name)
    )
    rows = []
    for label, estimates in section.rows.items():
        cells = (
            f"<td><b>{value}</b> <small>{interval}</small> <small>{count}</small></td>"
            for value, interval, count in map(in_words, estimates)
        )
        rows.append(f"<tr><th>{_text(label)}</th>{''.join(cells)}</tr>")
    head = f"<thead><tr><td></td>{legend}</tr></thead>" if legend else ""
    return (
        f"<section><h2>{title}</h2>\n{_image(svg, title)}\n"
        f"<table>{head}<tbody>{''.join(rows)}</tbody></table></section>"
    )


def _text(text: str) -> str:
    return escape(plain(text))
