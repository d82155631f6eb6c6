"""Finds the printed labels of form fields, and writes each value into the page's text beside its label."""

import re
import textwrap
from dataclasses import replace
from typing import Literal

from pincite.loader.forms.fields import Widget
from pincite.loader.layout.lines import Line, body_size
from pincite.loader.model.frames import Frame, around, is_inside, reading_frame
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

_BESIDE: tuple[Side, ...] = ("left", "right")
_PARTS = re.compile(r"_{3,}| {3,}|(?:(?!_{3}| {3}).)+")
_LABEL_EDGE = re.compile(r"^[\s.:*_]+|(?: \.)*[\s:*_]*$|\.{2,}.*")
_LONGEST_CAPTION = 60  # characters; more than this above a field is an instruction
# In points, from a field to its label.
_CLOSE_BESIDE = 40.0
_CLOSE_ABOVE = 10.0
_FAR_ABOVE = 30.0

CHECK_MARKS = "[x]", "[ ]"


def with_field_values(content: PageContent, widgets: list[Widget]) -> tuple[PageContent, list[Widget]]:
    """The page with each field's value or state among its spans, and the widgets with their captions."""
    frame = reading_frame(content.spans, content.number, content.width, content.height)
    level = replace(
        content, spans=frame.enter_spans(content.spans), shapes=frame.enter_shapes(content.shapes)
    )
    captioned = [replace(widget) for widget in widgets]
    level = _with_values(level, captioned, frame)
    return replace(content, spans=frame.leave_spans(level.spans), set_aside=level.set_aside), captioned


def _with_values(content: PageContent, widgets: list[Widget], frame: Frame) -> PageContent:
    """`content` is in the frame. It fills in the widgets' captions on the way."""
    shown = [widget for widget in widgets if widget.is_shown and widget.field.type != "button"]
    style = Style("form field", body_size(content.spans))
    boxes = [Span("", *frame.enter(widget.rect), style) for widget in shown]
    content = _without_blanks(content, [box for box, w in zip(boxes, shown, strict=True) if w.field.value])
    printed, shapes = Nearby(content.spans), Nearby(content.shapes)
    phrases_and_boxes: Nearby[Line | Span] = Nearby([*_phrases(content.spans), *boxes])
    changes: dict[int, list[Span]] = {}  # what takes the place of a span, by its id
    loose: list[Span] = []
    taken: set[Line] = set()  # the labels that have a value
    for widget, box in zip(shown, boxes, strict=True):
        near = _neighbours(box, phrases_and_boxes, content.width + content.height)
        side = _label_side(near, is_button=isinstance(widget.field.value, bool))
        gap, label = near[side] if side else (0.0, None)
        widget.caption = _label_text(label)
        asked = near.get("left") or near.get("above") if side == "right" else None
        widget.question = _label_text(asked[1]) if asked else widget.caption if side != "right" else ""
        text = value_text(widget.field.value, *CHECK_MARKS)
        under = text_under(printed.touching(*box.rect), [box.rect])
        is_flattened = "".join(text.split()) == "".join(under.split())
        if label and text and label.text.endswith(f": {text}"):
            is_flattened, widget.caption = True, widget.caption.removesuffix(f": {text}")
        if not text or is_flattened or widget.field.type == "signature":
            continue
        if not label and widget.field.label:
            text = f"{widget.field.label}: {text}"
        own = style._replace(size=label.style.size) if label else style
        spans = _value_spans(text, box, own)
        is_free = label and label not in taken and _is_free_between(label, box, printed, shapes)
        if label and side and is_free and _attach(spans, label, side, gap, changes):
            taken.add(label)
        else:
            loose += spans
    return replace(content, spans=[new for s in content.spans for new in changes.get(id(s), [s])] + loose)


def _without_blanks(content: PageContent, filled: list[Span]) -> PageContent:
    """Parts labels that share a span, and drops the underscores that a value is written on."""
    spans, set_aside = [], [*content.set_aside]
    boxes = Nearby(filled)
    for span in content.spans:
        for part in cut(span, _PARTS) if "___" in span.text or "   " in span.text else [span]:
            is_blank = part.text.startswith("___")
            if is_blank and any(
                box.x0 < part.x1 and part.x0 < box.x1 and same_row(box, part)
                for box in boxes.touching(*part.rect)
            ):
                set_aside.append(SetAside(part.text, "blank of a filled field"))
            else:
                spans.append(part)
    return replace(content, spans=spans, set_aside=set_aside)


def _phrases(spans: list[Span]) -> list[Line]:
    """Runs of spans that have words and no wide gap."""
    runs = phrases_of([span for span in spans if not span.rotation and span.text.strip(" _{}")], VALUE_GAP)
    lines = [
        Line(text_of(run), *around(run), run[0].style, run[0].style.size, run, order, False, run[0].tag)
        for order, run in enumerate(runs)
    ]
    return [line for line in lines if sum(map(str.isalpha, line.text)) >= (2 if line.text.isascii() else 1)]


def _neighbours(box: Span, others: Nearby[Line | Span], page_size: float) -> dict[Side, tuple[float, Line]]:
    """The nearest phrase on each side that no other field hides, and how far it is."""
    upright = _nearest(box, others.touching(box.x0, box.y0 - _FAR_ABOVE, box.x1, box.y1 + _CLOSE_ABOVE))
    nearest = {side: found for side, found in upright.items() if side not in _BESIDE}
    for side in _BESIDE:
        reach = _CLOSE_BESIDE / 4
        while side not in nearest and reach < 4 * page_size:
            x0, x1 = (box.x0 - reach, box.x0 + 6) if side == "left" else (box.x1 - 4, box.x1 + reach)
            found = _nearest(box, others.touching(x0, box.y0 - 2, x1, box.y1)).get(side)
            if found and found[0] <= reach:
                nearest[side] = found
            reach *= 4
    return {side: (gap, other) for side, (gap, other) in nearest.items() if isinstance(other, Line)}


