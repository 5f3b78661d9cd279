// What the page computes, draws and saves, against the native program.
import assert from "node:assert/strict";
import fs from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { onGpu, root, setUp, smallPicture } from "./support.mjs";

const web = setUp();

function positionsIn(table) {
  const [header, ...rows] = table
    .toString()
    .trim()
    .split("\n")
    .filter((line) => !line.startsWith("#"))
    .map((line) => line.split(","));
  return rows.map((row) => ["x", "y", "z"].map((name) => Number(row[header.indexOf(name)])));
}

async function takeSteps(visit, steps) {
  const { frame } = await visit.status();
  for (let k = 0; k < steps; k++) await visit.page.locator("#step").dispatchEvent("click");
  await visit.reach((status) => status.frame === frame + steps);
}

/** The largest error, as a share of the largest distance that a particle has moved. */
async function errorAgainstFloat64(visit, start, steps) {
  await fs.writeFile(web.path("start.motes"), start.buffer);
  web.motes(`run start.motes --backend cpu-scalar --steps 0 --save start.csv`);
  web.motes(`run start.motes --backend cpu-scalar --precision f64 --steps ${steps} --save end.csv`);
  const [before, exact] = await Promise.all(
    ["start.csv", "end.csv"].map(async (name) => positionsIn(await fs.readFile(web.path(name)))),
  );
  const found = positionsIn((await visit.download("#save-table")).buffer);
  assert.equal(found.length, exact.length);
  const furthest = (other) => Math.max(...exact.map((point, i) => Math.hypot(...point.map((x, k) => x - other[i][k]))));
  return furthest(found) / (furthest(before) || 1);
}

for (const backend of ["cpu-scalar", "cpu", "webgpu"]) {
  test(`${backend} agrees with the native float64 reference`, async (t) => {
    const visit = await web.visit(t, `backend=${backend}&n=7&paused=1`, smallPicture);
    await visit.reach(({ n }) => n === 7);
    const cases = [
      ["tidal", 1],
      ["plummer", 33],
      ["tidal", 1025],
      ["plummer", 1025],
      ["ball-pit", 1025],
      ["dam-break", 1025],
      ["magnetic-bottle", 33],
      ["flock", 1025],
    ];
    for (const [scene, n] of cases) {
      await visit.follow(`backend=${backend}&scene=${scene}&n=${n}&paused=1`);
      await visit.reach((status) => status.scene === scene && status.n === n && status.backend === backend);
      const start = await visit.download("#save-snapshot");
      await takeSteps(visit, 3);
      const error = await errorAgainstFloat64(visit, start, 3);
      assert.ok(error < 2e-3, `${scene} with ${n} particles: ${error}`);
    }
  });
}

test("an edit of the address holds even if the page writes over it before hearing of it", async (t) => {
  const visit = await web.visit(t, "backend=cpu&n=7&paused=1", smallPicture);
  await visit.reach(({ n }) => n === 7);
  await visit.page.evaluate(() => {
    const old = location.hash;
    location.hash = "backend=cpu&n=9&paused=1";
    history.replaceState(null, "", old);
  });
  assert.equal((await visit.reach(({ n }) => n === 9)).paused, true);
});

test("every scene steps and draws on WebGPU, within its guaranteed limits", async (t) => {
  const visit = await web.visit(
    t,
    `${web.server.url}?MOTES_WEBGPU_LIMITS=guaranteed#backend=webgpu&n=7&paused=1`,
    smallPicture,
  );
  await visit.reach(({ n }) => n === 7);
  const all = JSON.parse(web.motes("scenes --json")).map(({ name }) => name);
  // A software adapter takes seconds to compile a scene's kernels, so there these stand for the others.
  for (const scene of onGpu ? all : ["fountain", "galaxies", "hourglass", "water-wheel"]) {
    await visit.follow(`backend=webgpu&scene=${scene}&paused=1`);
    await visit.reach((status) => status.scene === scene);
    await takeSteps(visit, 2);
    assert.doesNotMatch(await visit.text("#notices"), /Paused|Not changed|failed/, scene);
  }
});

