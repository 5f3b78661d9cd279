declare module "*.wgsl" {
  const source: string;
  export default source;
}

// JavaScript promise integration (JSPI), which not every browser has.
declare namespace WebAssembly {
  const Suspending: (new (call: () => Promise<void>) => ImportValue) | undefined;
  const promising: (<Call>(call: Call) => Call) | undefined;
}

interface WorkerNavigator {
  /** In gigabytes, in Chromium only. */
  readonly deviceMemory?: number;
}
