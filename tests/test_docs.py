"""The manual agrees with the code, and with itself."""

import re

import click
import pytest

from kachaka_isaac_sim.cli.main import cli
from kachaka_isaac_sim.frontends.grpc.control_client import method_of
from kachaka_isaac_sim.sim.faults.catalogue import FAULTS
from kachaka_isaac_sim.sim.registry import public_controls
from kachaka_isaac_sim.testing.expectations.schema import Expectations
from kachaka_isaac_sim.testing.scenarios.schema import ScenarioFile
from tests.pages import PAGES, ROOT, blocks_of, first_cells, text_of

PAGE_OF = {
    **dict.fromkeys(("serve", "ctl", "doctor"), "command-line"),
    **{"run": "lockstep", "scenario": "scenarios", "explore": "explore", "replay": "replay"},
    **{"snapshot": "sites", "import-plan": "floor-plans", "edit": "editor", "init": "tutorial"},
    **{"export-usd": "isaac", "nav-bridge": "nav2"},
}


def options_of(name):
    options = (each for each in cli.commands[name].params if isinstance(each, click.Option))
    return {flag for each in options for flag in each.opts + each.secondary_opts if not each.hidden}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z0-9-]*", text))


@pytest.mark.parametrize("page", ["README", "docs/tutorial"])
def test_a_japanese_page_has_the_same_commands_and_examples(page):
    assert blocks_of(f"{page}.ja.md") == blocks_of(f"{page}.md") != []


def test_the_readme_shows_the_example_that_it_explores():
    assert ("python", f"# deliver.py\n{text_of('examples/explore/deliver.py')}") in blocks_of(
        "README.md"
    )


def test_the_table_of_faults_has_each_with_its_keys():
    rows = dict(
        re.findall(
            r"(?m)^\| `(\w+)` \|(.*?)\|", text_of("docs/faults.md").partition("| Fault |")[2]
        )
    )
    assert rows.keys() == FAULTS.keys()
    for name, kind in FAULTS.items():
        assert {*kind.model_fields} - {"seconds"} <= {*re.findall(r"`(\w+)`", rows[name])}, name


def test_the_tables_of_controls_have_each_with_its_arguments():
    listed = dict(cell.partition("(")[::2] for cell in first_cells("docs/controls.md"))
    controls = {each.name: each for each in public_controls().values()}
    assert listed.keys() - {"kachaka-sim ctl"} == set(controls)
    for name, arguments in listed.items():
        if arguments:
            keys = re.findall(r"(?:^|, )\**([a-z_]+)", arguments)
            assert keys == list(controls[name].signature.parameters), name
    served = text_of("docs/grpc.md")
    assert [name for name in controls if f"`{method_of(name)}`" not in served] == []


@pytest.mark.parametrize(
    ("page", "model"), [("scenarios", ScenarioFile), ("expectations", Expectations)]
)
def test_each_key_of_a_scenario_is_on_its_page(page, model):
    assert {*model.model_fields} <= {*re.findall(r"`(\w+)`", text_of(f"docs/{page}.md"))}


@pytest.mark.parametrize("name", cli.commands)
def test_each_option_is_on_its_commands_page(name):
    shared = options_of("serve") if name != "serve" else set()
    assert options_of(name) - shared <= flags_in(text_of(f"docs/{PAGE_OF[name]}.md"))


def test_the_table_of_serves_options_has_no_other():
    table = text_of("docs/command-line.md").partition("| Option |")[2].partition("###")[0]
    assert flags_in(table) == options_of("serve")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", text_of(target))
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_readme_lists_every_page():
    pages = {page.name for page in ROOT.glob("docs/*.md") if ".ja." not in page.name}
    assert pages <= set(re.findall(r"docs/([\w-]+\.md)", text_of("README.md")))
