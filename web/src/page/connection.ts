import type { Report, Reports, ToWorker } from "../messages";
import { byId, element } from "./dom";

/** Without JSPI a long step cannot be interrupted. After this long, a new worker takes over. */
const maxUnansweredMs = 2500;

/** The page's end of the engine's worker. */
export class Connection {
  private worker?: Worker;
  private readonly listeners = new EventTarget();
  private unanswered: ToWorker[] = [];
  private canSuspend = true;
  private watchdog?: number;

  /** `greeting` gives what a new worker must be told. */
  constructor(private readonly greeting: () => ToWorker[]) {}

  on<Type extends keyof Reports>(type: Type, listener: (report: Reports[Type]) => void): void {
    this.listeners.addEventListener(type, (event) => listener((event as CustomEvent<Reports[Type]>).detail));
  }

  send(message: ToWorker, transfer: Transferable[] = []): void {
    this.worker?.postMessage(message, transfer);
    this.unanswered.push(message);
    if (!this.canSuspend && ["set", "scene", "address", "reset", "stop"].includes(message.type)) {
      this.watchdog ??= setTimeout(() => this.start(this.unanswered), maxUnansweredMs);
    }
  }

  start(pending: ToWorker[] = []): void {
    this.worker?.terminate();
    this.unanswered = [];
    this.watchdog = undefined;
    this.canSuspend = true;
    const worker = (this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    worker.onmessage = ({ data }: MessageEvent<Report>) => this.receive(data);
    worker.onerror = ({ message }) =>
      this.receive({ type: "failure", text: message ?? "its worker could not be loaded" });

    // A canvas keeps its first kind of context, so the GPU and the CPU have one each.
    const [gpu, cpu] = [element("canvas", { id: "gpu-canvas" }), element("canvas", { id: "cpu-canvas" })];
    byId("canvases").replaceChildren(gpu, cpu);
    const canvases = { gpu: gpu.transferControlToOffscreen(), cpu: cpu.transferControlToOffscreen() };
    // The desktop's variables for testing, such as MOTES_WEBGPU_LIMITS, can be given after a question mark.
    const environment = Object.fromEntries(new URLSearchParams(location.search));
    this.send({ type: "start", canvases, environment }, [canvases.gpu, canvases.cpu]);
    for (const message of [...this.greeting(), ...pending]) this.send(message);
  }

  private receive(report: Report): void {
    if (report.type === "received") {
      this.unanswered.shift();
      clearTimeout(this.watchdog);
      this.watchdog = undefined;
      this.canSuspend = report.canSuspend;
    }
    this.listeners.dispatchEvent(new CustomEvent(report.type, { detail: report }));
  }
}
