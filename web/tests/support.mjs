// Serves the built site as a plain static host would, and drives it in Chromium.
import { execFileSync } from "node:child_process";
import fs from "node:fs/promises";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../..");
export const site = process.env.MOTES_SITE ?? path.join(root, "build-web/site");
export { sleep };

const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const prefix = "/course/motes/";

/** On loopback, under a path prefix, and with no headers for isolation. `pages` adds files beside the site. */
export async function serve(pages = {}) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    requests.push(pathname);
    const name = pathname.slice(prefix.length) || "index.html";
    const file = pathname.startsWith(prefix) && fs.readFile(path.join(site, name)).catch(() => null);
    const body = pages[pathname] ?? (await file);
    response.writeHead(body ? 200 : 404, {
      "Content-Type": types[path.extname(pathname) || ".html"] ?? "application/octet-stream",
    });
    response.end(body || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}${prefix}`, requests, close };
}

export const softwareAdapter = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];

/** With MOTES_REQUIRE_GPU, the tests run on a real one. */
export const onGpu = Boolean(process.env.MOTES_REQUIRE_GPU);
export const realAdapter = ["--enable-unsafe-webgpu", "--enable-features=Vulkan"];

export function launch(args = onGpu ? realAdapter : softwareAdapter) {
  return chromium.launch({ executablePath: process.env.MOTES_CHROMIUM ?? "/usr/bin/chromium", args });
}

export async function until(what, condition, seconds = Number(process.env.MOTES_PATIENCE ?? 90)) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(50)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`timed out waiting for ${what}`);
}

/** One visitor's tab, with empty storage. */
export class Visit {
  errors = [];

  static async open(browser, url, options = {}) {
    const visit = new Visit();
    visit.context = await browser.newContext({ viewport: { width: 760, height: 420 }, ...options });
    visit.page = await visit.context.newPage();
    visit.page.on("pageerror", (error) => visit.errors.push(error.message));
    visit.page.on("console", (message) => message.type() === "error" && visit.errors.push(message.text()));
    visit.openedMs = Date.now();
    await visit.page.goto(url, { waitUntil: "commit" });
    return visit;
  }

  /** It is empty while the page loads, or reloads to get threads. */
  status() {
    return this.page.evaluate(() => window.motes?.status() ?? {}).catch(() => ({}));
  }

  async reach(condition, seconds) {
    const check = async () => {
      if (this.errors.length > 0) throw new Error(this.errors.join("\n"));
      const status = await this.status();
      return condition(status) && status;
    };
    return until(condition, check, seconds).catch(async (error) => {
      throw new Error(`${error.message}\n${JSON.stringify(await this.status())}\n${await this.text("#stage")}`);
    });
  }

  /** Goes to another address without loading the page again. */
  follow(keys) {
    return this.page.evaluate((hash) => (location.hash = hash), keys);
  }

  text(selector) {
    return this.page.locator(selector).innerText();
  }

  shows(selector, pattern, seconds) {
    return until(`${selector} to show ${pattern}`, async () => pattern.test(await this.text(selector)), seconds).catch(
      async (error) => {
        throw new Error(`${error.message}\n${await this.text(selector)}\n${await this.text("#stage")}`);
      },
    );
  }

  /** Clicks a button, and gives the file that it downloads. */
  async download(selector) {
    const click = this.page.locator(selector).dispatchEvent("click");
    const [file] = await Promise.all([this.page.waitForEvent("download", { timeout: 90_000 }), click]);
    return {
      name: file.suggestedFilename(),
      buffer: await fs.readFile(await file.path()),
      mimeType: "application/octet-stream",
    };
  }

  close() {
    return this.context.close();
  }
}

/** A server, a browser and a folder for all the tests of a file. A visit ends with its test. */
export function setUp({ pages, args } = {}) {
  const shared = {
    async visit(test, keys, options) {
      const visit = await Visit.open(
        shared.browser,
        keys.startsWith("http") ? keys : `${shared.server.url}#${keys}`,
        options,
      );
      test.after(() => visit.close());
      return visit;
    },
    path: (name) => path.join(shared.folder, name),
    /** Runs the native program in the folder, and gives what it prints. */
    motes: (command) =>
      execFileSync(process.env.MOTES_PROGRAM ?? path.join(root, "build/motes"), command.split(" "), {
        cwd: shared.folder,
        encoding: "utf8",
      }),
  };
  before(async () => {
    shared.folder = await fs.mkdtemp(path.join(os.tmpdir(), "motes-web-"));
    [shared.server, shared.browser] = await Promise.all([serve(pages), launch(args)]);
  });
  after(() => Promise.all([shared.browser.close(), shared.server.close(), fs.rm(shared.folder, { recursive: true })]));
  return shared;
}

/** A software adapter draws slowly, so most tests give it few pixels. */
export const smallPicture = { viewport: { width: 300, height: 150 } };
