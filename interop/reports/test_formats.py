"""The stored reports, read by parsers that share no code with the kit."""

import collections
import html.parser
import json
import xml.etree.ElementTree

import cmarkgfm
import jsonschema
import junitparser
import pytest

import hostile
import kit


@pytest.fixture(params=["faulty", "hostile_run"])
def run(request):
    return request.getfixturevalue(request.param)


def test_json_fits_the_published_schema(run):
    schema = json.loads((kit.ROOT / "schemas/compatibility.schema.json").read_text())
    jsonschema.validate(run.report, schema)


def test_junit_has_the_trials_and_counts_of_the_json(run):
    document = junitparser.JUnitXml.fromfile(str(run.path("junitreport.xml")))
    outcomes = {}
    for suite in document:
        kinds = collections.Counter(type(result) for case in suite for result in case.result)
        counted = [kinds[junitparser.Failure], kinds[junitparser.Error], kinds[junitparser.Skipped]]
        assert [suite.failures, suite.errors, suite.skipped] == counted
        for case in suite:
            assert case.name.startswith(f"{suite.name}::") and case.name not in outcomes
            properties = {each.name: each.value for each in case.child(junitparser.Properties)}
            assert properties["section"] == run.report["per_requirement"][properties["requirement"]]["section"]
            outcomes[case.name] = case.result[0].type if case.result else "passed"
    assert outcomes == {trial["name"]: trial["outcome"] for trial in run.report["trials"]}
    assert document.failures == run.report["summary"]["trials"]["failed"] > 0


def test_the_badge_is_svg_with_both_figures(run):
    summary = run.report["summary"]
    title = xml.etree.ElementTree.parse(run.path("badge.svg")).findtext("{http://www.w3.org/2000/svg}title")
    assert title.endswith(f"failing: MUST {summary['must_compatibility']}, coverage {summary['must_coverage']}")


def test_github_renders_only_our_own_markup(run):
    class Tags(html.parser.HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.add(tag)

    tags = set()
    markdown = run.path("summary.md").read_text()
    Tags().feed(cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE))
    assert {"table", "details", "pre"} <= tags
    assert tags <= {
        "h2",
        "h3",
        "p",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "details",
        "summary",
        "pre",
        "code",
        "ul",
        "li",
    }
    assert len(markdown) < 65_536


def test_the_terminal_shows_hostile_text_without_obeying_it(hostile_run):
    assert hostile_run.report["agent_card"]["name"] == hostile.TEXT
    assert "alert(1)" in hostile_run.output
    assert not set("\0\x1b\u202e") & set(hostile_run.output)
    assert not [line for line in hostile_run.output.splitlines() if line.lstrip().startswith("::")]
