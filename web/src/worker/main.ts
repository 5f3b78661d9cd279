// The worker that runs the engine, so that no step can freeze the page.
import type { ToWorker } from "../messages";
import { compileEngine, loadEngine, type Engine } from "./engine";
import { Host, report } from "./host";

/** A longer wait for a frame means that the browser is throttling the page. */
const maxFrameGapMs = 700;

class FrameLoop {
  readonly host = new Host(() => this.wake());
  private visible = true;
  /** Whether anything has happened since the frame began. */
  private woken = false;
  private resume = (): void => {};

  receive(message: ToWorker): void {
    const { host } = this;
    if (message.type === "start") {
      host.canvases = message.canvases;
      host.environment = message.environment;
      this.run().catch(fail);
    } else if (message.type === "startLessonChild") {
      Object.assign(host, { lesson: message.lesson, threads: 1 });
      this.runLessonChild().catch(fail);
    } else if (message.type === "visible") {
      if (this.visible && !message.on) host.commands.push({ type: "throttled" });
      this.visible = message.on;
    } else if (message.type === "files") {
      host.files = message.files;
    } else if (message.type === "loseDevice") {
      host.device?.destroy();
    } else {
      host.commands.push(message);
    }
    report({ type: "received", canSuspend: host.canSuspend });
    this.wake();
  }

  private async load(): Promise<Engine> {
    const [engine] = await Promise.all([loadEngine(this.host, compileEngine()), this.host.findAdapter()]);
    this.host.engine = engine;
    return engine;
  }

  private async runLessonChild(): Promise<void> {
    await (await this.load()).lessonChild();
    report({ type: "printed", text: this.host.printed });
  }

  private wake(): void {
    this.woken = true;
    this.resume();
  }

  private nextMessage(): Promise<void> {
    return new Promise((resolve) => (this.resume = resolve));
  }

  private async run(): Promise<void> {
    const engine = await this.load();
    const page = await engine.start();
    while (page !== 0) {
      // It is requested first, so that a frame that ends just after a refresh does not wait for another.
      const refresh = new Promise(requestAnimationFrame);
      this.woken = false;
      const active = await engine.frame(page);
      const endMs = performance.now();
      await refresh;
      if (!active && !this.woken) await this.nextMessage();
      const wasHidden = !this.visible;
      while (!this.visible) await this.nextMessage();
      if (wasHidden || performance.now() - endMs > maxFrameGapMs) this.host.commands.unshift({ type: "throttled" });
    }
  }
}

function fail(error: unknown): void {
  console.error(error);
  report({ type: "failure", text: error instanceof Error ? error.message : String(error) });
}

const loop = new FrameLoop();
onmessage = ({ data }: MessageEvent<ToWorker>) => loop.receive(data);
