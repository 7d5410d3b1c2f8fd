"""The pages in a real browser, and the figures."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from polars.testing import assert_frame_equal

import phraseme
from phraseme.report import figures

EXAMPLES = Path(__file__).parents[1] / "examples"
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"> <!-- {{ 1 }} 😀 &amp;"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, cli, tmp_path):
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and trouble.append(request.url))

    def visit(*arguments):
        if arguments:
            assert cli.run(*arguments, "-o", tmp_path / "page.html").exit_code == 0
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield visit
    page.close()
    assert not trouble


def column(page, name):
    place = page.locator("th").all_text_contents().index(name) + 1
    return page.locator(f"td:nth-child({place})").all_text_contents()


def test_find_marks_members_joins_gaps_and_keeps_text_as_text(visit):
    page = visit("find", "--text", f"{MARKUP} She looked it up.")
    assert "".join(page.locator(".line").all_text_contents()).replace(" ", "") == f"{MARKUP}Shelookeditup.".replace(
        " ", ""
    )
    assert (page.title(), page.locator("img").count()) == ("phraseme find", 0)
    expect(page.locator(".word", has_text="She")).to_have_attribute("title", re.compile("bits"))
    mark = page.locator(".marks li", has_text="look up")
    expect(mark).to_contain_text("slope")
    assert mark.locator("circle").count() == 2
    mark.focus()
    assert page.locator(".lit").all_text_contents() == ["looked", "up"]
    assert "it" in page.locator(".word.gap").all_text_contents()
    page.get_by_role("button", name="Concordance").press("Enter")
    assert "looked it up" in column(page, "match")


def test_surprisal_shades_each_word_in_light_and_dark(visit):
    page, values = visit("surprisal", "--text", "Otters float."), phraseme.surprisal("Otters float.")["surprisal"]
    levels = page.locator(".line .word").evaluate_all("all => all.map(each => +each.style.getPropertyValue('--level'))")
    assert levels == pytest.approx([min(1, value / 20) for value in values], abs=0.006)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_a_table_of_50000_rows_sorts_filters_and_pages_by_keyboard(visit, write):
    rows = "".join(f"{number:03},red tape {number}\n" for number in range(50_000))
    table = write("big.csv", f"<b>id,sentence\n{rows}")
    page = visit("find", table, "--lexicon", write("list.txt", "red tape"), "--no-slope")
    page.get_by_role("button", name="Table").press("Enter")
    assert column(page, "<b>id")[:2] == ["000", "001"]
    assert page.locator("tbody tr").count() == 100
    page.get_by_role("button", name="<b>id").press("Enter")
    page.keyboard.press("Enter")
    assert column(page, "<b>id")[0] == "49999"
    page.get_by_role("button", name="Next").press("Enter")
    assert column(page, "<b>id")[0] == "49899"
    page.get_by_label("Filter").fill("<b>id <= 2")
    assert column(page, "sentence") == ["red tape 2", "red tape 1", "red tape 0"]
    page.get_by_label("Filter").fill("TAPE 4321")
    expect(page.locator("#count")).to_have_text("1–11 of 11 rows")


def test_an_editors_decisions_train_a_judge(visit, cli, write, tmp_path):
    names = ["cold feet", '"rich" people', "red tape", "wooden chair", "hot dog", "old car", "left alone"]
    pl.DataFrame({"Label": "theirs", "Term": names, "Gloss": "a\tthing"}).write_csv(tmp_path / "queue.csv")
    page = visit("judge", tmp_path / "queue.csv", "--expression-column", "Term")
    page.get_by_role("button", name="accept").first.focus()
    for key in "ararar":
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save decisions").click()
    download.value.save_as(saved := tmp_path / "decisions.tsv")
    expected = [(name, "a\tthing", ("accept", "reject")[place % 2]) for place, name in enumerate(names[:6])]
    assert pl.read_csv(saved, separator="\t").rows() == expected
    assert cli.run("train", "judge", saved, "-o", tmp_path / "mine").exit_code == 0
    assert "6 labels, of which 3" in (tmp_path / "mine/README.md").read_text()


def test_discover_has_concordance_lines(visit):
    page = visit("discover", "--text", "We give up. I gave it up. Never give up hope.", "--counts-only")
    assert column(page, "frequency") == ["3"]
    page.get_by_role("button", name="Concordance").click()
    assert sorted(column(page, "match")) == ["gave it up", "give up", "give up"]


def test_a_notebook_shows_the_same_page(visit, tmp_path):
    view = phraseme.view(phraseme.slope, EXAMPLES / "stimuli.csv")
    (tmp_path / "page.html").write_text(view._repr_html_(), "utf-8")
    expect(visit().frame_locator("iframe").locator(".marks li")).to_have_count(view.frame.height)
    assert_frame_equal(view.frame, phraseme.slope(EXAMPLES / "stimuli.csv"), abs_tol=1e-3)


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figures_in_each_format(cli, tmp_path, format, start):
    for job in ("surprisal", "slope"):
        assert cli.run(job, EXAMPLES / "stimuli.csv", "-o", path := tmp_path / f"{job}.{format}").exit_code == 0
        assert path.read_bytes().startswith(start)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_control_character_in_a_condition_does_not_spoil_an_svg(tmp_path):
    sheet = pl.DataFrame({"condition": ["a\x07b"], "sentence": "They gave up.", "expression": "give up"})
    phraseme.view("slope", sheet).save(tmp_path / "a.svg")
    assert list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext()).count("a\ufffdb") == 2


def test_a_figure_shows_each_conditions_mean(tmp_path, monkeypatch):
    sheet = pl.DataFrame({"Cond": ["_a$^$", "<b>"] * 2, "region1": ["Bees", "Ants", "Cats", "We"], "region2": "hum."})
    drawn, save = [], figures.Figure.savefig
    monkeypatch.setattr(figures.Figure, "savefig", lambda own, *a, **k: (drawn.append(own), save(own, *a, **k)))
    view = phraseme.view("surprisal", sheet)
    view.save(tmp_path / "a.svg")
    assert {"_a$^$", "<b>", "region2"} <= set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    means = view.frame.group_by("Cond", maintain_order=True).agg(
        pl.col("region1_surprisal", "region2_surprisal").mean()
    )
    for bars, (_, *expected) in zip(drawn[0].axes[0].containers, means.rows(), strict=True):
        assert list(bars.lines[0].get_ydata()) == pytest.approx(expected)
