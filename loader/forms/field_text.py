"""Finds the printed labels of form fields, and writes each value into the page's text beside its label."""

import math
import re
import textwrap
from dataclasses import replace
from operator import itemgetter
from typing import Literal, NamedTuple

from pincite.loader.forms.fields import Widget
from pincite.loader.layout.lines import Line, body_size
from pincite.loader.model.frames import around, height_of, middle_y, reading_frame, width_of
from pincite.loader.model.geometry import Rect
from pincite.loader.model.nearby import Nearby
from pincite.loader.model.page_content import ASCENT, DESCENT, PageContent, Shape, Span, Style
from pincite.loader.model.records import value_text
from pincite.loader.model.report import SetAside
from pincite.loader.model.thresholds import VALUE_GAP
from pincite.loader.text.cutting import cut
from pincite.loader.text.phrases import phrases_of
from pincite.loader.text.widths import advances
from pincite.loader.text.words import same_row, text_of, text_under

Side = Literal["left", "right", "above", "below"]

_PARTS = re.compile(r"_{3,}| {3,}|(?:(?!_{3}| {3}).)+")
_LABEL_EDGE = re.compile(r"^[\s.:*_]+|(?: \.)*[\s:*_]*$|\.{2,}.*")
_LONGEST_CAPTION = 60  # characters; more than this above a field is an instruction
# In points, from a field to its label.
_CLOSE_BESIDE = 40.0
_CLOSE_ABOVE = 10.0
_FAR_ABOVE, _FAR_BESIDE = 30.0, 500.0
_OVERLAP_LEFT, _OVERLAP = 6.0, 4.0  # a label may reach so far into its field
_OFF_THE_START = 20.0

CHECK_MARKS = "[x]", "[ ]"


class _Neighbour(NamedTuple):
    """A phrase, as seen from a field."""

    side: Side
    gap: float
    line: Line


def with_field_values(content: PageContent, widgets: list[Widget]) -> tuple[PageContent, list[Widget]]:
    """The page with each field's value or state among its spans, and the widgets with their captions."""
    frame = reading_frame(content.spans, content.number, content.width, content.height)
    style = Style("form field", body_size(content.spans))
    captioned = [replace(widget) for widget in widgets]
    shown = [widget for widget in captioned if widget.is_shown and widget.field.type != "button"]
    boxes = [Span("", *frame.enter(widget.rect), style) for widget in shown]
    filled = [box for box, widget in zip(boxes, shown, strict=True) if widget.field.value]
    spans, blanks = _without_blanks(frame.enter_spans(content.spans), Nearby(filled))
    form = _Form(spans, frame.enter_shapes(content.shapes), boxes)
    for widget, box in zip(shown, boxes, strict=True):
        form.fill(widget, box)
    spans = [new for span in spans for new in form.changes.get(id(span), [span])] + form.loose
    return replace(content, spans=frame.leave_spans(spans), set_aside=content.set_aside + blanks), captioned


class _Form:
    """The printed text of a page that is turned upright, and what the values change in it."""

    def __init__(self, spans: list[Span], shapes: list[Shape], boxes: list[Span]) -> None:
        self.changes: dict[int, list[Span]] = {}  # what takes the place of a span, by its id
        self.loose: list[Span] = []  # the values that join no label
        self._printed, self._shapes = Nearby(spans), Nearby(shapes)
        self._around: Nearby[Line | Span] = Nearby([*_phrases(spans), *boxes])
        self._taken: set[Line] = set()  # the labels that have a value

    def fill(self, widget: Widget, box: Span) -> None:
        """Gives the widget its caption, and writes its value unless that is printed already."""
        near = self._neighbours(box)
        label = _label_among(near, is_button=isinstance(widget.field.value, bool))
        widget.caption = widget.question = _label_text(label)
        if label and label.side == "right":
            widget.question = _label_text(near.get("left") or near.get("above"))
        text = value_text(widget.field.value, *CHECK_MARKS)
        under = text_under(self._printed, box.rect)
        if label and label.line.text.endswith(f": {text}"):
            widget.caption = widget.caption.removesuffix(f": {text}")
        elif text and widget.field.type != "signature" and "".join(text.split()) != "".join(under.split()):
            if label:
                self._write_at(label, text, box)
            else:
                self.loose += _value_spans(": ".join(filter(None, [widget.field.label, text])), box)

    def _neighbours(self, box: Span) -> dict[Side, _Neighbour]:
        """The nearest phrase on each side that no other field hides."""
        column = self._around.touching(box.x0, box.y0 - _FAR_ABOVE, box.x1, box.y1 + _CLOSE_ABOVE)
        row = self._around.touching(box.x0 - _FAR_BESIDE, box.y0 - 2, box.x1 + _FAR_BESIDE, box.y1)
        placed = [(*place, one) for one in column + row if one is not box and (place := _place(one, box))]
        nearest: dict[Side, _Neighbour | None] = {}
        for side, gap, other in sorted(placed, key=itemgetter(1)):
            nearest.setdefault(side, _Neighbour(side, gap, other) if isinstance(other, Line) else None)
        return {side: found for side, found in nearest.items() if found}

    def _write_at(self, label: _Neighbour, text: str, box: Span) -> None:
        """Makes the value part of its label's line, so that no column break or table comes between them."""
        side, gap, line = label
        spans = _value_spans(text, replace(box, style=box.style._replace(size=line.style.size)))
        if line in self._taken or self._is_parted(line, box):
            self.loose += spans
            return
        for span in spans:
            span.tag = line.tag
        value, *rest = spans
        first, last, space = line.spans[0], line.spans[-1], 0.3 * line.style.size
        if side == "right":
            self.changes[id(first)] = [replace(value, y0=first.y0, x1=first.x0 - space, y1=first.y1), first]
        elif side == "left" and same_row(line, value):
            self.changes[id(last)] = [last, replace(value, x0=last.x1 + space, y0=last.y0, y1=last.y1), *rest]
        elif (side == "left" or gap < _CLOSE_ABOVE) and len(line.text) < _LONGEST_CAPTION:
            self.changes |= {id(span): [] for span in line.spans}
            joined = Span(f"{line.text} {value.text}", *around([line, value]), value.style, tag=line.tag)
            self.changes[id(first)] = [joined, *rest]
        else:
            self.loose += spans
            return
        self._taken.add(line)

    def _is_parted(self, label: Line, box: Span) -> bool:
        """Whether text or an upright rule parts them, as in a table, whose row holds them together."""
        gap = Rect(min(label.x1, box.x1), label.y0, max(label.x0, box.x0), label.y1)
        crossing = self._shapes.touching(gap.x0, label.y0 + 2, gap.x1, label.y0 + 2)
        has_rule = any(gap.x0 < shape.x0 < gap.x1 - _OVERLAP and width_of(shape) < 3 for shape in crossing)
        return has_rule or any(span.text.strip(" _") for span in self._printed.inside(gap))


