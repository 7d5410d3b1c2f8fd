"""The closed word classes of English."""


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


ARTICLES = _words("a an the")
POSSESSIVES = _words("my your his her its our their")
DETERMINERS = ARTICLES | POSSESSIVES | _words("this that these those each every some any no all both such another")
REFLEXIVES = _words("myself yourself himself herself itself ourselves yourselves themselves")
OBJECTS = REFLEXIVES | _words("me you him her it us them this that something everything anything")
PRONOUNS = OBJECTS | _words("i he she we they who whom whose which what there")
# These part from their verb around a noun phrase; the others, as a rule, are prepositions there.
SEPARABLE = _words("apart aside away back down forth forward off out together up")
PARTICLES = SEPARABLE | _words("about across along around behind by in into on over round through to under")
PREPOSITIONS = _words(
    "above after against among as at before below between beyond during for from of onto per since toward towards",
    "until upon with within without",
)
CONJUNCTIONS = _words("and or but nor if when because while whether than though although so where how")
AUXILIARIES = _words(
    "am is are was were be been being has have had having do does did can ca could will wo would shall should may",
    "might must not n't 's 're 've 'll 'd 'm",
)
LIGHT_VERBS = _words("do give have keep lose make pay take")
