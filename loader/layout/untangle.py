"""Puts a column's rows into one sequence of lines, also where texts stand side by side with no gutter."""

from itertools import pairwise

from pincite.loader.layout.lines import Line, merge


def sequence(rows: list[list[Line]]) -> list[Line]:
    """One line a row, but where rows mix texts that were written apart, each text in turn."""
    tangled = [index for index, row in enumerate(rows) if len(row) > 1 and _is_tangled(row)]
    if len(tangled) < 2:
        return [merge(row) for row in rows]
    texts: list[list[list[Line]]] = []
    for line in sorted((line for row in rows for line in row), key=lambda line: line.order):
        last = texts[-1][-1] if texts else None
        if last and abs(line.y1 - last[0].y1) < 0.6 * line.size and line.x0 >= last[-1].x0:
            last.append(line)
        elif (
            last
            and 0 < line.y1 - last[0].y1 < 3.5 * line.size
            and line.x0 < last[-1].x1
            and last[0].x0 < line.x1
        ):
            texts[-1].append([line])
        else:
            texts.append([[line]])
    if 2 * len(texts) > len(rows) + 2:  # the content's order is no guide here
        return [merge(row) for row in rows]
    texts.sort(key=lambda text: text[0][0].y0)
    ordered: list[list[list[Line]]] = []
    for text in texts:  # before a text that began a little higher, but to its right
        index = len(ordered)
        while index and _is_left_of(text, ordered[index - 1]):
            index -= 1
        ordered.insert(index, text)
    return [merge(row) for text in ordered for row in text]


def _is_tangled(row: list[Line]) -> bool:
    return any(
        abs(right.order - left.order) > 1
        and right.x0 - left.x1 > 0.3 * left.size
        and len(left.text) > 4 < len(right.text)
        for left, right in pairwise(row)
    )


def _is_left_of(text: list[list[Line]], other: list[list[Line]]) -> bool:
    is_beside = text[0][0].y0 < other[-1][0].y1
    return is_beside and max(row[-1].x1 for row in text) < min(row[0].x0 for row in other)
