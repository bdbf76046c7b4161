"""The two HTML reports in a real browser."""

import pytest
from playwright.sync_api import expect

import kit

OVERVIEW, TRIALS = PAGES = ["compatibility.html", "tck_report.html"]
SCREENSHOTS = kit.ROOT / "target/interop/reports/screenshots"
PHONE = {"width": 390, "height": 800}
LOWEST_CONTRAST = """() => {
    const light = (colour) => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => v / 255)
            .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ground = light(getComputedStyle(document.body).backgroundColor);
    const inks = [...document.querySelectorAll("h1, a, small, .mark")].map((e) => light(getComputedStyle(e).color));
    return Math.min(...inks.map((ink) => Math.max(ink / ground, ground / ink)));
}"""

expect.set_options(timeout=30_000)


def shown(page):
    return set(page.eval_on_selector_all("[data-result]", "all => all.filter(e => e.checkVisibility()).map(e => e.id)"))


def choose(page, result):
    page.locator("label", has=page.locator(f"[value={result}]")).click()


def failed_trial(run, requirement, transport):
    key = (requirement, transport, "failed")
    return next(t for t in run.report["trials"] if (t["requirement"], t["transport"], t["outcome"]) == key)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_legible_in_both_themes_and_on_a_phone(faulty, visit, name):
    page = visit(faulty, name, viewport={"width": 1280, "height": 1600})
    grounds = set()
    for theme in ["light", "dark"]:
        page.emulate_media(color_scheme=theme)
        page.screenshot(path=SCREENSHOTS / f"{name}.{theme}.png")
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
    page.emulate_media(color_scheme="light")
    page.get_by_role("button", name="Dark theme").click()
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    page.set_viewport_size({"width": 390, "height": 1600})
    page.screenshot(path=SCREENSHOTS / f"{name}.phone.png")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_requirements_can_be_filtered_and_searched(faulty, visit):
    page, requirements = visit(faulty, OVERVIEW), faulty.report["per_requirement"]
    expect(page.locator("#verdict")).to_have_text("FAILED")
    assert shown(page) == set(requirements)
    choose(page, "failed")
    assert shown(page) == {
        key for key, one in requirements.items() if (one["status"], one["level"]) == ("FAIL", "MUST")
    }
    choose(page, "passed")
    page.get_by_label("Transport").select_option("grpc")
    page.get_by_label("Level").select_option("MUST")
    passing = {
        key for key, one in requirements.items() if (one["level"], one["transports"].get("grpc")) == ("MUST", "PASS")
    }
    assert shown(page) == passing
    expect(page.locator("label:has(:checked)")).to_have_text(f"Pass {len(passing)}")
    expect(page.locator("output")).to_have_text(f"{len(passing)} of {len(requirements)} requirements")
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill("NEWEST core-list-003")
    assert shown(page) == {"CORE-LIST-003"}
    expect(page.locator("tr.section:visible a")).to_have_attribute("href", requirements["CORE-LIST-003"]["url"])


def test_trials_can_be_filtered_from_the_address_and_found_by_their_traffic(faulty, visit):
    page = visit(faulty, TRIALS, "?result=failed&transport=grpc")
    assert shown(page) == {
        t["name"] for t in faulty.report["trials"] if (t["outcome"], t["transport"]) == ("failed", "grpc")
    }
    page.keyboard.press("Escape")
    assert len(shown(page)) == len(faulty.report["trials"])
    trial = failed_trial(faulty, "CORE-LIST-003", "grpc")
    task = trial["failures"][0]["exchange"]["response"]["body"].split('"id":"')[1].split('"')[0]
    page.get_by_role("searchbox").fill(task)
    assert trial["name"] in shown(page) and len(shown(page)) < len(faulty.report["trials"]) / 4


