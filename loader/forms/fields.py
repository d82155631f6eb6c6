"""Reads the fields of an AcroForm, with XFA data filling in where they are blank."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pymupdf
from more_itertools import map_reduce
from pymupdf import mupdf

from pincite.loader.forms.filled_sheet import FilledSheet
from pincite.loader.forms.xfa import XfaData, own_name
from pincite.loader.model.geometry import Rect, to_box, union
from pincite.loader.model.records import Field, FieldType
from pincite.loader.pdf.annotations import chain_of, is_displayed
from pincite.loader.pdf.objects import as_text, in_catalog, items_of, rect_of, text_at
from pincite.loader.text.cleaning import clean

_TYPES: dict[int, FieldType] = {
    mupdf.PDF_WIDGET_TYPE_BUTTON: "button",
    mupdf.PDF_WIDGET_TYPE_CHECKBOX: "checkbox",
    mupdf.PDF_WIDGET_TYPE_RADIOBUTTON: "radio",
    mupdf.PDF_WIDGET_TYPE_COMBOBOX: "choice",
    mupdf.PDF_WIDGET_TYPE_LISTBOX: "choice",
    mupdf.PDF_WIDGET_TYPE_SIGNATURE: "signature",
}


@dataclass(slots=True)
class Widget:
    """One place where a field is shown. A button's `field.value` says whether this one is on."""

    field: Field
    rect: Rect
    state: str = ""  # the value that this button stands for
    is_shown: bool = True
    caption: str = ""  # the text printed beside it
    question: str = ""  # the text printed before a button that has its caption after it


def take_widgets(page: pymupdf.Page, xfa: XfaData) -> list[Widget]:
    """Reads the page's widgets, and hides them on this page object, as their appearance may be stale."""
    widgets: list[Widget] = []
    annots = list(chain_of(page, mupdf.pdf_first_widget, mupdf.pdf_next_widget))
    sheet, bounds = FilledSheet(page), page.rect
    for annot in annots:
        rect = rect_of(mupdf.pdf_bound_widget(annot))
        field, state = _read_field(mupdf.pdf_annot_obj(annot), xfa)
        is_shown = is_displayed(annot) and bounds.intersects(rect) and not field.is_password
        is_covered = is_shown and field.value and field.type != "signature" and sheet.hides(rect)
        name = field.name or f"unnamed {page.number + 1}.{len(widgets) + 1}"
        field = replace(field, name=name, page=page.number + 1, bbox=to_box(rect, bounds.height))
        widgets.append(Widget(field, rect, state, is_shown and not is_covered))
    # Some are there only to black out words, and so stay on the page.
    covers = [not widget.field.stored_value and sheet.is_black(widget.rect) for widget in widgets]
    for annot, widget, is_cover in zip(annots, widgets, covers, strict=True):
        mupdf.pdf_set_annot_hidden_for_editing(annot, not (is_cover or widget.field.type == "signature"))
    return widgets


def _read_field(source: Any, xfa: XfaData) -> tuple[Field, str]:
    """The field of a widget or field dictionary, and for a button the value that it stands for."""
    name = clean(mupdf.pdf_load_field_name2(source))
    kind = _TYPES.get(mupdf.pdf_field_type(source), "text")
    stored = mupdf.pdf_dict_gets_inheritable(source, "V")
    text = as_text(stored) or xfa.values.get(xfa.path_of(name), "")
    own = source if text_at(source, "T") or text_at(source, "TU") else mupdf.pdf_dict_gets(source, "Parent")
    field = Field(name, " ".join(text_at(own, "TU").split()), kind, None)
    if kind == "text":
        is_password = mupdf.pdf_field_flags(source) & mupdf.PDF_TX_FIELD_IS_PASSWORD
        return _with_text(field, text, is_password=bool(is_password)), ""
    if kind == "choice":
        return _with_choice(field, source, [*map(as_text, items_of(stored))] or [text]), ""
    if kind in ("checkbox", "radio"):
        state, options = as_text(mupdf.pdf_button_field_on_state(source)), _options(source)
        field = replace(field, value=_is_on(kind, text, state, text_at(source, "AS")))
        return field, options[int(state)][0] if state.isdecimal() and int(state) < len(options) else state
    if kind == "signature" and mupdf.pdf_is_dict(stored):
        return replace(field, value=text_at(stored, "Name") or "signed"), ""
    return field, ""


