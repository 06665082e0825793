// Builds the page into the server's package. With --check, it fails if that copy is out of date.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  entryPoints: [
    { in: "src/main.ts", out: "page" },
    { in: "styles/page.css", out: "page" },
    { in: "index.html", out: "index" },
    { in: "icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "../../service/tablefold/service/web_app/static",
  bundle: true,
  format: "esm",
  target: ["es2022", "safari16.4"],
  charset: "utf8",
  write: false,
});

for (const { path, text } of outputFiles) {
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date. Run "npm run build" in clients/web.`);
    process.exitCode = 1;
  }
}
