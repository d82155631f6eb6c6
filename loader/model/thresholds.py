"""The distances by which a page's geometry is cut up. Judgements such as "is this a heading?" are not here.

Distances between texts are in font sizes, so that they hold for type of any size. Those between strokes are
in points, as strokes are as thin under large type as under small.
"""

# Within a line, in font sizes.
CODE_WORD_GAP = 0.22  # in a typewriter font; LaTeX's `listings` leaves nearly that much around punctuation
WORD_GAP = 0.15  # a wider gap between two spans is a space
PHRASE_GAP = 0.8  # a wider gap ends a line, so that none crosses a gutter or a table's columns
MONOSPACE_PHRASE_GAP = 1.3  # two spaces of a typewriter
VALUE_GAP = 1.0  # a wider gap ends a form's label, or the value beside a label
CELL_GAP = 0.5  # in a table, a narrower gap is a space within a cell
OVERPRINT = 1.5  # a span that starts further back than this is another word, not an accent or a script
SCRIPT_SIZE = 0.87  # smaller text may be a superscript or a subscript
SCRIPT_RISE = 0.18  # if its baseline is this much higher
SCRIPT_DROP = 0.09  # or this much lower

# Between columns, in font sizes.
NARROWEST_GUTTER = 0.7
NARROWEST_PROSE = 7.0  # shorter lines are labels or cells

# Text, in characters.
SHORTEST_PROSE = 40  # a longer line is prose wherever it stands

# Margins, as shares of the page's height and width.
MARGIN = 0.13  # where running headers and footers stand
SIDE_MARGIN = 0.105  # where line numbers stand

# Ruling lines, in points.
THICKEST_RULE = 4.5  # anything thicker is a shaded area
SHORTEST_RULE = 5.0
SAME_RULE = 1.2  # strokes this close to one level are pieces of one rule
DOUBLE_RULE = 4.0  # parallel rules this close part one pair of cells
TOUCHING = 3.0  # rules this close meet

# Pictures, as a share of the page's area.
SCAN_SHARE = 0.6  # a larger picture is a scan of the page
