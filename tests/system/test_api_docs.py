"""The API's documentation, in a real browser."""

from playwright.sync_api import sync_playwright

from appliance.settings.site import load_site


def test_the_docs_draw_themselves_from_this_server_alone(run_app, tmp_path):
    url, requested, complaints = run_app(load_site(tmp_path)).url, [], []

    def only_local(route):
        requested.append(route.request.url)
        route.continue_() if route.request.url.startswith(f"{url}/") else route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        page.route("**/*", only_local)
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(f"{url}/docs")
        page.get_by_text("Send a message").first.wait_for()
    assert f"{url}/docs/openapi.json" in requested
    assert all(address.startswith(f"{url}/") for address in requested)
    assert complaints == []