def _nearest(box: Span, others: list[Line | Span]) -> dict[Side, tuple[float, Line | Span]]:
    """Of these phrases and fields, the nearest on each side of the box, and how far it is."""
    first_line = Rect(box.x0, box.y0, box.x1, min(box.y1, box.y0 + 3 * box.style.size))
    nearest: dict[Side, tuple[float, Line | Span]] = {}
    for other in others:
        side: Side
        if other is box:
            continue
        if other.x1 <= box.x0 + 6 and same_row(first_line, other):
            side, gap = "left", box.x0 - other.x1
        elif other.x1 <= box.x0 and other.text.endswith(":") and other.y0 < box.y0 < other.y1 + 2:
            side, gap = "left", box.x0 - other.x1 + _CLOSE_ABOVE  # set a little too high
        elif other.x0 >= box.x1 - 4 and same_row(box, other):
            side, gap = "right", other.x0 - box.x1
        elif min(other.x1, box.x1) - max(other.x0, box.x0) <= 0:
            continue
        elif (other.y0 + other.y1) / 2 < box.y0 + 0.3 * (box.y1 - box.y0):
            is_off_to_the_right = other.x0 - box.x0 > 20  # then it loses to one at the field's start
            side, gap = "above", max(box.y0 - other.y1, 0) + (1 if is_off_to_the_right else 0)
        elif other.y0 > box.y1 - 4:
            side, gap = "below", other.y0 - box.y1
        else:
            continue
        if side not in nearest or gap < nearest[side][0]:
            nearest[side] = gap, other
    return nearest


def _label_side(near: dict[Side, tuple[float, Line]], *, is_button: bool) -> Side | None:
    gaps = {side: gap for side, (gap, _) in near.items()}
    left = gaps.get("left", float("inf"))
    if is_button and gaps.get("right", _CLOSE_BESIDE) < min(_CLOSE_BESIDE, left + 6):
        return "right"
    if left < _CLOSE_BESIDE or ("left" in near and near["left"][1].text.endswith((":", "?", " ."))):
        return "left"
    if gaps.get("above", _CLOSE_ABOVE) < _CLOSE_ABOVE and len(near["above"][1].text) < _LONGEST_CAPTION:
        return "above"
    sides: tuple[Side, ...] = ("left", "above", "below")
    return next((side for side in sides if side in near), None)


def _label_text(label: Line | None) -> str:
    return _LABEL_EDGE.sub("", label.text).strip() if label else ""


def _value_spans(text: str, box: Span, style: Style) -> list[Span]:
    """The value in lines that fit the box, or in one span if there is no room for them."""
    size, width = max(style.size, 1), box.x1 - box.x0
    lines = textwrap.wrap(
        text, max(int(width / (0.5 * size)), 1), break_long_words=False, break_on_hyphens=False
    )
    if not 1 < len(lines) <= (box.y1 - box.y0) / (1.15 * size):
        lines = [" ".join(text.split())]
    is_tall = box.y1 - box.y0 > 3 * size or len(lines) > 1
    top = box.y0 + 1 if is_tall else (box.y0 + box.y1 - size) / 2
    spans = []
    for number, line in enumerate(lines):
        y = top + 1.15 * size * number
        # A value may be aligned to either side, so a narrow field is covered whole.
        right = box.x1 if width < 15 * size else min(box.x1, box.x0 + 2 + size * sum(advances(line)))
        spans.append(Span(line, box.x0, y, right, y + (ASCENT + DESCENT) * size, style))
    return spans


def _is_free_between(label: Line, box: Span, spans: Nearby[Span], shapes: Nearby[Shape]) -> bool:
    """Whether no text or upright rule parts them, as in a table, whose cells hold them together anyway."""
    gap = Rect(min(label.x1, box.x1), label.y0, max(label.x0, box.x0), label.y1)
    has_text = any(is_inside(span, gap) and span.text.strip(" _") for span in spans.touching(*gap))
    crossing = shapes.touching(gap.x0, label.y0 + 2, gap.x1, label.y0 + 2)
    has_rule = any(gap.x0 < shape.x0 < gap.x1 - 4 and shape.x1 - shape.x0 < 3 for shape in crossing)
    return not (has_text or has_rule)


def _attach(spans: list[Span], label: Line, side: Side, gap: float, changes: dict[int, list[Span]]) -> bool:
    """Makes the value part of its label's line, so that no column break or table can come between them."""
    value = spans[0]
    for span in spans:
        span.tag = label.tag
    space = 0.3 * label.style.size
    if side == "right":
        first = label.spans[0]
        changes[id(first)] = [replace(value, y0=first.y0, x1=first.x0 - space, y1=first.y1), first]
    elif side == "left" and same_row(label, value):
        last = label.spans[-1]
        changes[id(last)] = [last, replace(value, x0=last.x1 + space, y0=last.y0, y1=last.y1), *spans[1:]]
    elif (side == "left" or gap < _CLOSE_ABOVE) and len(label.text) < _LONGEST_CAPTION:
        changes |= {id(span): [] for span in label.spans}
        joined = Span(f"{label.text} {value.text}", *around([label, value]), value.style, tag=label.tag)
        changes[id(label.spans[0])] = [joined, *spans[1:]]
    else:
        return False
    return True
