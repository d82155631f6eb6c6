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
# These join a number to what it measures: "sales were 5", "sales of 5".
LINKING_WORDS = _words("is are was were of")
CONJUNCTIONS = _words("and or")
# A paraphrase may drop one of a pair, but not put the other in its place.
RIVAL_WORDS = [
    set(pair.split()) for pair in ("and or", "some all", "some any", "some each", "some most", "if although")
]
# A claim that has one of these says more than a sentence without it.
RESTRICTIONS = _words("only notonly limited notlimited notbelimited unless except always")

NEGATIONS = _words(
    """not no never none nothing nobody nowhere neither nor cannot without unable hardly scarcely
    lack lacks lacked lacking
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
    "just": "only", "solely": "only", "exclusively": "only", "merely": "only",
    "jan": "january", "feb": "february", "apr": "april", "aug": "august", "sep": "september",
    "sept": "september", "oct": "october", "nov": "november", "dec": "december",
}  # fmt: skip
# After a sum of money: "$475M".
SCALE_LETTERS = {"k": "thousand", "m": "million", "mm": "million", "b": "billion"}
UNIT_SIGNS = {
    **{sign: sign for sign in "%‰$€£¥₹"},
    "percent": "%",
    "dollar": "$",
    "dollars": "$",
    "euro": "€",
    "euros": "€",
    "yen": "¥",
    "cent": "¢",
    "cents": "¢",
    "bps": "basis point",
    "basis": "basis point",
    "percentage": "percentage point",
}

# Each entry holds meanings that rule one another out, parted by "|". The words of one meaning are synonyms.
CONTRASTS = [
    """increase rise rose risen grow grew grown growth gain climb raise up improve expand boost enhance
    jump surge soar | decrease fall fell fallen decline drop dropped reduce reduction shrink shrank cut down
    worsen ease lessen slip slipped slump plunge | unchanged flat""",
    """higher high more greater larger large big above over exceed
    | lower low less fewer smaller small below under""",
    "highest largest most maximum best biggest | lowest smallest least minimum worst",
    "before prior earlier previous preceding | after later following next subsequent | current",
    "shall must will require need obliged | may can might could | should encourage recommend",
    """allow permit permitted accept approve grant
    | forbid forbidden prohibit ban banned reject refuse deny denied cancel cancelled revoke""",
    "include | exclude except",
    "profit income earnings | loss",
    "buy bought purchase acquire repurchase | sell sold",
    "begin began start commence resume | end stop stopped cease suspend halt terminate",
    "succeed success pass meet met | fail failure",
    "all every always | few rarely seldom sometimes",
    "send sent | receive",
    "win won | lose lost",
    "add | remove",
    "asset | liability",
    "import | export",
    "input | output",
    "buyer purchaser | seller vendor",
    "landlord lessor | tenant lessee",
    "employer | employee",
    "licensor | licensee",
    "lender creditor | borrower debtor",
    "plaintiff | defendant",
    "men man male | women woman female",
    "adult | child children",
    "written writing | oral orally verbal verbally",
    "mandatory compulsory | optional voluntary",
    "public | private confidential",
    "temporary | permanent",
    "gross | net",
    "majority | minority",
    "strong | weak",
    "good | bad poor",
    "easily simple | difficult complex struggle",
    "older | younger",
    "north northern | south southern | east eastern | west western",
    "positive | negative",
    "true | false",
    "faster | slower",
    "longer | shorter",
    "better | worse",
    "inside internal within | outside external",
    """minute | hour hourly | day daily | week weekly | month monthly | quarterly
    | year yearly annual annually""",
    "daytime morning | night evening",
]
NEGATING_PREFIXES = ("un", "non", "in", "im", "ir", "il", "dis")
