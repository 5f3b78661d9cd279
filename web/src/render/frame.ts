// One picture, as web/engine/picture.cpp describes it. Its uniforms are set beforehand, by name.

interface CommonFrame {
  /** x, y, width and height in the canvas. */
  area: [number, number, number, number];
  /** The buffers that the steppers write. All but the last are full. */
  vertices: [GPUBuffer, ...GPUBuffer[]];
  count: number;
}

export interface PointFrame extends CommonFrame {
  kind: "points";
  highlights: Float32Array;
  /** How many of the first vertices to copy back, for the next frame. */
  readFirst: number;
  /** It has dust or globes. */
  composited: boolean;
  trails: boolean;
  streaks: boolean;
  /** The uniforms of sim/webgpu/splat.wgsl. Without them, the particles are sprites. */
  splat?: Uint8Array;
  highContention?: boolean;
}

/** The first vertex of part of the scenery, and the number of them. */
export type Range = [number, number];

export interface SceneryFrame extends CommonFrame {
  scenery: Float32Array;
  floor: Range;
  solids: Range;
  shapes: Range;
  glass: Range;
  /** The identity, and then a matrix for each of `forms`. */
  placements: Float32Array;
  /** For each copy of a shape, the number of its solid. */
  forms: number[];
}

export interface SphereFrame extends SceneryFrame {
  kind: "spheres";
}

export interface WaterFrame extends SceneryFrame {
  kind: "water";
  shapeRecords: Float32Array;
  voxels: [number, number, number];
  floorAspect: number;
}

export type Frame = PointFrame | SphereFrame | WaterFrame;

export const vertexBytes = 16;

/** The part of each buffer that holds vertices, with the number of its first one and their count. */
export function vertexChunks(frame: Frame): { binding: GPUBufferBinding; first: number; count: number }[] {
  const perBuffer = frame.vertices[0].size / vertexBytes;
  return frame.vertices
    .map((buffer, index) => {
      const count = Math.min(frame.count - index * perBuffer, perBuffer);
      return { binding: { buffer, size: count * vertexBytes }, first: index * perBuffer, count };
    })
    .filter(({ count }) => count > 0);
}
