"""The small words that search passes over, and those that a quote may not drop."""

import re

# The grammar of an English question. Documents rarely ask, so rarity alone would make "what" count most.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all an and any are as at be been but by can could did do does for from had has have he her
        his how i if in into is it its many me much my no not of on or our please s she should so such than
        that the their them then there these they this those to was we were what when where which who whom
        whose why will with would you your""",
    )
)
# Not in phrases that deny nothing: "not only", "without limitation", "nothing short of", "No. 5".
NEGATION = re.compile(
    r"""(?ix)(?<!whether\ or\ )\b(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|cannot|without
    |unable|\w+n['’]t|(?:fail|refus)(?:e?s|ed?|ing|ure)?(?=\ to\b)
    |nicht|kein\w*|nie|niemals|ohne|pas|jamais|aucune?|sans|não|nunca|ningun\w*|niet|geen|inte|ikke
    |не|нет|ні|ни|без|لا|لم|لن|ليست?|غير|לא|אין)\b
    (?!\ only|\ (?:be\ )?limit|\ short\ of|\ \w+er\ than|\ (?:less|more)\ than|\.\ ?\d)
    |[不没沒未無无非않못]"""
)
# What makes a statement hold only in some cases, or only up to a bound.
CONDITION = re.compile(
    r"""(?ix)\b(?:if|unless|except|exception|excluding|only|solely|until|when(?:ever)?|subject\ to
    |provided,?\ (?:that|however)|on\ condition|conditional|contingent\ (?:up)?on|save\ (?:for|as|that)
    |(?:so|as)\ long\ as|in\ (?:the\ )?(?:event|case)|to\ the\ extent|(?:\w+er|more|less)\ than|up\ to
    |at\ (?:least|most)|wenn|sofern|soweit|außer|nur|si|sauf|salvo|excepto|если|кроме|якщо|крім)\b
    |如果|除非|場合"""
)
