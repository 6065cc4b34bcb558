"""The page, in a real browser. With SCREENSHOT set to a path, the first test saves a picture there."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from harness import DEADLINE, ROOT, Sandbox, ScriptedModel
from session import CONTENT, LONG_OUTLINE, carry_out

DIRECTIVE = "a devlog wing for the Diametric series with #general, #devlog, #discussion"
HOSTILE = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"


@pytest.fixture
def page(agent: Sandbox) -> Iterator[Page]:
    """The sandbox's page. The test fails if it logs an error or asks any other address."""
    names = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "install Chromium or Chrome, and put it on PATH"
    expect.set_options(timeout=DEADLINE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = browser.new_page(viewport={"width": 1400, "height": 860})
        errors: list[str] = []
        addresses: list[str] = []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(agent.url)
        expect(page.locator("#heading")).to_contain_text("cockpit")
        yield page
        browser.close()
    # The sandbox declines a mistyped command with status 400, which the browser logs.
    assert [error for error in errors if "status of 400" not in error] == []
    assert [address for address in addresses if not address.startswith(agent.url)] == []


def send(page: Page, text: str) -> None:
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def test_a_directive_is_typed_and_built(page: Page, model: ScriptedModel) -> None:
    model.steps = [{"category": "Diametric", "channels": ["general", "devlog", "discussion"]}]
    page.get_by_role("textbox").press_sequentially("/sca")
    expect(page.get_by_role("option")).to_contain_text(["/scaffold request"])
    page.keyboard.press("Tab")
    page.keyboard.type(DIRECTIVE)
    page.keyboard.press("Enter")
    expect(page.locator("#channels")).to_contain_text("#general#devlog#discussion")
    expect(page.locator("#server")).to_have_text("Sandbox")
    expect(page.locator(".embed .title").last).to_have_text("Done")
    expect(page.locator("#ledger")).to_contain_text("step_intent")
    if path := os.environ.get("SCREENSHOT"):
        page.screenshot(path=ROOT / path)
    page.locator("#bus summary", has_text="reason").click()
    expect(page.locator("#bus pre:visible")).to_contain_text(DIRECTIVE)


def test_a_member_sees_less_and_is_denied(page: Page) -> None:
    expect(page.locator("#channels")).to_contain_text("mod-chat")
    page.get_by_role("radio", name="member").check()
    expect(page.locator("#heading")).to_contain_text("general")
    expect(page.locator("#channels .name")).to_have_text(["general", "rules", "Lounge"])
    send(page, "/nonsense")
    expect(page.get_by_role("alert")).to_contain_text("no command /nonsense")
    send(page, "/scaffold make a new room called bludslock")
    expect(page.locator("article.ephemeral")).to_contain_text("ROLE_GATE_DENIED")
    page.get_by_role("radio", name="operator").check()
    expect(page.locator("article")).to_have_count(0)


def test_a_request_outlives_slowclock_and_its_preview_is_applied(page: Page, model: ScriptedModel) -> None:
    model.steps = [{"category": "Course", "channels": ["week-{1..12}"]}]
    page.get_by_role("button", name="Kill slowclock").click()
    expect(page.locator(".part.down")).to_contain_text("slowclock")
    send(page, "/scaffold a course with twelve weeks")
    expect(page.locator(".embed").last).to_contain_text("slowclock is down")
    page.get_by_role("button", name="Start slowclock").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#channels")).to_contain_text("week-12")
    expect(page.locator(".part.up")).to_have_count(3)


def test_options_are_completed_and_an_undo_is_approved(page: Page) -> None:
    page.get_by_role("textbox").press_sequentially("/post ch")
    page.keyboard.press("Tab")
    page.keyboard.type("gen")
    expect(page.get_by_role("option")).to_have_text(["general"])
    page.keyboard.press("Tab")
    page.keyboard.type("text:Doors at 8")
    expect(page.get_by_role("textbox")).to_have_value("/post channel:general text:Doors at 8")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".embed .title").last).to_have_text("Done")
    expect(page.locator(".embed").last).to_contain_text("delete message")


def test_a_blueprint_is_downloaded_attached_and_pasted(page: Page, tmp_path: Path) -> None:
    send(page, "/export")
    with page.expect_download() as download:
        page.get_by_role("link", name="server.yaml").click()
    edited = tmp_path / download.value.suggested_filename
    edited.write_text(download.value.path().read_text().replace("name: general", "name: hall"))
    page.locator("#file").set_input_files(edited)
    send(page, "/apply")
    page.get_by_role("button", name="Apply", exact=True).click()
    expect(page.locator("#channels")).to_contain_text("hall")

    send(page, "/apply")
    form = page.get_by_role("dialog")
    form.get_by_role("textbox").fill("x" * 4001)
    form.get_by_role("button", name="Submit").click()
    expect(form.get_by_role("alert")).to_contain_text("4000 characters")
    form.get_by_role("textbox").fill(LONG_OUTLINE)
    form.get_by_role("button", name="Submit").click()
    expect(form).to_be_hidden()
    expect(page.locator("article").last.get_by_role("button", name="Apply")).to_be_visible()
    expect(page.locator("article").last.get_by_role("link")).to_be_visible()


