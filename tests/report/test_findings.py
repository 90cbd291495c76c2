"""What the report says, and how it draws a rate, on made-up rows whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from suite.analysis.grids import grid_table
from suite.analysis.laws import laws
from suite.analysis.summary import claim_in_words, findings, summary
from suite.analysis.verdicts import judge
from suite.api.entrants import Entrant
from suite.api.grids import Lists, planned_grid
from suite.claims import Axis, Cell, Claim, D, Exhibit, Formula, Limit, Profile, Rate, problem
from suite.cli.verdicts import print_findings
from suite.report.assets import Shelf
from suite.report.claim_page import blocks
from suite.report.grid_page import GridPage
from suite.report.side_by_side import contests, headlines
from suite.report.style import new_figure, theme
from suite.wording import plain_text

DIMENSIONS = [2, 4, 8, 16]


def power(exponent):
    return Formula(f"$d^{exponent}$", lambda d: d**exponent)


def cells(label="", **options):
    return [Cell("averaging", problem(d, **options), 40, n=9, label=label) for d in DIMENSIONS]


def outcomes_of(checks, name="made-up", rows=None):
    """Every cell costs 100 d², within a per cent."""
    record = Claim(name=name, title=name, checks=lambda _: checks).record(Profile.QUICK)

    def made_up(key):
        cell = record.cells[key]
        draws = 100 * cell["d"] ** 2 * np.linspace(0.99, 1.01, cell.trials)
        return pd.DataFrame({"trial": range(cell.trials), "n": 9, "draws": draws, "seconds": 1.0})

    return judge(record, lambda key: (rows or made_up)(key).assign(failure=None))


def verdicts_of(name, stated, foil=1, **more):
    check = Rate(cells(), D, power(stated), **more)
    checks = [check, *([check.foil("a faster rate", power(foil))] if foil else [])]
    return [outcome.describe() for outcome in outcomes_of(checks, name)]


def test_the_findings_name_each_claim_under_what_it_shows():
    rows = [
        *verdicts_of("right", 2),
        *verdicts_of("loose", 3),
        *verdicts_of("wrong", 1),
        *verdicts_of("weak", 2, foil=4),
        *verdicts_of("counter", 1, foil=None, expected="violated"),
        *verdicts_of("hoped", 1, foil=None, expected=None),
    ]
    found = findings(rows)
    assert [(one.text.split()[0], list(one.claims)) for one in found] == [
        ("Steeper", ["wrong"]),
        ("Uninformative.", ["weak"]),
        ("Missed,", ["hoped"]),
        ("These", ["loose"]),
        ("These", ["counter"]),
        ("A", []),
    ]
    assert "is 2.00 [2.00, 2.00], where the rate gives 1.00" in found[0].claims["wrong"]
    assert "is 2.00, where 3.00 is stated" in found[3].claims["loose"]
    assert "counterexamples fail" in found[4].text and "4 foils, 3 failed." in found[5].text
    assert summary(rows) == (
        "6 claims judged: 3 as expected; 1 missed, though not promised; 1 uninformative; "
        "1 against expectation."
    )


def test_a_claim_is_told_in_a_sentence():
    rows = verdicts_of("right", 2)
    assert plain_text(claim_in_words(rows, rows[:1])) == (
        "For averaging, the stated rate is matched: the exponent of draws in d is "
        "2.00 [2.00, 2.00], where the rate gives 2.00."
    )


def test_the_terminal_summarises_a_long_run_and_the_table_is_a_flag_away(capsys):
    right = verdicts_of("right", 2)
    rows = [row | {"claim": f"claim-{index}"} for index in range(50) for row in right]
    rows += verdicts_of("wrong", 1)
    print_findings(rows, table=False)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 15 and max(map(len, lines)) <= 100
    assert "wrong:" in lines[1] and "--table" in " ".join(lines)
    print_findings(rows, table=True)
    assert capsys.readouterr().out.count("foil fails, as it should") == 51


def saved(outcomes, folder):
    with theme():
        assets = [Shelf(folder, f"f{i}", pdf=False).save(b) for i, b in enumerate(blocks(outcomes))]
    return [(asset, pd.read_csv(folder / asset.files["CSV"])) for asset in assets]


@pytest.mark.parametrize(("stated", "constant", "above"), [(3, 50, 0), (2, 100, 0), (1, 400, 2)])
def test_a_rate_is_crossed_only_if_it_is_wrong(tmp_path, stated, constant, above):
    asset, table = saved(outcomes_of([Rate(cells(), D, power(stated))]), tmp_path)[0]
    main = table[table["panel"] == "main"]
    line, points = (main[main["mark"] == mark] for mark in ("stated", "measured"))
    assert list(line["y"]) == pytest.approx([constant * d**stated for d in DIMENSIONS])
    assert set(line["constant"]) == {constant} and f"C = {constant}," in asset.caption
    assert (points["y"].to_numpy() > line["y"].to_numpy() * 1.001).sum() == above


def test_a_foil_stands_beside_its_own_check(tmp_path):
    first, second = (
        Rate(cells("first", marginal="cube"), D, power(2)),
        Rate(cells("second"), D, power(2)),
    )
    found = saved(outcomes_of([second, first, second.foil("too fast", power(1))]), tmp_path)
    assert [table["series"][0] for _, table in found[:3]] == ["second", "second", "first"]
    assert "steeper on this range" in found[1][0].finding


def test_a_learner_that_stalls_is_not_drawn_under_the_rate(tmp_path):
    def flat(key):
        return pd.DataFrame(
            {"trial": trial, "n": n, "draws": n, "loss": 0.2 + trial / 1e4, "seconds": 1.0}
            for n in (8, 64, 512)
            for trial in range(40)
        )

    searches = [Cell("averaging", problem(d), 40, 0.01, max_n=512) for d in DIMENSIONS]
    asset, table = saved(outcomes_of([Rate(searches, D, power(1))], rows=flat), tmp_path)[0]
    assert "stalled at all 4 points" in asset.finding
    assert set(table["mark"]) == {"measured", "target"} and table["y"].max() < 0.21


def test_a_caption_does_not_call_the_worst_noise_fixed(tmp_path):
    noises = [cell for name in ("rcn", "massart-near") for cell in cells(noise=name, nu=0.1)]
    asset, _ = saved(outcomes_of([Rate(noises, D, power(2), worst_of="noise")]), tmp_path)[0]
    said, fixed = asset.caption.split("Fixed:")
    assert "worst of 2 cases, with noise rcn and massart-near" in said and "noise" not in fixed


def test_equal_series_do_not_hide_each_other():
    with theme():
        (block,) = blocks(outcomes_of([Exhibit(cells("one") + cells("other"), D)]))
    one, other = (
        line.get_transform().transform(line.get_xydata()) for line in block.figure.axes[0].lines[:2]
    )
    assert np.abs(one - other)[:, 0].min() > 4


def test_a_curve_that_falls_to_zero_is_drawn_down_to_zero(tmp_path):
    def falling(key):
        losses = {4: 0.3, 16: 0.02, 64: 0.0}
        return pd.DataFrame(
            {"trial": trial, "n": n, "draws": n, "loss": loss, "seconds": 1.0}
            for n, loss in losses.items()
            for trial in range(40)
        )

    search = Cell("averaging", problem(2), 40, 0.01)
    ((_, table),) = saved(outcomes_of([Limit([search], D)], rows=falling), tmp_path)
    assert list(table.query("mark == 'measured'")["y"]) == [0.3, 0.02, 0]


@pytest.mark.parametrize("draws", [0.0, -1.0, np.nan, np.inf])
@pytest.mark.parametrize("spoilt", [DIMENSIONS[:1], DIMENSIONS])
def test_values_that_no_logarithm_can_show_still_give_a_report(tmp_path, draws, spoilt):
    sweep = cells()
    dimension = {cell.key: cell["d"] for cell in sweep}

    def rows(key):
        value = draws if dimension[key] in spoilt else 5.0
        return pd.DataFrame({"trial": range(40), "n": 9, "draws": value, "seconds": 0.0})

    outcomes = outcomes_of([Rate(sweep, D, power(1))], rows=rows)
    assert all(asset.finding for asset, _ in saved(outcomes, tmp_path))
    assert "undecided" in summary([outcomes[0].describe()])


def test_an_axis_that_starts_at_zero_keeps_its_first_point(tmp_path):
    sweep = [Cell("averaging", problem(2, noise="rcn", nu=nu), 40, n=9) for nu in (0, 0.1, 0.2)]
    with theme():
        (block,) = blocks(outcomes_of([Exhibit(sweep, Axis("nu", "ν"))]))
    assert block.figure.axes[0].get_xlim()[0] < 0


def test_a_dollar_in_a_name_is_no_mathematics(tmp_path):
    asset, _ = saved(outcomes_of([Rate(cells("$5 or $6"), D, power(2))]), tmp_path)[0]
    assert "For $5 or $6, the" in plain_text(asset.finding)
    assert ">$5 or $6<" in (tmp_path / asset.files["SVG"]).read_text()


def test_a_root_sign_is_drawn_and_not_left_to_the_browsers_fonts(tmp_path):
    root = Formula(r"$\sqrt{d}$", lambda d: d**0.5)
    asset, _ = saved(outcomes_of([Rate(cells(), D, root)]), tmp_path)[0]
    svg = (tmp_path / asset.files["SVG"]).read_text()
    assert "<text" not in svg and "scale(0.015625)" in svg


@pytest.mark.parametrize(
    ("weight", "style", "font"),
    [("bold", "normal", "DejaVuSans-Bold"), ("normal", "italic", "DejaVuSans-Oblique")],
)
def test_a_pdf_keeps_bold_and_italic_text(tmp_path, weight, style, font):
    with theme():
        figure = new_figure(2, 2)
        figure.text(0.5, 0.5, "wins", weight=weight, style=style)
    figure.savefig(tmp_path / "text.pdf")
    assert f"+{font} ".encode() in (tmp_path / "text.pdf").read_bytes()


def contest(noise, costs):
    """Each learner's draws are a function of ε and ν. None stalls at a loss of 0.3."""
    pages = []
    for learner, cost in costs.items():
        given = {"d": [2, 4], "epsilon": [0.08, 0.04], "n": None, "nu": [0.1, 0.2], "delta": 0.1}
        lists = Lists(given | {"noise": noise, "marginal": None}, {}, {})
        grid = planned_grid(lists, [Entrant(learner, learner, {})], None, 40, 2**16, None)

        def rows(key, grid=grid, cost=cost):
            cell = grid.cells[key]
            needed = cost and cost(cell.epsilon, cell["nu"])
            return pd.DataFrame(
                {"trial": trial, "n": n, "draws": n, "labels": n, "seconds": n, "failure": None}
                | {"loss": cell.epsilon * needed / n if cost else 0.3 + trial / 1e6}
                for n in 2 ** np.arange(4, 17)
                for trial in range(40)
            )

        table = grid_table(grid, rows)
        pages.append(GridPage(grid, table, laws(table, grid.axes), []))
    return pages


