"""Page labels for a file that does not list them."""

from bisect import bisect

_REACH = 2  # pages


def with_unnumbered(printed: dict[int, str], page_count: int) -> dict[int, str]:
    """The printed numbers by page, and those of pages that are counted but, like a title page, show none.

    Those are the pages near a numbered one, or all of them in an excerpt from a longer volume.
    """
    numbered = sorted(page for page, label in printed.items() if label.isdecimal())
    labels = {}
    for page in range(1, page_count + 1) if numbered else ():
        after = bisect(numbered, page)
        nearest = min(numbered[max(after - 1, 0) : after + 1], key=lambda other: (abs(other - page), -other))
        number = int(printed[nearest]) + page - nearest
        is_excerpt = number > page + _REACH
        if number > 0 and (abs(nearest - page) <= _REACH or is_excerpt):
            labels[page] = str(number)
    return labels | printed
