// What a browser tells about the machine that it runs on.

export interface Limitation {
  cause: string;
  fix: string;
}

export const canSuspend = typeof WebAssembly.Suspending === "function";

function firstMatch(patterns: [RegExp, string][], otherwise: string): string {
  for (const [pattern, name] of patterns) {
    const match = pattern.exec(navigator.userAgent);
    if (match) return [name, ...match.slice(1)].join(" ");
  }
  return otherwise;
}

export function browserName(): string {
  // Each names those after it too.
  return firstMatch(
    [
      [/Edg\w*\/(\d+)/, "Edge"],
      [/(?:Firefox|FxiOS)\/(\d+)/, "Firefox"],
      [/(?:Chrome|CriOS)\/(\d+)/, "Chrome"],
      [/Version\/(\d+).*Safari/, "Safari"],
    ],
    "an unknown browser",
  );
}

export function systemName(): string {
  return firstMatch(
    [
      [/Android/, "Android"],
      [/iPhone|iPad/, "iOS"],
      [/CrOS/, "ChromeOS"],
      [/Windows/, "Windows"],
      [/Mac/, "macOS"],
      [/Linux/, "Linux"],
    ],
    "an unknown system",
  );
}

export function usableThreads(): number {
  const maxThreads = 16; // each is a worker, and delays the start
  // Every loop would wait for the thread that the browser's own work had displaced.
  const cores = navigator.hardwareConcurrency - (navigator.hardwareConcurrency > 4 ? 2 : 0);
  return crossOriginIsolated ? Math.min(cores, maxThreads) : 1;
}

/** Half of the machine's memory, as far as WebAssembly can address it. A phone ends a page that takes much. */
export function usableMemoryBytes(): number {
  const gigabytes = navigator.deviceMemory ?? (navigator.userAgent.includes("Mobile") ? 1.5 : 4);
  return Math.min(gigabytes / 2, 2) * 2 ** 30;
}

export function clockResolutionMs(): number {
  const timestampStepMs = 0.1; // Chrome rounds a GPU's timestamps to this
  const nextTick = (): number => {
    const before = performance.now();
    let now = before;
    while (now === before) now = performance.now();
    return now - before;
  };
  return Math.max(Math.min(nextTick(), nextTick(), nextTick()), timestampStepMs);
}

export async function findAdapter(): Promise<GPUAdapter | Limitation> {
  const newerBrowser = "A recent Chrome or Edge has it.";
  if (!isSecureContext) {
    return { cause: "this page came over plain HTTP, where browsers turn WebGPU off", fix: "Open it with https://." };
  }
  if (!("gpu" in navigator)) return { cause: "this browser has no WebGPU", fix: newerBrowser };
  if (!canSuspend) {
    return { cause: "Motes waits for the GPU through WebAssembly's JSPI, which this browser lacks", fix: newerBrowser };
  }
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  return (
    adapter ?? {
      cause: "this browser has WebGPU, but offers no adapter",
      fix: "Turn on hardware acceleration in its settings, or update the GPU's driver.",
    }
  );
}

export interface AdapterInfo {
  name: string;
  software: boolean;
  discrete: boolean;
}

/** A browser gives at most the vendor and the architecture, such as "nvidia hopper". */
export function describeAdapter({ info }: GPUAdapter): AdapterInfo {
  const name = info.description || `${info.vendor} ${info.architecture}`.trim() || "an unnamed GPU";
  const software = info.isFallbackAdapter || /swiftshader|llvmpipe|basic render|warp\b/i.test(name);
  // Other vendors' integrated and discrete GPUs have the same names, so they get the smaller memory budget.
  return { name, software, discrete: info.vendor === "nvidia" };
}