def test_the_headlines_say_what_was_planted():
    slow, fast = (lambda epsilon, nu: 8 / epsilon**2), (lambda epsilon, nu: 100 * nu / epsilon)
    pages = contest("rcn", {"averaging": fast, "robust": slow})
    pages += contest("massart-quadrant", {"averaging": fast, "robust": None})
    assert [f"{one.lead} {one.detail}" for one in headlines(contests(pages))] == [
        "Random noise at ν = 0.2: 2 of 2 learners reach the target. At d = 4, ε = 0.04, averaging "
        "needs 500 draws (250 at ν = 0.1); robust needs 5,000 draws (5,000 at ν = 0.1).",
        "Massart noise at ν = 0.2: more data does not help robust. At d = 4, ε = 0.04, after "
        "65,536 draws, robust still has an excess error of 0.3 in 10% of its trials; averaging "
        "needs 500 draws (250 at ν = 0.1).",
        "Half the error takes 2.0 to 4.0 times the draws. Random noise: 2.0 for averaging and 4.0 "
        "for robust.",
        "The learner that most often needs the fewest draws is averaging. It clearly leads at 16 "
        "of 16 settings; averaging leads in labels at 16 and averaging leads in time at 16.",
    ]
    assert len(headlines(contests(pages[-1:]))) == 1
