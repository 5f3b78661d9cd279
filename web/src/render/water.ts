import { vertexChunks, type WaterFrame } from "./frame";
import { over, Scenery, solidShadows, type Meshes } from "./scenery";
import { beginDrawing, depthFormat, transparent, type Drawing, type Resources } from "./shader";
import type { Target } from "./target";

const gBuffer: Drawing = {
  vertex: "scenery_vertex",
  fragment: "g_buffer_fragment",
  topology: "triangle-list",
  format: "rgba16float",
  depth: "write",
};
const spray: Drawing = {
  vertex: "spray_vertex",
  fragment: "spray_fragment",
  topology: "triangle-strip",
  format: "rgba8unorm",
  blend: over,
};
const glass: Drawing = { ...spray, vertex: "scenery_vertex", fragment: "glass_fragment", topology: "triangle-list" };

/** Three levels, each with half as many voxels per side as the one before. */
function fillVolumes(
  { shader, storage, encoder }: Target,
  frame: WaterFrame,
  common: Resources,
): [GPUTexture, GPUTexture, GPUTexture] {
  const level = (divisor: number): GPUTexture =>
    storage.texture(
      `volume / ${divisor}`,
      frame.voxels.map((side) => Math.ceil(side / divisor)),
    );
  const [fine, smooth, coarse] = [level(1), level(2), level(4)];
  const deposits = storage.buffer(
    "deposits",
    frame.voxels.reduce((bytes, side) => bytes * side, 4),
  );
  encoder.clearBuffer(deposits);
  const pass = encoder.beginComputePass();
  for (const { binding, count } of vertexChunks(frame)) {
    shader.dispatch(pass, "deposit", { ...common, vertices: binding, deposits }, [Math.min(count / 256, 32768)]);
  }
  pass.end();
  shader.fill(encoder, "blur_volume", { ...common, deposited: deposits, volume: fine }, fine);
  shader.fill(encoder, "downsample_volume", { finer_volume: fine, volume: smooth }, smooth);
  shader.fill(encoder, "downsample_volume", { finer_volume: smooth, volume: coarse }, coarse);
  return [fine, smooth, coarse];
}

export function drawWater(target: Target, frame: WaterFrame, meshes: Meshes): void {
  const { shader, storage, encoder, view, size, image } = target;
  const scenery = new Scenery(target, frame, meshes);
  const solids = storage.texture("solids", size);
  const depth = storage.texture("depth", size, depthFormat);
  const solidPass = beginDrawing(encoder, { colour: solids, depth, clear: transparent });
  scenery.drawWithShapes(solidPass, gBuffer, frame.solids);
  solidPass.end();

  const shadowTexels = frame.shapeRecords.length > 0 ? 2048 : 2;
  const shadowMap = storage.texture("shadow map", [shadowTexels, shadowTexels], depthFormat);
  const shadows = beginDrawing(encoder, { depth: shadowMap, clear: transparent });
  scenery.drawWithShapes(shadows, solidShadows, frame.shapes);
  shadows.end();

  const common = {
    view,
    shadow_map: shadowMap,
    shapes: storage.upload("shapes", frame.shapeRecords),
    distance_fields: meshes.distanceFields,
  };
  const [fine, smooth, coarse] = fillVolumes(target, frame, common);
  const depths = storage.texture("depths", [smooth.width, smooth.height]);
  shader.fill(encoder, "measure_depths", { view, smooth_volume: smooth, result: depths }, depths);
  const side = (aspect: number): number => Math.min(Math.sqrt(0.2 * image.width * image.height * aspect), 4096);
  const light = storage.texture("light", [side(frame.floorAspect), side(1 / frame.floorAspect)]);
  shader.fill(encoder, "light_bottom", { ...common, source: depths, result: light }, light);

  const traced = storage.texture("traced", size);
  const volumes = { fine_volume: fine, smooth_volume: smooth, coarse_volume: coarse };
  shader.fill(
    encoder,
    "trace",
    { ...common, ...volumes, source: solids, scene_depth: depth, light_map: light, result: traced },
    traced,
  );
  shader.fill(encoder, "anti_alias", { view, source: traced, image }, image);

  const last = beginDrawing(encoder, { colour: image });
  for (const { binding, count } of vertexChunks(frame)) {
    shader.use(last, spray, { view, vertices: binding, source: traced });
    last.draw(4, count);
  }
  scenery.draw(last, glass, frame.glass);
  last.end();
}