def _options(source: Any) -> list[tuple[str, str]]:
    """The export value of each, and the text that is shown. One text may stand for both."""
    pairs = [items_of(one) or [one] for one in items_of(mupdf.pdf_dict_gets_inheritable(source, "Opt"))]
    return [(as_text(pair[0]), as_text(pair[-1])) for pair in pairs]


def _with_choice(field: Field, source: Any, stored: list[str]) -> Field:
    shown = dict(_options(source))
    chosen = [shown.get(item, item) for item in stored]
    is_several = len(chosen) > 1 or mupdf.pdf_field_flags(source) & mupdf.PDF_CH_FIELD_IS_MULTI_SELECT
    value = chosen if is_several else chosen[0]
    return replace(field, value=value if any(chosen) else None, options=tuple(filter(None, shown.values())))


def _with_text(field: Field, text: str, *, is_password: bool) -> Field:
    if is_password:
        return replace(field, is_password=True, hidden_value=text or None)
    return replace(field, value=text or None)


def _is_on(kind: FieldType, stored: str, on_state: str, appearance: str) -> bool:
    """Whether a button is on, by its field's stored value or by the appearance state that it shows."""
    if stored == on_state:
        return True
    if appearance:
        return appearance != "Off"
    return kind == "checkbox" and stored in ("Yes", "On")


def gather_fields(pdf: pymupdf.Document, widgets: list[Widget], *, is_whole: bool) -> list[Field]:
    """One field for each name. Where the whole file was loaded, those that are on no page come last."""
    by_name = map_reduce(widgets, lambda widget: widget.field.name)
    fields = {name: _unless_hidden(_merged(group), group) for name, group in by_name.items()}
    if is_whole and in_catalog(pdf, "AcroForm").m_internal:
        xfa = XfaData(pdf)
        for source in _terminal_fields(pdf):
            if (name := clean(mupdf.pdf_load_field_name2(source))) and name not in fields:
                field, _ = _read_field(source, xfa)
                fields[name] = replace(field, label=field.label or name)
        fields |= _xfa_only_fields(xfa, list(fields), with_blanks=not widgets)
    return list(fields.values())


def _xfa_only_fields(xfa: XfaData, acroform_names: list[str], *, with_blanks: bool) -> dict[str, Field]:
    """A text field, by its path, for each value in the XFA data that no AcroForm field holds."""
    known_names = set(map(own_name, acroform_names))
    fields = {}
    for path, text in xfa.values.items():
        name = own_name(path)
        # A choice of several holds its values one level down.
        owner = own_name(path.rpartition(".")[0]) if name == "value" else name
        if known_names.isdisjoint({name, owner}) and (text or with_blanks):
            field = Field(path, xfa.labels.get(name) or name, "text", None)
            fields[path] = _with_text(field, text, is_password=name in xfa.password_names)
    return fields


def _merged(group: list[Widget]) -> Field:
    """One field for all the widgets of one name. Check boxes with different states are a radio group."""
    first = group[0]
    field = first.field
    states = tuple(dict.fromkeys(widget.state for widget in group))
    if field.type == "radio" or (field.type == "checkbox" and len(states) > 1):
        boxes = [
            widget.field.bbox for widget in group if widget.field.bbox and widget.field.page == field.page
        ]
        chosen = next((widget.state for widget in group if widget.field.value), None)
        label = field.label or first.question or field.name
        return replace(field, type="radio", label=label, value=chosen, options=states, bbox=union(boxes))
    value = next((widget.field.value for widget in group if widget.field.value), field.value)
    return replace(field, label=field.label or first.caption or field.name, value=value)


def _unless_hidden(field: Field, group: list[Widget]) -> Field:
    """A value that no widget shows is hidden text. An invisible signature is a signature all the same."""
    if field.is_password or field.type in ("signature", "button") or any(one.is_shown for one in group):
        return field
    return replace(field, value=None, hidden_value=field.value, is_hidden=True)


def _terminal_fields(pdf: pymupdf.Document) -> Iterator[Any]:
    """The leaves of the AcroForm's tree of fields, in order. The tree may have cycles."""
    waiting, seen = items_of(in_catalog(pdf, "AcroForm/Fields"))[::-1], set()
    while waiting:
        node = waiting.pop()
        if (number := mupdf.pdf_to_num(node)) and number in seen:
            continue
        seen.add(number)
        if kids := [kid for kid in items_of(mupdf.pdf_dict_gets(node, "Kids")) if text_at(kid, "T")]:
            waiting += reversed(kids)
        elif mupdf.pdf_dict_gets_inheritable(node, "FT").m_internal:
            yield node
