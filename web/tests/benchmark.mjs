// The page's figures in docs/performance.md: node web/tests/benchmark.mjs MOTES [SECTION...]
// MOTES is the native program to compare with. It needs a GPU that Chromium can use, apart from `cpu` and `memory`.
import { execFileSync } from "node:child_process";
import os from "node:os";
import path from "node:path";
import { launch, realAdapter, serve, sleep, Visit } from "./support.mjs";

const [program, ...wanted] = process.argv.slice(2);
const server = await serve();
const browser = await launch(realAdapter);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const open = (keys, viewport = { width: 1920, height: 1080 }) =>
  Visit.open(browser, `${server.url}#panels=0&${keys}`, { viewport });

/** Medians over a few seconds of the live page. */
async function watch(keys, viewport) {
  const visit = await open(keys, viewport);
  await visit.reach(({ frame, fps }) => frame > 5 && fps);
  await sleep(1500);
  const samples = [];
  for (let k = 0; k < 7; k++) samples.push(await sleep(450).then(() => visit.status()));
  await visit.close();
  const of = (read) => median(samples.map(read));
  const frameMs = ({ frame_ms: stages }) => Object.values(stages).reduce((sum, ms) => sum + ms);
  return {
    ...samples.at(-1),
    fps: of(({ fps }) => fps),
    realTime: of((status) => status.steps_per_second / status.real_time_steps_per_second),
    stages: Object.fromEntries(["kernel", "draw", "waiting"].map((name) => [name, of(({ frame_ms: ms }) => ms[name])])),
    kernelMs: of((status) => (1000 * status.frame_ms.kernel) / frameMs(status) / status.steps_per_second),
  };
}

/** A step's kernels, writing vertices once per frame as the page does. */
function nativeKernelMs(options, stepsPerFrame) {
  const command =
    `render ${options} --size 320x180 --skip 60 --frames 120 --json -o ${path.join(os.tmpdir(), "motes-benchmark.png")}`.split(
      " ",
    );
  const result = JSON.parse(execFileSync(program, command, { stdio: ["ignore", "pipe", "ignore"] }));
  const tasks = result.tasks.filter(({ stage, name }) => stage === "kernel" && !/splat|pack image/.test(name));
  return tasks.reduce((sum, { ms }) => sum + ms.mean, 0) / stepsPerFrame;
}

const sections = {
  async start() {
    for (let run = 0; run < 3; run++) {
      const visit = await open("");
      const { n, backend } = await visit.reach(({ frame }) => frame >= 2);
      console.log(`first moving frame: ${Date.now() - visit.openedMs} ms, with ${n} particles on ${backend}`);
      await visit.close();
    }
  },

  async frames() {
    for (const [scene, n] of [
      ["tidal", "100M"],
      ["plummer", "100k"],
      ["dam-break", "250k"],
    ]) {
      const page = await watch(`scene=${scene}&n=${n}&backend=webgpu`);
      const native = nativeKernelMs(`--scene ${scene} -n ${n} --backend webgpu`, page.real_time_steps_per_second / 60);
      const stages = Object.entries(page.stages).map(([name, ms]) => `${name} ${ms.toFixed(2)}`);
      console.log(
        `${scene} ${page.n} at ${page.size.join("x")}: ${page.fps.toFixed(1)} fps, ${page.realTime.toFixed(2)} of real time;`,
        `${stages.join(", ")} ms. Kernels per step: ${page.kernelMs.toFixed(3)} ms, and ${native.toFixed(3)} natively`,
      );
    }
  },

  async cpu() {
    for (const [scene, n] of [
      ["plummer", "4096"],
      ["tidal", "500k"],
      ["dam-break", "20k"],
    ]) {
      for (const backend of ["cpu-scalar", "cpu"]) {
        const page = await watch(`scene=${scene}&n=${n}&backend=${backend}&threads=1`, { width: 160, height: 90 });
        const command = `run --scene ${scene} -n ${n} --backend ${backend} --threads 1 --steps 40 --json`.split(" ");
        const native = JSON.parse(execFileSync(program, command)).step_ms.median;
        console.log(
          `${scene} ${n}, ${backend} on one thread: ${page.kernelMs.toFixed(2)} ms, and ${native.toFixed(2)} natively`,
        );
      }
    }
  },

  /** Returns to the same scene and count after each round, and gives the memory there. */
  async memory() {
    const minutes = Number(process.env.MOTES_MINUTES ?? 30);
    const keys = `panels=0&backend=${process.env.MOTES_BACKEND ?? "webgpu"}`;
    const visit = await open(keys, { width: 480, height: 270 });
    const session = await browser.newBrowserCDPSession();
    const scenes = ["plummer", "dam-break", "galaxies", "hourglass", "rings", "water-wheel", "fountain", "ball-pit"];
    const show = async (scene, n) => {
      await visit.follow(`${keys}&scene=${scene}&n=${n}`);
      const { frame } = await visit.reach((status) => status.scene === scene && status.n === n);
      await visit.reach((status) => status.frame > frame + 3);
    };
    await visit.reach(({ frame }) => frame > 0);
    for (let round = 0, begin = Date.now(); Date.now() - begin < 60_000 * minutes; round++) {
      for (const [k, scene] of scenes.entries()) await show(scene, 5000 + 1000 * ((7 * round + 3 * k) % 10));
      await show("tidal", 20_000);
      await sleep(600);
      const { processInfo } = await session.send("SystemInfo.getProcessInfo");
      const resident = processInfo
        .map(({ id }) => Number(execFileSync("ps", ["-o", "rss=", "-p", id])))
        .reduce((a, b) => a + b);
      const { engine, gpu } = (await visit.status()).memory;
      console.log(
        `${((Date.now() - begin) / 60_000).toFixed(1)} min: engine ${engine} bytes, GPU ${gpu}, browser ${(resident / 1024).toFixed(0)} MiB`,
      );
    }
  },
};

try {
  for (const name of wanted.length > 0 ? wanted : Object.keys(sections)) await sections[name]();
} finally {
  await browser.close();
  await server.close();
}
