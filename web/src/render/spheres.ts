import { vertexChunks, type SphereFrame } from "./frame";
import { over, Scenery, solidShadows, type Meshes } from "./scenery";
import { beginDrawing, depthFormat, transparent, type Drawing } from "./shader";
import type { Target } from "./target";

const format = "rgba8unorm";
const solids: Drawing = {
  vertex: "scenery_vertex",
  fragment: "solid_fragment",
  topology: "triangle-list",
  format,
  depth: "write",
};
const floor: Drawing = { ...solids, vertex: "floor_vertex", fragment: "floor_fragment" };
const glass: Drawing = { ...solids, fragment: "glass_fragment", blend: over, depth: "test" };
const spheres: Drawing = {
  ...solids,
  vertex: "sphere_vertex",
  fragment: "sphere_fragment",
  topology: "triangle-strip",
};
const sphereShadows: Drawing = {
  ...spheres,
  vertex: "sphere_shadow_vertex",
  fragment: "sphere_shadow_fragment",
  format: undefined,
};

/** One in this many spheres casts a shadow. */
export function shadowStride(count: number): number {
  return Math.max(Math.floor(count / 200_000), 1);
}

export function drawSpheres(target: Target, frame: SphereFrame, meshes: Meshes, background: Iterable<number>): void {
  const { shader, storage, encoder, view, size, image } = target;
  const scenery = new Scenery(target, frame, meshes);
  const drawParticles = (pass: GPURenderPassEncoder, drawing: Drawing, stride: number): void => {
    for (const { binding, count } of vertexChunks(frame)) {
      shader.use(pass, drawing, { view, vertices: binding });
      pass.draw(4, Math.ceil(count / stride));
    }
  };

  const colour = storage.texture("scene", size, format);
  const depth = storage.texture("depth", size, depthFormat);
  const scene = beginDrawing(encoder, { colour, depth, clear: [...background, 0] });
  scenery.drawWithShapes(scene, solids, frame.solids);
  scenery.draw(scene, floor, frame.floor);
  drawParticles(scene, spheres, 1);
  scenery.draw(scene, glass, frame.glass);
  scene.end();

  const shadowMap = storage.texture("shadow map", [1024, 1024], depthFormat);
  const shadows = beginDrawing(encoder, { depth: shadowMap, clear: transparent });
  scenery.drawWithShapes(shadows, solidShadows, frame.solids);
  drawParticles(shadows, sphereShadows, shadowStride(frame.count));
  shadows.end();

  const result = storage.texture("darkened", size);
  shader.fill(encoder, "darken", { view, source: colour, scene_depth: depth, shadow_map: shadowMap, result }, result);
  shader.fill(encoder, "anti_alias", { view, source: result, image }, image);
}
