"""The thresholds that decide what a chunk holds. A change to one needs a new `CHUNKER_VERSION`.

A divisor of 3 means a third. Sizes are in tokens unless their name says otherwise.
"""

FEWEST_TOKENS = 16  # the lowest `max_tokens` at which a chunk can hold some context and some text

# The context line, a repeated table header, and one sentence or row may each take this part of a chunk, so
# all three always fit together.
PART_DIVISOR = 3
WHOLE_PARAGRAPH_SHARE = 7 / 8  # of the room in a chunk; a longer paragraph is cut into sentences
SMALLEST_OVERLAP_PIECE = 4
WORD_RUN_DIVISOR = 4  # a sentence over its limit is cut into runs of about this part of the limit

# Sibling sections merge while both are small. A tiny one joins the next whatever its size. Each size is the
# lower of a number of tokens and a part of `max_tokens`.
SMALL_SECTION, SMALL_SECTION_DIVISOR = 48, 6
TINY_SECTION, TINY_SECTION_DIVISOR = 16, 12

# A cut is avoided if it would leave less than these parts of a chunk's room before it, or after it.
SHORT_HEAD_DIVISOR = 4
SHORT_TAIL_DIVISOR = 6

# Estimates that save counting the tokens of text that is far too long.
USUAL_CHARACTERS_A_TOKEN = 5
MOST_CHARACTERS_A_TOKEN = 8

LONGEST_TITLE_CHARACTERS = 200
SHORT_HEADING_CHARACTERS = 24  # in a context line that is too long, such a heading is dropped, not shortened
CAPTION_LENGTH_WEIGHT = 4  # a repeated caption is shortened before a header row up to so many times as long

# In heights of a line: two lines share a box if their gap is less, and, where they are from two elements, if
# their left and right edges differ by less.
WIDEST_LINE_GAP = 1.2
EDGE_TOLERANCE = 2.0
FARTHEST_NOTE = 200  # characters of a paragraph that may stand between a sentence and its footnote
LONGEST_QUESTION = 400  # characters; a shorter one stays with its answer
