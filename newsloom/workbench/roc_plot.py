"""ROC curves as an SVG picture."""

from collections.abc import Sequence

from newsloom.workbench.measures import Measures

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#000000")
LEFT, TOP, SIDE = 64, 44, 420


def roc_svg(results: Sequence[Measures]) -> str:
    width, height = LEFT + SIDE + 24, TOP + SIDE + 56
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(0.5, 1.04, "ROC curves, cross-validated", 'font-size="16" font-weight="bold"'),
        _text(0.5, -0.1, "False positive rate"),
        f'<text transform="translate(20 {TOP + SIDE / 2}) rotate(-90)" text-anchor="middle">'
        "True positive rate</text>",
        _line([(0, 0), (1, 1)], "#999", 'stroke-dasharray="4 4"'),
    ]
    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        parts += [_line([(tick, 0), (tick, 1)], "#ddd"), _line([(0, tick), (1, tick)], "#ddd")]
        parts += [_text(tick, -0.045, f"{tick:.1f}"), _text(-0.045, tick - 0.01, f"{tick:.1f}")]
    ranked = sorted(zip(results, COLOURS, strict=False), key=lambda pair: pair[0].roc_area)
    for row, (result, colour) in enumerate(ranked):
        level = 0.05 + 0.05 * row
        parts += [
            _line(result.roc, colour, 'stroke-width="2"'),
            _line([(0.52, level), (0.58, level)], colour, 'stroke-width="3"'),
            _text(0.61, level - 0.01, result.classifier, anchor="start"),
            _text(0.97, level - 0.01, f"{result.roc_area:.3f}", anchor="end"),
        ]
    parts.append(_text(0.97, 0.04 + 0.05 * len(ranked), "Area", 'font-weight="bold"', anchor="end"))
    return "\n".join([*parts, "</svg>\n"])


def _place(x: float, y: float) -> tuple[float, float]:
    return round(LEFT + x * SIDE, 1), round(TOP + (1 - y) * SIDE, 1)


def _line(points: Sequence[tuple[float, float]], colour: str, style: str = "") -> str:
    path = " ".join("{},{}".format(*_place(*point)) for point in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {style}/>'


def _text(x: float, y: float, words: str, style: str = "", anchor: str = "middle") -> str:
    left, top = _place(x, y)
    return f'<text x="{left}" y="{top}" text-anchor="{anchor}" {style}>{words}</text>'