/** Of two PNG files, in levels from 0 to 255, after averaging over blocks of pixels. */
function meanDifference(files) {
  const levelsOf = async (bytes) => {
    const context = new OffscreenCanvas(40, 22).getContext("2d");
    context.drawImage(
      await createImageBitmap(new Blob([Uint8Array.from(bytes)]), {
        resizeWidth: 40,
        resizeHeight: 22,
        resizeQuality: "high",
      }),
      0,
      0,
    );
    return context.getImageData(0, 0, 40, 22).data.filter((_, k) => k % 4 < 3);
  };
  return Promise.all(files.map(levelsOf)).then(
    ([a, b]) => a.reduce((sum, level, k) => sum + Math.abs(level - b[k]), 0) / a.length,
  );
}

test("its pictures are the desktop's", async (t) => {
  const visit = await web.visit(t, "backend=webgpu&n=7&paused=1&panels=0", {
    viewport: { width: 320, height: 180 },
    reducedMotion: "reduce",
  });
  await visit.reach(({ n }) => n === 7);
  for (const [scene, n] of [
    ["rings", 20_000],
    ["rings", 120_000],
    ["ball-pit", 2000],
    ["dam-break", 5000],
  ]) {
    // WebGPU still draws, and the particles are the same as on the desktop's CPU.
    await visit.follow(`backend=cpu&scene=${scene}&n=${n}&paused=1&panels=0&resolution=100`);
    const shown = await visit.reach((status) => status.scene === scene && status.n === n);
    await takeSteps(visit, shown.real_time_steps_per_second / 60); // as before the desktop's first frame
    const { buffer } = await visit.download("#picture");
    web.motes(`render --scene ${scene} -n ${n} --backend cpu --size 320x180 --disable cpu-drawing -o desktop.png`);
    const difference = await visit.page.evaluate(meanDifference, [
      [...buffer],
      [...(await fs.readFile(web.path("desktop.png")))],
    ]);
    t.diagnostic(`${scene}: ${difference}`);
    // Under software OpenGL, the desktop's bloom is coarser.
    assert.ok(difference < (onGpu ? 0.5 : 2), `${scene} with ${n} particles: ${difference}`);
  }
});

test("it opens the desktop's files", async (t) => {
  const visit = await web.visit(t, "backend=cpu&paused=1");
  await visit.reach(({ n }) => n > 0);
  for (const [k, extension] of ["csv", "ply", "tipsy", "motes", "toml"].entries()) {
    web.motes(`run --scene plummer -n ${300 + k} --steps 1 --backend cpu --save étoiles.${extension}`);
    await visit.page.locator("#file").setInputFiles(web.path(`étoiles.${extension}`));
    await visit.reach(({ n }) => n === 300 + k);
  }
  const released = path.join(root, "tests/fixtures/snapshot-format-1");
  const expected = positionsIn(await fs.readFile(`${released}.csv`));
  await visit.page.locator("#file").setInputFiles(`${released}.motes`);
  await visit.reach(({ n }) => n === expected.length);
  assert.deepEqual(positionsIn((await visit.download("#save-table")).buffer), expected);
});

test("it asks about a dropped table that is ambiguous, and names what is wrong with a bad one", async (t) => {
  const visit = await web.visit(t, "backend=cpu&paused=1");
  await visit.reach(({ n }) => n > 0);
  const drop = (name, text) =>
    visit.page.evaluate(
      ([fileName, contents]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([contents], fileName));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
      },
      [name, text],
    );
  await drop("<b>bad.csv", "x,y,z\n1,2,3\n4,<i>five,6\n");
  await visit.shows("#notices", /<b>bad\.csv.*<i>five/);
  await drop("bare.txt", "0.5 -1.5 2.5 3.1 -4.2\n-0.7 1.2 -2.2 -3.4 4.4\n");
  await visit.page.getByLabel("Its columns").fill("x,y,z,vx,vy");
  await visit.page.keyboard.press("Enter");
  await visit.reach(({ n }) => n === 2);
});
