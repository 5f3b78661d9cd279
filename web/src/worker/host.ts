// All that the C++ engine asks of the browser, through web/engine/host.hpp.
import type { Canvases, Command, Report, ToWorker } from "../messages";
import { GpuCanvas } from "../render/gpu-canvas";
import { precompilePoints } from "../render/points";
import { Renderer } from "../render/renderer";
import type { Engine } from "./engine";
import * as machine from "./machine";

export function report(message: Report): void {
  postMessage(message);
}

const maxPollingMs = 20;

export class Host {
  readonly canSuspend = machine.canSuspend;
  readonly browser = machine.browserName();
  readonly system = machine.systemName();
  readonly clockResolutionMs = machine.clockResolutionMs();
  threads = machine.usableThreads();
  memoryBytes = machine.usableMemoryBytes();
  environment: Record<string, string> = {};
  lesson = "";
  printed = "";

  adapter: GPUAdapter | null = null;
  adapterInfo?: machine.AdapterInfo;
  whyNoAdapter?: machine.Limitation;
  whyGpuLost: string | null = null;
  device?: GPUDevice;
  /** From the last drawing's submission until its completion. */
  drawingMs = Promise.resolve(0);

  engine?: Engine;
  canvases?: Canvases;
  files: File[] = [];
  readonly commands: Command[] = [];

  private gpuError: string | null = null;
  private gpuCanvas?: GpuCanvas;
  private cpuContext?: OffscreenCanvasRenderingContext2D | null;
  private onGpu?: boolean;
  private mounted = false;
  private expected?: Promise<unknown>;
  private settled?: PromiseSettledResult<unknown>;

  constructor(private readonly onDeviceLost: () => void) {}

  async findAdapter(): Promise<void> {
    const found = await machine.findAdapter();
    if ("cause" in found) {
      this.whyNoAdapter = found;
    } else {
      this.adapter = found;
      this.adapterInfo = machine.describeAdapter(found);
    }
  }

  // The engine awaits a promise by calling these three in turn. It is suspended during the second.
  expect(promise: Promise<unknown>): void {
    this.expected = promise;
  }
  async settle(): Promise<void> {
    [this.settled] = await Promise.allSettled([this.expected]);
  }
  takeSettled(): PromiseSettledResult<unknown> | undefined {
    return this.settled;
  }

  post(json: string): void {
    report(JSON.parse(json) as Report);
  }

  /** Lets the messages that are waiting be handled. A timer would take 4 ms. */
  receiveCommands(): Promise<unknown> {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(null);
    return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
  }

  takeCommands(): string {
    return JSON.stringify(this.commands.splice(0));
  }

  useDevice(device: GPUDevice): void {
    this.device = device;
    if (this.canvases) this.gpuCanvas = new GpuCanvas(device, this.canvases.gpu);
    if (this.gpuCanvas && !this.adapterInfo?.software) precompilePoints(this.gpuCanvas);
    device.onuncapturederror = ({ error }) => {
      this.gpuError ??= error instanceof GPUOutOfMemoryError ? `out of memory: ${error.message}` : error.message;
    };
    void device.lost.then(({ message }) => {
      this.whyGpuLost = message || "the browser gave no reason";
      this.onDeviceLost();
    });
  }

  takeGpuError(): string | null {
    const error = this.gpuError;
    this.gpuError = null;
    return error;
  }

  /**
   * Chrome looks for finished work every few milliseconds, which is longer than most steps, and whenever it gets a
   * command. So this sends it empty ones until the work is done, or has taken long enough for that not to matter.
   */
  promptly<Result>(work: Promise<Result>): Promise<Result> {
    const { device } = this;
    let untilMs = this.adapterInfo?.software ? 0 : performance.now() + maxPollingMs;
    const poll = (): void => {
      if (!device || performance.now() >= untilMs) return;
      device.pushErrorScope("validation");
      device.popErrorScope().then(poll, () => {});
    };
    poll();
    return work.finally(() => (untilMs = 0));
  }

  awaitLoss(): Promise<unknown> {
    return Promise.race([this.device?.lost, new Promise((resolve) => setTimeout(resolve, 500))]);
  }

  makeRenderer(): Renderer {
    return new Renderer(() => this.gpuCanvas);
  }

  beginDrawing(onGpu: boolean, width: number, height: number): void {
    if (!this.canvases) return;
    const canvas = onGpu ? this.canvases.gpu : this.canvases.cpu;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (onGpu !== this.onGpu) report({ type: "canvas", onGpu });
    this.onGpu = onGpu;
  }

  /** The rows run from the bottom up. */
  showPixels(pixels: Uint8Array, rowLength: number, x: number, y: number, width: number, height: number): void {
    const image = new ImageData(width, height);
    for (let row = 0; row < height; row++) {
      image.data.set(
        pixels.subarray(4 * row * rowLength, 4 * (row * rowLength + width)),
        4 * (height - 1 - row) * width,
      );
    }
    this.cpuContext ??= this.canvases?.cpu.getContext("2d", { alpha: false }); // Firefox refuses a second call
    this.cpuContext?.putImageData(image, x, y);
  }

  endDrawing(downloads: boolean): void {
    const submittedMs = performance.now();
    const elapsed = (): number => performance.now() - submittedMs;
    if (this.onGpu && this.device)
      this.drawingMs = this.promptly(this.device.queue.onSubmittedWorkDone()).then(elapsed, elapsed);
    if (!downloads) return;
    const canvas = this.onGpu ? this.canvases?.gpu : this.canvases?.cpu;
    void canvas?.convertToBlob().then((blob) => report({ type: "download", name: "motes.png", blob }));
  }

  /** The engine reads them in place, as it needs them. */
  mountFiles(): void {
    if (!this.engine) return;
    const { FS, WORKERFS } = this.engine;
    if (this.mounted) FS.unmount("/dropped");
    FS.mkdirTree("/dropped");
    FS.mount(WORKERFS, { files: this.files }, "/dropped");
    this.mounted = true;
  }

  download(path: string): void {
    if (!this.engine) return;
    const blob = new Blob([this.engine.FS.readFile(path)]);
    this.engine.FS.unlink(path);
    report({ type: "download", name: path.slice(path.lastIndexOf("/") + 1), blob });
  }

  /** A fresh worker stands in for a fresh process. It gives what the lesson prints. */
  async runLessonChild(lesson: string): Promise<string> {
    const child = new Worker(import.meta.url, { type: "module" });
    child.postMessage({ type: "startLessonChild", lesson } satisfies ToWorker);
    try {
      return await new Promise((resolve, reject) => {
        child.onerror = ({ message }) => reject(new Error(message));
        child.onmessage = ({ data }: MessageEvent<Report>) => {
          if (data.type === "printed") resolve(data.text);
          if (data.type === "failure") reject(new Error(data.text));
        };
      });
    } finally {
      child.terminate();
    }
  }
}
