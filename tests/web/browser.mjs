// Lets a Python test drive Chromium. Each line in is [tab, method, ...arguments], for a method of
// Playwright's Page or one of `extras`. Each line out is its {value} or {error}.

import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
const tabs = new Map();

const extras = {
  texts: (tab, selector) => tab.page.locator(selector).allTextContents(),
  waitFor: (tab, selector) => tab.page.locator(selector).first().waitFor(),
  submitted: (tab) => tab.submitted,
  crashes: (tab) => tab.crashes,
  // The server gets the next move, and the page never hears so.
  loseNextAnswer: async (tab) => {
    await tab.page.route("**/Submit", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  },
};

async function open() {
  const tab = { page: await browser.newPage(), submitted: [], crashes: [] };
  tab.page.setDefaultTimeout(60_000);
  tab.page.on("pageerror", (error) => tab.crashes.push(error.message));
  tab.page.on("request", (request) => {
    if (request.url().endsWith("/Submit")) tab.submitted.push(request.postDataBuffer().toString("hex"));
  });
  return tab;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, method, ...given] = JSON.parse(line);
  try {
    if (!tabs.has(name)) tabs.set(name, await open());
    const tab = tabs.get(name);
    const value = await (method in extras ? extras[method](tab, ...given) : tab.page[method](...given));
    console.log(JSON.stringify({ value: ["goto", "reload"].includes(method) ? null : (value ?? null) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
await browser.close();
