import type { Range, SceneryFrame } from "./frame";
import type { Drawing } from "./shader";
import type { Target } from "./target";

/** What is uploaded only when a scene's solids change. */
export interface Meshes {
  forms: Map<number, { buffer: GPUBuffer; count: number }>;
  distanceFields?: GPUBuffer;
}

export const over: GPUBlendState = {
  color: { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" },
  alpha: { srcFactor: "zero", dstFactor: "one-minus-src-alpha" },
};

export const solidShadows: Drawing = { vertex: "scenery_shadow_vertex", topology: "triangle-list", depth: "write" };

/** The floor, the container and its solids, for one frame. */
export class Scenery {
  private readonly resources: { view: GPUBuffer; scenery: GPUBuffer; placements: GPUBuffer };

  constructor(
    private readonly target: Target,
    private readonly frame: SceneryFrame,
    private readonly meshes: Meshes,
  ) {
    const { storage, view } = target;
    this.resources = {
      view,
      scenery: storage.upload("scenery", frame.scenery),
      placements: storage.upload("placements", frame.placements),
    };
  }

  draw(pass: GPURenderPassEncoder, drawing: Drawing, [first, count]: Range): void {
    if (count === 0) return;
    this.target.shader.use(pass, drawing, this.resources);
    pass.draw(count, 1, first);
  }

  /** Also draws every copy of the solids that have a shape. */
  drawWithShapes(pass: GPURenderPassEncoder, drawing: Drawing, range: Range): void {
    this.draw(pass, drawing, range);
    const { forms } = this.frame;
    for (const [solid, { buffer, count }] of this.meshes.forms) {
      const first = forms.indexOf(solid);
      if (first < 0) continue;
      this.target.shader.use(pass, drawing, { ...this.resources, scenery: buffer });
      pass.draw(count, forms.lastIndexOf(solid) - first + 1, 0, first + 1);
    }
  }
}