def _without_blanks(spans: list[Span], filled: Nearby[Span]) -> tuple[list[Span], list[SetAside]]:
    """Parts labels that share a span, and sets aside the underscores that a value is written on."""
    kept, blanks = [], []
    for span in spans:
        for part in cut(span, _PARTS) if "___" in span.text or "   " in span.text else [span]:
            if part.text.startswith("___") and any(
                same_row(box, part) for box in filled.touching(*part.rect)
            ):
                blanks.append(SetAside(part.text, "blank of a filled field"))
            else:
                kept.append(part)
    return kept, blanks


def _phrases(spans: list[Span]) -> list[Line]:
    """Runs of spans that have words and no wide gap."""
    runs = phrases_of([span for span in spans if not span.rotation and span.text.strip(" _{}")], VALUE_GAP)
    lines = [
        Line(text_of(run), *around(run), run[0].style, run[0].style.size, run, order, False, run[0].tag)
        for order, run in enumerate(runs)
    ]
    return [line for line in lines if sum(map(str.isalpha, line.text)) >= (2 if line.text.isascii() else 1)]


def _place(other: Line | Span, box: Span) -> tuple[Side, float] | None:
    """On which side of a field's box it lies, if on any, and how far off."""
    first_line = Rect(box.x0, box.y0, box.x1, min(box.y1, box.y0 + 3 * box.style.size))
    if other.x1 <= box.x0 + _OVERLAP_LEFT and same_row(first_line, other):
        return "left", box.x0 - other.x1
    if other.x1 <= box.x0:
        is_set_too_high = other.text.endswith(":") and other.y0 < box.y0
        return ("left", box.x0 - other.x1 + _CLOSE_ABOVE) if is_set_too_high else None
    if other.x0 >= box.x1 - _OVERLAP and same_row(box, other):
        return "right", other.x0 - box.x1
    if other.x0 >= box.x1:
        return None
    if middle_y(other) < box.y0 + 0.3 * height_of(box):
        handicap = 1 if other.x0 - box.x0 > _OFF_THE_START else 0  # it loses to one at the field's start
        return "above", max(box.y0 - other.y1, 0) + handicap
    return ("below", other.y0 - box.y1) if other.y0 > box.y1 - _OVERLAP else None


def _label_among(near: dict[Side, _Neighbour], *, is_button: bool) -> _Neighbour | None:
    left, right, above = near.get("left"), near.get("right"), near.get("above")
    to_left = left.gap if left else math.inf
    if is_button and right and right.gap < min(_CLOSE_BESIDE, to_left + _OVERLAP_LEFT):
        return right
    if left and (to_left < _CLOSE_BESIDE or left.line.text.endswith((":", "?", " ."))):
        return left
    if above and above.gap < _CLOSE_ABOVE and len(above.line.text) < _LONGEST_CAPTION:
        return above
    return left or above or near.get("below")


def _label_text(label: _Neighbour | None) -> str:
    return _LABEL_EDGE.sub("", label.line.text).strip() if label else ""


def _value_spans(text: str, box: Span) -> list[Span]:
    """The value in lines that fit the box, or in one span if there is no room for them."""
    size, width = max(box.style.size, 1), width_of(box)
    lines = textwrap.wrap(
        text, max(int(width / (0.5 * size)), 1), break_long_words=False, break_on_hyphens=False
    )
    if not 1 < len(lines) <= height_of(box) / (1.15 * size):
        lines = [" ".join(text.split())]
    is_tall = height_of(box) > 3 * size or len(lines) > 1
    top = box.y0 + 1 if is_tall else (box.y0 + box.y1 - size) / 2
    spans = []
    for number, line in enumerate(lines):
        y = top + 1.15 * size * number
        # A value may be aligned to either side, so a narrow field is covered whole.
        right = box.x1 if width < 15 * size else min(box.x1, box.x0 + 2 + size * sum(advances(line)))
        spans.append(Span(line, box.x0, y, right, y + (ASCENT + DESCENT) * size, box.style))
    return spans
