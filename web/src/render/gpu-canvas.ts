import prelude from "../../../sim/device/webgpu/prelude.wgsl";
import splat from "../../../sim/webgpu/splat.wgsl";
import { beginDrawing, Shader, type Drawing } from "./shader";
import common from "./shaders/common.wgsl";
import container from "./shaders/container.wgsl";
import pointEffects from "./shaders/point_effects.wgsl";
import points from "./shaders/points.wgsl";
import present from "./shaders/present.wgsl";
import spheres from "./shaders/spheres.wgsl";
import tank from "./shaders/tank.wgsl";
import tankShading from "./shaders/tank_shading.wgsl";
import water from "./shaders/water.wgsl";
import waterVolume from "./shaders/water_volume.wgsl";

// As in sim/webgpu/splatter.cpp.
export const splatGroupSize = 256;
export const verticesPerThread = (highContention: boolean): number => (highContention ? 64 : 2);

function splatSources(highContention: boolean): string[] {
  const constants = `const group_size = ${splatGroupSize}u;
const high_contention = ${highContention};
const slots = ${highContention ? 2048 : 1}u;
const vertices_per_thread = ${verticesPerThread(highContention)}u;
const dust_channel = 4u;
const max_depth_gain = 4.0;`;
  return [constants, prelude, splat];
}

const sources = {
  present: [common, present],
  points: [common, points, pointEffects],
  splat: splatSources(false),
  contendedSplat: splatSources(true),
  spheres: [common, container, spheres],
  water: [common, container, tank, waterVolume, tankShading, water],
};

/** The canvas, and the shaders that all its pictures share. */
export class GpuCanvas {
  private readonly context: GPUCanvasContext;
  private readonly shaders: Partial<Record<keyof typeof sources, Shader>> = {};
  private readonly presenting: Drawing;

  constructor(
    readonly device: GPUDevice,
    canvas: OffscreenCanvas,
  ) {
    const context = canvas.getContext("webgpu");
    if (!context) throw new Error("the canvas cannot be drawn on with WebGPU");
    const format = navigator.gpu.getPreferredCanvasFormat();
    context.configure({ device, format });
    this.context = context;
    this.presenting = { vertex: "present_vertex", fragment: "present_fragment", topology: "triangle-strip", format };
    void this.shader("present").precompile([this.presenting]);
  }

  shader(name: keyof typeof sources): Shader {
    return (this.shaders[name] ??= new Shader(this.device, sources[name]));
  }

  present(encoder: GPUCommandEncoder, image: GPUTexture, area: [number, number, number, number]): void {
    const pass = beginDrawing(encoder, { colour: this.context.getCurrentTexture() });
    pass.setViewport(...area, 0, 1);
    this.shader("present").use(pass, this.presenting, { image });
    pass.draw(4);
    pass.end();
  }
}