def test_content_is_shown(page: Page, agent: Sandbox, model: ScriptedModel) -> None:
    agent.control("edits", {"as": "operator", "edit": "create_channel", "kind": "forum", "name": "help"})
    agent.control("edits", {"as": "operator", "edit": "edit_role", "role": "Artist", "color": 0xFF8800})
    model.steps = [*CONTENT, {"thread": "help", "title": HOSTILE, "text": "Ask here"}]
    carry_out(agent, "say", "/scaffold liven the place up")
    expect(page.locator(".role", has_text="Artist")).to_have_css("--color", "#ff8800")
    expect(page.locator(".event")).to_contain_text(["Lounge", "The park"])
    page.locator(".channel", has_text="general").click()
    expect(page.locator(".poll .answer")).to_have_text(["Friday", "Sunday"])
    page.get_by_role("button", name="1 pinned").click()
    expect(page.locator("article")).to_have_count(1)
    page.locator(".thread", has_text="Set list").click()
    expect(page.locator("article")).to_contain_text(["Ideas go here"])
    page.locator(".channel", has_text="help").click()
    page.locator(".post", has_text=HOSTILE).click()
    expect(page.locator("article")).to_contain_text(["Ask here"])


def test_a_conversation_has_replies_reactions_and_threads(page: Page, agent: Sandbox) -> None:
    def as_bot(method: str, path: str, body: object) -> str:
        headers = {"authorization": f"Bot {agent.control('status')['token']}", "content-type": "application/json"}
        return str(agent.request(f"api/v10/channels/{general}/messages{path}", headers, body, method)["id"])

    page.locator(".channel", has_text="general").click()
    expect(page.locator("#heading")).to_contain_text("general")
    send(page, "What is left for the demo?")
    expect(page.locator("article .rich").last).to_have_text("What is left for the demo?")
    asked = agent.control("messages?as=operator&in=general")[-1]
    general = asked["channel_id"]
    reply = as_bot("POST", "", {"content": "Let me see", "message_reference": {"message_id": asked["id"]}})
    expect(page.locator(".quoted")).to_contain_text("What is left")
    steps = "".join(f"{number}. One more thing\n" for number in range(1, 41))
    as_bot("PATCH", f"/{reply}", {"content": f"{steps}```sh\nmake demo\n```\nDue <t:1800000000:f>\n-# From notes"})
    answer = page.locator("article", has_text="One more thing").first
    expect(answer.locator(".rich .small")).to_be_in_viewport()
    expect(answer.locator(".block")).to_have_text("make demo")
    expect(answer.locator(".time")).to_contain_text("2027-01-15")

    answer.get_by_role("button", name="👍").click()
    expect(answer.locator(".reaction")).to_have_text("👍 1")
    answer.get_by_role("button", name="Reply").click()
    page.keyboard.type("Thanks @Is")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    thanks = page.locator("article", has_text="Thanks").first
    expect(thanks.locator(".quoted")).to_contain_text("One more thing")
    expect(thanks.locator(".mention")).to_have_text("@Isosceles")
    expect(thanks).to_be_in_viewport(ratio=0.99)
    answer.locator(".reaction").click()
    expect(answer.locator(".reaction")).to_have_count(0)

    page.get_by_role("button", name="New thread").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Demo day")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_contain_text("Demo day")


def test_the_composer_shows_what_the_bot_suggests(page: Page, agent: Sandbox) -> None:
    option = {"type": 3, "name": "name", "description": "d", "autocomplete": True}
    headers = {"authorization": f"Bot {agent.control('status')['token']}", "content-type": "application/json"}
    commands = [{"name": "pick", "description": "d", "options": [option]}]
    agent.request(f"api/v10/applications/{agent.control('guild')['bot']}/commands", headers, commands, "PUT")
    page.route("**/control/suggest", lambda route: route.fulfill(json={"choices": [{"name": "Git", "value": "git"}]}))
    page.get_by_role("textbox").fill("/pick name:gi")
    page.get_by_role("option", name="Git").click()
    expect(page.get_by_role("textbox")).to_have_value("/pick name:git ")


def test_markup_is_shown_as_text(page: Page, agent: Sandbox, model: ScriptedModel) -> None:
    agent.control("edits", {"as": "operator", "edit": "create_role", "name": HOSTILE})
    agent.control("edits", {"as": "operator", "edit": "create_channel", "kind": "voice", "name": HOSTILE})
    model.steps = [{"category": None, "channels": [{"name": "plain", "topic": HOSTILE}]}]
    send(page, HOSTILE)
    expect(page.locator("article").last).to_contain_text(HOSTILE)
    send(page, f"/scaffold {HOSTILE}")
    for place in (".embed >> nth=-1", "#channels .name >> text=onerror", ".roles", "#bus"):
        expect(page.locator(place)).to_contain_text(HOSTILE)
    expect(page.locator("#ledger")).to_contain_text("<img src=x")
    expect(page.locator("body img, body script")).to_have_count(0)
    expect(page).to_have_title("Isosceles sandbox")
