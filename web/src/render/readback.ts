import type { Target } from "./target";

/** Copies floats from the GPU without waiting, for use in a later frame. One copy is under way at a time. */
export class Readback {
  private pending?: { buffer: GPUBuffer; floats: number; started: boolean; stale: boolean };
  private result: Float32Array | null = null;

  constructor(private readonly name: string) {}

  get busy(): boolean {
    return this.pending !== undefined;
  }

  record({ storage, encoder }: Target, source: GPUBuffer, floats: number): void {
    if (this.busy || floats === 0) return;
    const buffer = storage.buffer(this.name, 4 * floats, GPUBufferUsage.MAP_READ);
    encoder.copyBufferToBuffer(source, 0, buffer, 0, 4 * floats);
    this.pending = { buffer, floats, started: false, stale: false };
  }

  /** Call it once the frame has been submitted. */
  start(): void {
    const { pending } = this;
    if (!pending || pending.started) return;
    pending.started = true;
    const read = (): void => {
      if (!pending.stale) this.result = new Float32Array(pending.buffer.getMappedRange()).slice(0, pending.floats);
      pending.buffer.unmap();
    };
    // It fails if the buffer is destroyed, when the kind of scene changes.
    void Promise.allSettled([pending.buffer.mapAsync(GPUMapMode.READ).then(read)]).then(
      () => (this.pending = undefined),
    );
  }

  discard(): void {
    this.result = null;
    if (this.pending) this.pending.stale = true;
  }

  take(): Float32Array | null {
    const { result } = this;
    this.result = null;
    return result;
  }
}
