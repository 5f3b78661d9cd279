// The site on a plain static host, and in browsers that lack something.
import assert from "node:assert/strict";
import fs from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch, onGpu, serve, setUp, site, sleep, smallPicture, softwareAdapter, until, Visit } from "./support.mjs";

const embedding = `<!doctype html><iframe src="/course/motes/#panels=0&n=2k" width="300" height="150"></iframe><div style="height: 300vh"></div>`;
const web = setUp({ pages: { "/lecture.html": embedding } });

test("it opens moving, gets its threads from the service worker, and then works offline", async (t) => {
  const server = await serve();
  const visit = await web.visit(t, server.url);
  const elsewhere = [];
  visit.context.on("request", (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()));
  const status = await visit.reach(({ frame, fps }) => frame > 5 && fps > 0);
  assert.deepEqual([status.scene, status.model, status.paused], ["tidal", "field", false]);
  assert.equal(status.backend, onGpu ? "webgpu" : "cpu", "a software adapter is not taken unless it is named");
  assert.ok(status.time > 0 && status.frame_ms.kernel > 0 && status.frame_ms.draw > 0);
  assert.equal(await visit.text("#gpu-label"), onGpu ? "GPU" : "Software adapter");
  assert.ok(await visit.page.evaluate(() => crossOriginIsolated));

  await until("the offline copy", () =>
    visit.page.evaluate(async (url) => Boolean(await caches.match(url)), server.url),
  );
  await server.close();
  await visit.page.reload();
  await visit.reach(({ frame }) => frame > 2);
  assert.deepEqual(elsewhere, []);
});

test("the download is within 3 MB before the first frame, and 6 MB in all", async () => {
  const files = (await fs.readdir(site, { recursive: true })).filter((name) => path.extname(name));
  const sizes = await Promise.all(files.map(async (name) => gzipSync(await fs.readFile(path.join(site, name))).length));
  const total = (includes) => sizes.reduce((sum, size, k) => sum + (includes(files[k]) ? size : 0), 0);
  assert.ok(total((name) => !name.endsWith(".png")) < 3e6);
  assert.ok(total(() => true) < 6e6);
});

test("without isolation it has one labelled thread, and WebGPU still works", async (t) => {
  const visit = await web.visit(t, "backend=cpu&n=2k", { serviceWorkers: "block" });
  assert.equal((await visit.reach(({ frame }) => frame > 2)).threads, 1);
  await visit.shows("#panel", /cpu \(1 thread, WebAssembly with 128-bit SIMD\)[^]*not cross-origin isolated/);
  await visit.follow("backend=webgpu&n=2k");
  const { frame } = await visit.reach(({ backend }) => backend === "webgpu");
  await visit.reach((status) => status.frame > frame + 1);
});

test("embedded without its panels, it rests while it is out of view", async (t) => {
  const { page } = await web.visit(t, new URL("/lecture.html", web.server.url).href);
  const frames = () =>
    page
      .frames()[1]
      ?.evaluate(() => window.motes?.status().frame)
      .catch(() => 0);
  await until("frames", async () => (await frames()) > 2);
  assert.ok(await page.frameLocator("iframe").locator("#panel").isHidden());
  await page.evaluate(() => scrollTo(0, 1000));
  const rested = await until("a rest", async () => {
    const before = await frames();
    return (await sleep(700).then(frames)) === before && before;
  });
  await page.evaluate(() => scrollTo(0, 0));
  await until("more frames", async () => (await frames()) > rested);
});

test("over plain HTTP it runs on the CPU, and names that cause", async (t) => {
  const browser = await launch([
    ...softwareAdapter,
    "--host-resolver-rules=MAP course.test 127.0.0.1",
    "--no-proxy-server",
  ]);
  t.after(() => browser.close());
  const visit = await Visit.open(
    browser,
    `${web.server.url.replace("127.0.0.1", "course.test")}#scene=ball-pit&backend=webgpu`,
  );
  assert.equal((await visit.reach(({ frame }) => frame > 2)).backend, "cpu");
  await visit.shows("#why-no-gpu", /plain HTTP.*https/);
  assert.ok(await visit.page.locator("#webgpu").isDisabled());
});

test("without JSPI it runs on the CPU, and a step that would take hours can be left", async (t) => {
  const name = (await fs.readdir(site, { recursive: true })).find((file) => file.endsWith("/worker.js"));
  const worker = `delete WebAssembly.Suspending; delete WebAssembly.promising; ${await fs.readFile(path.join(site, name))}`;
  const server = await serve({ [`/course/motes/${name}`]: worker });
  t.after(() => server.close());
  const visit = await web.visit(t, `${server.url}#scene=plummer&n=1M`);
  await visit.shows("#why-no-gpu", /JSPI/);
  await visit.shows("#busy", /a long step/);
  await visit.page.locator("#count").fill("500");
  await visit.page.keyboard.press("Enter");
  await visit.reach(({ n, frame, scene }) => n === 500 && frame > 2 && scene === "plummer");
});

for (const keys of ["backend=webgpu", "backend=webgpu&paused=1", "backend=cpu"]) {
  test(`after the device is lost with ${keys}, the CPU steps and draws`, async (t) => {
    const visit = await web.visit(t, "backend=webgpu&n=2k", smallPicture);
    await visit.reach(({ frame }) => frame > 1);
    await visit.follow(`${keys}&n=3k`);
    await visit.reach(({ n }) => n === 3000);
    await visit.page.evaluate(() => window.motes.loseDevice());
    await visit.shows("#notices", /failed.*on the CPU/);
    await visit.page.locator("#cpu-canvas").waitFor();
    await visit.page.locator("#step").click();
    const { frame } = await visit.reach(({ backend, paused }) => backend === "cpu" && paused);
    await visit.page.locator("#pause").click();
    await visit.reach((status) => status.frame > frame + 2);
  });
}
