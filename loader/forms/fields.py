"""Reads the fields of an AcroForm, with XFA data filling in where they are blank."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pymupdf
from pymupdf import mupdf

from pincite.loader.forms.xfa import XfaData, password_names, read_xfa
from pincite.loader.model.geometry import Rect, to_box, union
from pincite.loader.model.records import Field, FieldType, FieldValue
from pincite.loader.pdf.objects import as_text, in_catalog, items_of, rect_of, text_at
from pincite.loader.pdf.rendering import DARK
from pincite.loader.text.cleaning import clean

_TYPES: dict[int, FieldType] = {
    mupdf.PDF_WIDGET_TYPE_BUTTON: "button",
    mupdf.PDF_WIDGET_TYPE_CHECKBOX: "checkbox",
    mupdf.PDF_WIDGET_TYPE_RADIOBUTTON: "radio",
    mupdf.PDF_WIDGET_TYPE_COMBOBOX: "choice",
    mupdf.PDF_WIDGET_TYPE_LISTBOX: "choice",
    mupdf.PDF_WIDGET_TYPE_SIGNATURE: "signature",
}
_HIDDEN_FLAGS = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW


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
    annot = mupdf.pdf_first_widget(mupdf.pdf_page_from_fz_page(page.this))
    while annot.m_internal:
        source, rect = mupdf.pdf_annot_obj(annot), rect_of(mupdf.pdf_bound_widget(annot))
        field, state = _read_field(source, xfa)
        if not field.name:
            field = replace(field, name=f"unnamed {page.number + 1}.{len(widgets) + 1}")
        is_hidden = field.is_password or mupdf.pdf_annot_flags(annot) & _HIDDEN_FLAGS
        is_shown = not is_hidden and page.rect.intersects(rect)
        field = replace(field, page=page.number + 1, bbox=to_box(rect, page.rect.height))
        widgets.append(Widget(field, rect, state, is_shown))
        stays = field.type == "signature" or (not field.stored_value and _is_blacked_out(source))
        mupdf.pdf_set_annot_hidden_for_editing(annot, not stays)
        annot = mupdf.pdf_next_widget(annot)
    return widgets


def _is_blacked_out(source: Any) -> bool:
    """Whether the widget has a dark background, as one that is there to cover words has."""
    parts = [mupdf.pdf_to_real(part) for part in items_of(mupdf.pdf_dict_getp(source, "MK/BG"))]
    is_cmyk = len(parts) == 4
    return bool(parts) and (1 - parts[3] if is_cmyk else max(parts)) < DARK / 255


def _inherited(source: Any, key: str) -> Any:
    return mupdf.pdf_dict_gets_inheritable(source, key)


def _read_field(source: Any, xfa: XfaData) -> tuple[Field, str]:
    """The field of a widget or field dictionary, and for a button the value that it stands for."""
    name = clean(mupdf.pdf_load_field_name2(source))
    kind = _TYPES.get(mupdf.pdf_field_type(source), "text")
    stored = _inherited(source, "V")
    text = as_text(stored) or xfa.values.get(xfa.path_of(name) or "", "")
    # An option is a text, or a pair of its export value and the text that is shown.
    pairs = [items_of(option) or [option] for option in items_of(_inherited(source, "Opt"))]
    shown = {as_text(pair[0]): as_text(pair[-1]) for pair in pairs}
    value: FieldValue = text or None
    state = ""
    if kind in ("checkbox", "radio"):
        state = as_text(mupdf.pdf_button_field_on_state(source))
        value = _is_on(kind, text, state, text_at(source, "AS"))
        if state.isdecimal() and int(state) < len(pairs):
            state = as_text(pairs[int(state)][0])
        shown = {}
    elif kind == "choice":
        chosen = [shown.get(item, item) for item in map(as_text, items_of(stored))] or [shown.get(text, text)]
        is_several = len(chosen) > 1 or mupdf.pdf_field_flags(source) & mupdf.PDF_CH_FIELD_IS_MULTI_SELECT
        value = None if not any(chosen) else chosen if is_several else chosen[0]
    elif kind == "signature":
        value = (text_at(stored, "Name") or "signed") if mupdf.pdf_is_dict(stored) else None
    elif kind == "button":
        value = None
    own = source if text_at(source, "T") or text_at(source, "TU") else mupdf.pdf_dict_gets(source, "Parent")
    label = " ".join(text_at(own, "TU").split())
    if kind == "text" and mupdf.pdf_field_flags(source) & mupdf.PDF_TX_FIELD_IS_PASSWORD:
        return _password_field(name, label, text), state
    return Field(name, label, kind, value, tuple(filter(None, shown.values()))), state


def _is_on(kind: FieldType, stored: str, on_state: str, appearance: str) -> bool:
    """Whether a button is on, by its field's stored value or by the appearance state that it shows."""
    if stored == on_state:
        return True
    if appearance:
        return appearance != "Off"
    return kind == "checkbox" and stored in ("Yes", "On")


def _password_field(name: str, label: str, text: str) -> Field:
    return Field(name, label, "text", None, is_password=True, hidden_value=text or None)


def gather_fields(pdf: pymupdf.Document, widgets: list[Widget], *, is_whole: bool) -> list[Field]:
    """One field for each name. Where the whole file was loaded, those that are on no page come last."""
    by_name: dict[str, list[Widget]] = {}
    for widget in widgets:
        by_name.setdefault(widget.field.name, []).append(widget)
    fields = {name: _unless_hidden(_merged(group), group) for name, group in by_name.items()}
    if is_whole and in_catalog(pdf, "AcroForm").m_internal:
        xfa = read_xfa(pdf, with_labels=not widgets)
        for source in _terminal_fields(pdf):
            if (name := clean(mupdf.pdf_load_field_name2(source))) and name not in fields:
                field, _ = _read_field(source, xfa)
                fields[name] = replace(field, label=field.label or name)
        fields |= _xfa_only_fields(xfa, list(fields), password_names(pdf), with_blanks=not widgets)
    return list(fields.values())


def _xfa_only_fields(
    xfa: XfaData, acroform_names: list[str], passwords: set[str], *, with_blanks: bool
) -> dict[str, Field]:
    """A text field, by its path, for each value in the XFA data that no AcroForm field holds."""
    bound_paths = {xfa.path_of(name) for name in acroform_names}
    known_names = {name.rpartition(".")[2].partition("[")[0] for name in acroform_names}
    fields = {}
    for path, text in xfa.values.items():
        names = [part.partition("[")[0] for part in path.split(".")]
        # A choice of several holds its values one level down.
        name = names[-2] if len(names) > 1 and names[-1] == "value" else names[-1]
        if path in bound_paths or name in known_names or not (text or with_blanks):
            continue
        if names[-1] in passwords:
            fields[path] = _password_field(path, xfa.label_of(path), text)
        else:
            fields[path] = Field(path, xfa.label_of(path), "text", text or None)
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
        elif _inherited(node, "FT").m_internal:
            yield node
