import { vertexBytes, vertexChunks, type PointFrame } from "./frame";
import { splatGroupSize, verticesPerThread, type GpuCanvas } from "./gpu-canvas";
import { Readback } from "./readback";
import { beginDrawing, transparent, type Drawing } from "./shader";
import type { Target } from "./target";

const format = "rgba16float";
const sum: GPUBlendComponent = { srcFactor: "one", dstFactor: "one" };
const largest: GPUBlendComponent = { ...sum, operation: "max" };
const sprites: Drawing = {
  vertex: "particle_vertex",
  fragment: "sprite_fragment",
  topology: "triangle-strip",
  format,
  blend: { color: sum, alpha: sum },
};
const highlights: Drawing = { ...sprites, vertex: "highlight_vertex" };
const streaks: Drawing = {
  vertex: "streak_vertex",
  fragment: "streak_fragment",
  topology: "line-list",
  format,
  blend: { color: largest, alpha: largest },
};

/** The page opens on a point cloud, and would otherwise compile these one by one for its first frame. */
export function precompilePoints(canvas: GpuCanvas): void {
  void canvas.shader("points").precompile([sprites, highlights]);
  void canvas.shader("splat").precompile();
}

/** As Exposure::metering_height. */
const meteringHeight = 48;

function splat(
  { canvas, shader, storage, encoder, view }: Target,
  frame: PointFrame,
  uniforms: Uint8Array,
  hdr: GPUTexture,
): void {
  const highContention = frame.highContention ?? false;
  const each = verticesPerThread(highContention);
  const resources = {
    view: storage.upload("splat view", uniforms, GPUBufferUsage.UNIFORM),
    sums: storage.buffer("sums", 20 * hdr.width * hdr.height),
  };
  const pass = encoder.beginComputePass();
  for (const { binding, first, count } of vertexChunks(frame)) {
    const groups = Math.ceil(count / each / splatGroupSize);
    const rows = Math.ceil(groups / 65535);
    const perRow = Math.ceil(groups / rows);
    const launch = storage.upload(
      `launch ${first}`,
      Uint32Array.of(first / each, Math.ceil(count / each), perRow),
      GPUBufferUsage.UNIFORM,
    );
    canvas
      .shader(highContention ? "contendedSplat" : "splat")
      .dispatch(pass, "splat", { ...resources, launch, vertices: binding }, [perRow, rows]);
  }
  pass.end();
  shader.fill(encoder, "resolve", { view, sums: resources.sums, result: hdr }, hdr);
}

/** Downsamples through a pyramid, and then upsamples, mixing in each level. */
function drawBloom({ shader, storage, encoder }: Target, hdr: GPUTexture): { bloom: GPUTexture; levels: GPUTexture[] } {
  const levels: GPUTexture[] = [];
  let source = hdr;
  while (levels.length < 2 || source.height >= 16) {
    const result = storage.texture(`level ${levels.length}`, [source.width / 2, source.height / 2]);
    shader.fill(encoder, "downsample", { source, result }, result);
    levels.push((source = result));
  }
  for (const other of levels.slice(0, -1).reverse()) {
    const result = storage.texture(`bloom of ${other.label}`, [other.width, other.height]);
    shader.fill(encoder, "upsample", { source, other, result }, result);
    source = result;
  }
  return { bloom: source, levels };
}

/** A point cloud: sprites or splats, then dust, globes, highlights, trails, bloom and tone mapping. */
export class PointRenderer {
  private frames = 0;
  private streakCount = 0;
  /** A small copy of the HDR image, for the automatic exposure. */
  readonly metering = new Readback("metering");
  /** The vertices of the particles that are drawn individually. */
  readonly firstVertices = new Readback("first vertices");

  draw(target: Target, frame: PointFrame): void {
    const { shader, storage, encoder, view, size, image } = target;
    let hdr = storage.texture("particles", size);
    if (frame.splat) {
      splat(target, frame, frame.splat, hdr);
    } else {
      const pass = beginDrawing(encoder, { colour: hdr, clear: transparent });
      shader.use(pass, sprites, { view, vertices: frame.vertices[0] });
      pass.draw(4, frame.count);
      pass.end();
    }
    if (frame.composited) {
      const result = storage.texture("composited", size);
      shader.fill(encoder, "composite", { view, source: hdr, result }, result);
      hdr = result;
    }
    if (frame.highlights.length > 0) {
      const pass = beginDrawing(encoder, { colour: hdr });
      shader.use(pass, highlights, { view, highlights: storage.upload("highlights", frame.highlights) });
      pass.draw(4, frame.highlights.length / 6);
      pass.end();
    }
    if (frame.trails) hdr = this.drawTrails(target, frame, hdr);
    const { bloom, levels } = drawBloom(target, hdr);
    shader.fill(encoder, "tone_map", { view, source: hdr, other: bloom, image }, image);
    const metered = levels.find(({ height }) => height <= meteringHeight);
    if (metered && !this.metering.busy) {
      const floats = 3 * metered.width * metered.height;
      const buffer = storage.buffer("metered", 4 * floats);
      shader.fill(encoder, "meter", { source: metered, metered: buffer }, metered);
      this.metering.record(target, buffer, floats);
    }
    this.firstVertices.record(target, frame.vertices[0], 4 * frame.readFirst);
  }

  private drawTrails(
    { shader, storage, encoder, view, size }: Target,
    frame: PointFrame,
    source: GPUTexture,
  ): GPUTexture {
    const other = storage.texture(`trails ${this.frames % 2}`, size);
    const result = storage.texture(`trails ${++this.frames % 2}`, size);
    shader.fill(encoder, "trails", { view, source, other, result }, result);
    if (frame.streaks && !frame.splat) {
      const [vertices] = frame.vertices;
      const earlier = storage.buffer("earlier vertices", frame.count * vertexBytes);
      if (this.streakCount === frame.count) {
        const pass = beginDrawing(encoder, { colour: result });
        shader.use(pass, streaks, { view, vertices, earlier_vertices: earlier });
        pass.draw(2, frame.count);
        pass.end();
      }
      encoder.copyBufferToBuffer(vertices, 0, earlier, 0, frame.count * vertexBytes);
    }
    this.streakCount = frame.count;
    return result;
  }
}