def test_the_keyboard_leads_from_a_requirement_to_its_evidence(faulty, visit):
    page = visit(faulty, OVERVIEW)
    page.keyboard.press("/")
    page.keyboard.type("core-list-003")
    page.keyboard.press("Enter")
    expect(page.locator("#CORE-LIST-003")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    trial = page.locator("[data-result][open]")
    expect(trial).to_have_attribute("id", failed_trial(faulty, "CORE-LIST-003", "grpc")["name"])
    expect(trial.locator("> summary")).to_be_focused()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(trial).to_have_count(2)
    page.keyboard.press("k")
    expect(trial.first.locator("> summary")).to_be_focused()


@pytest.mark.parametrize("transport", kit.BINDINGS)
def test_the_offending_value_is_marked(faulty, visit, transport):
    trial = failed_trial(faulty, "CORE-LIST-003", transport)
    page = visit(faulty, TRIALS, f"#{trial['name']}", viewport={"width": 1280, "height": 1400})
    expect(page.locator("mark")).to_contain_text(trial["failures"][0]["got"].strip('"'))
    expect(page.locator("mark")).to_contain_text("← here")
    page.screenshot(path=SCREENSHOTS / f"marked.{transport}.png")


def test_a_stream_has_a_timeline_with_the_bad_event_open(faulty, visit):
    trial = failed_trial(faulty, "STREAM-ORDER-001", "jsonrpc")
    page = visit(faulty, TRIALS, f"#{trial['name']}", color_scheme="dark", viewport={"width": 1280, "height": 1400})
    timeline = page.locator(".timeline").first
    expect(timeline.locator("li")).to_have_count(len(trial["failures"][0]["exchange"]["events"]))
    expect(timeline.locator("details[open] mark").first).to_be_visible()
    page.screenshot(path=SCREENSHOTS / "timeline.png")


@pytest.mark.parametrize(
    ("fault", "transport", "marked"),
    [
        ("rest-not-found-is-400", "http_json", "HTTP 400 ← here"),
        ("cancel-returns-other-task", "jsonrpc", '"id": {got}, ← here'),
        ("card-without-version", "agent_card", '"version" ← missing'),
        ("card-without-etag", "agent_card", "etag: ← missing"),
        ("webhook-by-put", "jsonrpc", "← this method"),
        ("grpc-without-error-info", "grpc", "grpc-status-details-bin: ← missing"),
        ("grpc-wrong-domain", "grpc", '"details": [ ← here'),
        ("stream-without-last-update", "jsonrpc", "nothing more came"),
    ],
)
def test_each_kind_of_place_is_marked(broken_by, visit, fault, transport, marked):
    run = broken_by(fault)
    trial = next(t for t in run.report["trials"] if t["transport"] == transport and "failures" in t)
    page = visit(run, TRIALS, f"#{trial['name']}", viewport={"width": 1280, "height": 1000})
    expect(page.locator("mark").first).to_contain_text(marked.format(got=trial["failures"][0]["got"]))
    page.screenshot(path=SCREENSHOTS / f"{fault}.png")


def test_a_link_lands_on_the_mark_in_a_long_answer_on_a_phone(broken_by, visit):
    run = broken_by("list-ignores-context")
    trials = [t for t in run.report["trials"] if "failures" in t]
    trial = max(trials, key=lambda t: len(t["failures"][0]["exchange"]["response"]["body"]))
    assert len(trial["failures"][0]["exchange"]["response"]["body"]) > 8 * 1024
    page = visit(run, OVERVIEW, viewport=PHONE)
    page.goto(f"{run.path(TRIALS).as_uri()}#{trial['name']}")
    expect(page.locator("mark", has_text="← here")).to_be_in_viewport()
    page.screenshot(path=SCREENSHOTS / "marked.phone.png")


def test_every_result_of_a_requirement_is_on_a_phones_screen(faulty, visit):
    page = visit(faulty, OVERVIEW, "#CORE-LIST-003", viewport=PHONE)
    cells = page.locator("#CORE-LIST-003 td:not(:empty)")
    expect(cells).to_have_count(2 + len(kit.BINDINGS))
    for cell in cells.all():
        expect(cell).to_be_in_viewport(ratio=1)
    page.screenshot(path=SCREENSHOTS / "requirements.phone.png")
    assert page.eval_on_selector_all(".scroll", "all => all.every(e => e.scrollWidth <= e.clientWidth)")
    page.locator("#tested").screenshot(path=SCREENSHOTS / "tested.phone.png")


def test_filters_reach_the_address_and_hold_on_the_way_back(faulty, visit):
    page = visit(faulty, OVERVIEW)
    choose(page, "failed")
    page.get_by_label("Transport").select_option("jsonrpc")
    assert page.url.endswith("?result=failed&transport=jsonrpc")
    before = shown(page)
    assert "CORE-LIST-003" in before and len(before) < 20
    with page.expect_navigation():
        page.locator("#CORE-LIST-003 td a").first.click()
    page.go_back()
    expect(page.get_by_label("Transport")).to_have_value("jsonrpc")
    assert shown(page) == before
    page.keyboard.press("Escape")
    assert "?" not in page.url


@pytest.mark.parametrize("transport", kit.BINDINGS)
def test_enter_opens_the_trial_of_the_chosen_transport(faulty, visit, transport):
    page = visit(faulty, OVERVIEW, f"?transport={transport}#CORE-LIST-003")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("[data-result][open]")).to_have_attribute("data-transport", transport)


