// Loads the C++ engine. web/engine/main.cpp has its entry points.
import type { Host } from "./host";

export interface FileSystem {
  mkdirTree(path: string): void;
  mount(type: unknown, options: { files: File[] }, path: string): void;
  unmount(path: string): void;
  readFile(path: string): Uint8Array<ArrayBuffer>;
  unlink(path: string): void;
}

export interface Engine {
  FS: FileSystem;
  WORKERFS: unknown;
  start(): Promise<number> | number;
  frame(page: number): Promise<number> | number;
  lessonChild(): Promise<number> | number;
}

type Factory = (options: object) => Promise<Pick<Engine, "FS" | "WORKERFS">>;

/** Shared memory reserves its maximum at once, which a phone may refuse. */
function makeMemory(host: Host): WebAssembly.Memory {
  const pageBytes = 2 ** 16;
  for (; ; host.memoryBytes /= 2) {
    try {
      return new WebAssembly.Memory({ initial: 512, maximum: Math.floor(host.memoryBytes / pageBytes), shared: true });
    } catch (error) {
      if (host.memoryBytes <= 2 ** 28) throw error;
    }
  }
}

export async function compileEngine(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("engine.wasm", import.meta.url));
  if (!response.ok) throw new Error(`engine.wasm could not be loaded: ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export async function loadEngine(host: Host, compiled: Promise<WebAssembly.Module>): Promise<Engine> {
  const factory = import(new URL("engine.js", import.meta.url).href) as Promise<{ default: Factory }>;
  const [module, { default: create }] = await Promise.all([compiled, factory]);
  const { Suspending, promising = <Call>(call: Call): Call => call } = WebAssembly;
  let exports: WebAssembly.Exports = {};
  const { FS, WORKERFS } = await new Promise<Awaited<ReturnType<Factory>>>((resolve, reject) => {
    const instantiateWasm = (
      imports: { env: WebAssembly.ModuleImports },
      receive: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
    ): void => {
      if (Suspending) imports.env.motes_suspend = new Suspending(() => host.settle());
      WebAssembly.instantiate(module, imports).then((instance) => {
        exports = instance.exports;
        receive(instance, module);
      }, reject);
    };
    const print = (line: string): void => {
      host.printed += `${line}\n`;
    };
    create({ host, wasmMemory: makeMemory(host), instantiateWasm, print }).then(resolve, reject);
  });
  return {
    FS,
    WORKERFS,
    start: promising(exports.motes_start as Engine["start"]),
    frame: promising(exports.motes_frame as Engine["frame"]),
    lessonChild: promising(exports.motes_lesson_child as Engine["lessonChild"]),
  };
}
