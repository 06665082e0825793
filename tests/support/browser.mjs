// Lets a Python test drive Chromium. Each line in is [tab, method, ...arguments], for a method of
// Playwright's Page or one of `extras`. Each line out is its {value} or {error}.

import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[1],
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
const UNSENT = ["goto", "reload", "screenshot", "waitForFunction"];
const tabs = new Map();

const extras = {
  texts: (tab, selector) => tab.page.locator(selector).allTextContents(),
  waitFor: (tab, selector) => tab.page.locator(selector).first().waitFor(),
  crashes: (tab) => tab.crashes,
};

async function open() {
  const tab = { page: await browser.newPage(), crashes: [] };
  tab.page.setDefaultTimeout(60_000);
  tab.page.on("pageerror", (error) => tab.crashes.push(error.message));
  // It takes what a `prompt` suggests.
  tab.page.on("dialog", (dialog) => dialog.accept(dialog.defaultValue()));
  return tab;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, method, ...given] = JSON.parse(line);
  try {
    if (!tabs.has(name)) tabs.set(name, await open());
    const tab = tabs.get(name);
    const value = await (method in extras
      ? extras[method](tab, ...given)
      : tab.page[method](...given));
    console.log(JSON.stringify({ value: UNSENT.includes(method) ? null : (value ?? null) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
await browser.close();