def test_an_unmet_should_is_a_warning_everywhere(faulty, visit):
    page = visit(faulty, OVERVIEW)
    expect(page.locator("#CARD-CACHE-001 td:not(:empty)")).to_have_text(["SHOULD", "△Warning", "Warning"])
    assert page.locator("#CARD-CACHE-001 .bad, [data-counts=SHOULD] .bad").count() == 0
    assert page.locator(".totals tr", has_text="SHOULD").locator(".bad").count() == 0
    choose(page, "warned")
    assert "CARD-CACHE-001" in shown(page)


def test_a_search_for_an_id_finds_that_requirement_and_none_that_mention_it(visit, tmp_path):
    with kit.serve("--fault", "list-ignores-context") as url:
        run = kit.run(tmp_path, url, "--transport", "jsonrpc", "CORE-LIST")
    assert any("CORE-LIST-006" in t.get("reason", "") for t in run.report["trials"])
    assert shown(visit(run, OVERVIEW, "?search=core-list-006")) == {"CORE-LIST-006"}
    own = {t["name"] for t in run.report["trials"] if t["requirement"] == "CORE-LIST-006"}
    assert shown(visit(run, TRIALS, "?search=CORE-LIST-006")) == own


def test_summaries_have_code_and_ids_are_links(faulty, visit):
    assert any("`" in one["summary"] for one in faulty.report["per_requirement"].values())
    for name, words in [(OVERVIEW, ".matrix th, #fix .what"), (TRIALS, ".what, .inside > p")]:
        assert "`" not in "".join(visit(faulty, name).locator(words).all_text_contents())
    page = visit(faulty, OVERVIEW, "?result=failed")
    link = page.locator("#tested .reasons a").first
    link.click()
    expect(page.locator(f"#{link.inner_text()}")).to_be_in_viewport()


def test_failures_can_be_read_without_scripts(faulty, visit):
    page = visit(faulty, OVERVIEW, java_script_enabled=False)
    expect(page.locator("#fix .failure").first).to_be_visible()
    expect(page.get_by_role("search")).to_be_hidden()


@pytest.mark.parametrize("name", PAGES)
def test_hostile_text_is_only_text_even_without_the_policy(hostile_run, visit, name):
    page = visit(hostile_run, name, bypass_csp=True)
    while page.locator("details:not([open])").count():
        page.evaluate("""() => {
            for (const details of document.querySelectorAll("details")) details.open = true;
            return new Promise((done) => setTimeout(done));
        }""")
    expect(page.locator("h1")).to_contain_text("</script><script>alert(1)</script><img src=x")
    assert page.locator("img, script:not([type])").count() == 1
    assert not set("\0\x1b\u202e") & set(page.locator("main").inner_text())
    assert any("onerror=alert(2)" in text for text in page.locator("pre").all_text_contents())
