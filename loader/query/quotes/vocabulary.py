"""The small words on which the meaning of a sentence turns. All are folded: lower case, without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    """a about according accordingly additionally also although am an and another any approximately are around
    as at be because been being both but by did do does during each for from further furthermore had has have
    having he her here him his how however i if in indeed into is it its me meanwhile moreover my of on onto
    or our overall per roughly s said says she since so some stated such than that the their them then there
    therefore these they this those though through thus to upon us was we were what when where whereas which
    while who whom whose with would you your"""
)
# These say what part the number or name after them plays: "from 18% to 14%".
ROLE_WORDS = _words("by from than to")

NEGATIONS = _words(
    """not no never none nothing nobody nowhere neither nor cannot without unable
    nicht kein keine keinen keiner keinem keines nie niemals ohne ne pas jamais aucun aucune sans
    nao nunca sem sin ningun ninguna niet geen inte ikke не нет ни без لا لم لن ليس ليست غير לא אין
    不 没 沒 未 無 无 非 않 못"""
)

NUMBER_WORDS = {
    word: str(value)
    for words, values in [
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
    ]
    for word, value in zip(words.split(), values, strict=True)
}
# Numbers that are not turned into digits.
QUANTITY_WORDS = _words(
    """hundred thousand million billion trillion hundreds thousands millions billions dozen half quarter twice
    double doubled triple tripled halved first second third fourth fifth sixth seventh eighth ninth tenth"""
)
SPELLINGS = {
    "bn": "billion", "mn": "million", "km": "kilometre", "kilometers": "kilometre", "kg": "kilogram",
    "liters": "litre", "meters": "metre", "meter": "metre", "hrs": "hour", "versus": "against",
}  # fmt: skip
UNIT_SIGNS = {
    **{sign: sign for sign in "%‰$€£¥₹"},
    "percent": "%",
    "dollar": "$",
    "dollars": "$",
    "euro": "€",
    "euros": "€",
    "yen": "¥",
}

# Each entry holds meanings that rule one another out, parted by "|". The words of one meaning are synonyms.
CONTRASTS = [
    """increase rise rose risen grow grew grown growth gain climb raise up improve expand
    | decrease fall fell fallen decline drop dropped reduce reduction shrink shrank cut down worsen
    | unchanged flat""",
    """higher high more greater larger large big above over exceed
    | lower low less fewer smaller small below under""",
    "highest largest most maximum best biggest | lowest smallest least minimum worst",
    "before prior earlier previous preceding | after later following next subsequent",
    "shall must will require | may can might could",
    "allow permit permitted | forbid forbidden prohibit ban banned",
    "include | exclude except",
    "accept approve | reject refuse deny denied",
    "profit income earnings | loss",
    "buy bought purchase acquire | sell sold",
    "begin began start | end stop stopped",
    "succeed success pass meet met | fail failure",
    "all every always | few rarely seldom sometimes",
    "positive | negative",
    "true | false",
    "faster | slower",
    "longer | shorter",
    "better | worse",
    "inside internal within | outside external",
    "minute | hour | day | week | month | year",
    "daytime morning | night evening",
    "hourly | daily | weekly | monthly | quarterly | annually yearly",
]
NEGATING_PREFIXES = ("un", "non", "in", "im", "ir", "il", "dis")
