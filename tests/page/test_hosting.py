"""The page wherever it is served from."""

import pytest
from playwright.async_api import expect

from tests.cli.shell import spawned
from tests.support.login import LOGIN_FLAGS, token_of
from tests.support.playing import finished
from tests.support.processes import free_port
from tests.support.tools import make_certificate
from tests.web.test_nginx import Nginx

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def play_a_little(visitor):
    await visitor.set_up("franchise", "Play against bots", pace="At once", rounds=2)
    await visitor.play_out()
    await expect(visitor.locator(".ending tbody tr")).to_have_count(3)


async def test_behind_the_nginx_file(site, visit, tmp_path, pytestconfig):
    deployed = (pytestconfig.rootpath / "deploy/nginx.conf").read_text()
    with Nginx(tmp_path, deployed, site) as nginx:
        url = f"https://127.0.0.1:{nginx.web_port}"
        await play_a_little(await visit(url, ignore_https_errors=True))


async def test_over_tls_with_a_login_and_an_api_key(start_site, visit, tmp_path):
    cert, key = make_certificate(tmp_path)
    access = "--api-key", "the-api-key", *LOGIN_FLAGS, "--open-to-verified"
    site = start_site("--tls-cert", cert, "--tls-key", key, *access)
    ann = await visit(f"https://127.0.0.1:{site.web_port}", ignore_https_errors=True)
    await ann.press("Play against bots", ann.get_by_label("Franchise"))
    await expect(ann.locator(".notice")).to_contain_text("sign")
    await expect(ann.locator(".notice")).not_to_contain_text("key")

    await ann.go(f"?login={token_of('ann', name='Ann')}")
    await play_a_little(ann)
    await expect(ann.locator(".mat:has(.mark.own)")).to_contain_text("Ann")


async def test_from_the_web_command(visit, tmp_path):
    with spawned("web", "--no-browser", "--port", free_port(), "--data-dir", tmp_path) as command:
        await play_a_little(await visit(command.stdout.readline().strip().removesuffix("/")))


@pytest.mark.parametrize(("cut", "verdict"), [(0, "file verifies"), (5, "does not verify")])
async def test_a_file_is_opened_with_its_verdict(wire, visit, tmp_path, cut, verdict):
    table = await finished(wire, seed=1)
    await wire.closed(table)
    export = await wire.export(table)
    (file := tmp_path / "match.tfm").write_bytes(export[: len(export) - cut])
    with spawned("web", file, "--no-browser") as command:
        address = command.stdout.readline().strip()
        ann = await visit(address.partition("/#")[0])
        await ann.goto(address)
        await ann.sees(verdict)
        await ann.keyboard.press("End")
        await expect(ann.locator(".ending")).to_be_visible()
