import pytest

import phraseme


def found(text, lexicon, **options):
    return phraseme.find(text, lexicon=lexicon, slope=False, **options)["expression"].to_list()


def test_overlapping_matches_are_all_given():
    text, lexicon = "She sells ice cream cones.", ["ice cream", "cream cone", "ice cream cone"]
    assert found(text, lexicon) == ["ice cream", "ice cream cones", "cream cones"]
    assert found(text, lexicon, longest=True) == ["ice cream cones"]


def test_inflection_case_and_gaps():
    text = "Red Herrings abound. He spilled the beans. Passers-by looked it up. Look! Up went the kite."
    lexicon = ["spill the beans", "red herring", "look up", "passer-by"]
    assert found(text, lexicon) == ["Red Herrings", "spilled the beans", "Passers by", "looked up"]
    assert len(found(text, lexicon, gaps="none")) == 3


@pytest.mark.parametrize(
    ("text", "entry", "expected"),
    [
        ("They left it behind.", "leave behind", ["left behind"]),
        ("We paid close attention.", "pay attention", ["paid attention"]),
        ("He took a long walk.", "take a walk", ["took a walk"]),
        ("That serves him right.", "serve someone right", ["serves right"]),
        ("Ice the whipped cream.", "ice cream", []),
        ("A red smoked herring.", "red herring", []),
        ("We looked at it up there.", "look up", []),
        ('He said "Look. Up it went."', "look up", []),
        (["The soup was hot", "Dog owners complained"], "hot dog", []),
    ],
)
def test_gaps_are_allowed_where_english_has_them(text, entry, expected):
    assert found(text, [entry]) == expected


def test_a_list_may_be_a_table_with_categories(write):
    path = write("list.csv", "Category;Expression\nfish;red herring\nfood;ice cream\n")
    frame = phraseme.find("Red herrings and ice cream.", lexicon=path, category="fish", slope=False)
    assert frame.select("lemma", "category", "confidence").rows() == [("red herring", "fish", None)]


def test_moby(data, cli):
    arguments = ("find", "--text", "She sells ice cream cones.", "--lexicon", data / "moby/COMPOUND.TXT", "--no-slope")
    assert "--lexicon-encoding" in cli.error(*arguments)
    assert "ice cream" in [row["expression"] for row in cli.rows(*arguments, "--lexicon-encoding", "mac-roman")]
