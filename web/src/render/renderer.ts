import type { Frame } from "./frame";
import type { GpuCanvas } from "./gpu-canvas";
import { PointRenderer } from "./points";
import type { Meshes } from "./scenery";
import type { Target } from "./target";
import type { Uniform } from "./shader";
import { drawSpheres, shadowStride } from "./spheres";
import { Storage } from "./storage";
import { drawWater } from "./water";

/** Draws one simulation's picture from the buffers that its stepper writes. web/engine/picture.cpp calls it. */
export class Renderer {
  private readonly uniforms = new Map<string, Uniform>();
  readonly points = new PointRenderer();
  private storage?: Storage;
  private meshStorage?: Storage;
  private readonly meshes: Meshes = { forms: new Map() };
  private kind?: Frame["kind"];

  /** There is no canvas until the engine has opened a device. */
  constructor(private readonly canvas: () => GpuCanvas | undefined) {}

  setUniform(name: string, values: Float32Array, components: number): void {
    this.uniforms.set(name, { values: values.slice(), components });
  }

  setForm(solid: number, vertices: Float32Array): void {
    const buffer = this.uploadMesh(`form ${solid}`, vertices);
    if (buffer) this.meshes.forms.set(solid, { buffer, count: vertices.length / 7 });
  }

  setDistanceFields(distances: Float32Array): void {
    this.meshes.distanceFields = this.uploadMesh("distance fields", distances);
  }

  draw(frame: Frame): void {
    const canvas = this.canvas();
    if (!canvas) return;
    const storage = (this.storage ??= new Storage(canvas.device));
    // A small GPU cannot keep the render targets of every kind.
    if (frame.kind !== this.kind) storage.clear();
    this.kind = frame.kind;
    this.setUniform("shadow_stride", Float32Array.of(shadowStride(frame.count)), 1);

    const size = frame.area.slice(2);
    const shader = canvas.shader(frame.kind);
    const target: Target = {
      canvas,
      shader,
      storage,
      size,
      encoder: canvas.device.createCommandEncoder(),
      view: storage.upload("view", shader.packView(this.uniforms), GPUBufferUsage.UNIFORM),
      image: storage.texture("image", size, "rgba8unorm"),
    };
    if (frame.kind === "points") this.points.draw(target, frame);
    if (frame.kind === "spheres")
      drawSpheres(target, frame, this.meshes, this.uniforms.get("background")?.values ?? []);
    if (frame.kind === "water") drawWater(target, frame, this.meshes);
    canvas.present(target.encoder, target.image, frame.area);
    canvas.device.queue.submit([target.encoder.finish()]);
    this.points.metering.start();
    this.points.firstVertices.start();
  }

  destroy(): void {
    this.storage?.clear();
    this.meshStorage?.clear();
  }

  private uploadMesh(name: string, floats: Float32Array): GPUBuffer | undefined {
    const canvas = this.canvas();
    return canvas && (this.meshStorage ??= new Storage(canvas.device)).upload(name, floats);
  }
}
