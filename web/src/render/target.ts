import type { GpuCanvas } from "./gpu-canvas";
import type { Shader } from "./shader";
import type { Storage } from "./storage";

/** What one picture is drawn with, and into. */
export interface Target {
  canvas: GpuCanvas;
  shader: Shader;
  storage: Storage;
  encoder: GPUCommandEncoder;
  /** The shader's uniforms. */
  view: GPUBuffer;
  size: number[];
  image: GPUTexture;
}
