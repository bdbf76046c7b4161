import os
import threading

import pytest
from playwright.sync_api import sync_playwright

import hostile
import kit


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """A whole run against the reference agent with faults. The agent stays up, for replays."""
    faults = "list-oldest-first,any-version-served,artifacts-after-terminal-update,card-without-max-age"
    with kit.serve("--fault", faults) as url:
        run = kit.run(tmp_path_factory.mktemp("faulty"), url)
        assert run.code == 1, run.output
        yield run


@pytest.fixture(scope="session")
def broken_by(tmp_path_factory):
    """A run of one fault's requirement, against an agent with that fault alone."""

    def run(fault):
        with kit.serve("--fault", fault) as url:
            return kit.run(tmp_path_factory.mktemp(fault), url, kit.switch("faults", fault)["requirement"])

    return run


@pytest.fixture(scope="session")
def hostile_agent():
    with hostile.Agent() as agent:
        threading.Thread(target=agent.serve_forever, daemon=True).start()
        yield agent
        agent.shutdown()


@pytest.fixture(scope="session")
def hostile_run(tmp_path_factory, hostile_agent):
    run = kit.run(tmp_path_factory.mktemp("hostile"), hostile_agent.url)
    assert run.code == 1, run.output
    assert run.report["per_requirement"]["CARD-PROTO-002"]["status"] == "PASS", run.output
    return run


@pytest.fixture(scope="session")
def browser():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=os.environ["CHROMIUM"], args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if a page loads anything else, logs an error or opens a dialog."""
    pages, trouble = [], []

    def note_request(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            trouble.append(request.url)

    def open_page(run, name, suffix="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", note_request)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(run.path(name).as_uri() + suffix)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []
