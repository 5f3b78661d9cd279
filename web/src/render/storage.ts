import { depthFormat } from "./shader";

/** Named textures and buffers that last from frame to frame, and are reallocated when their size changes. */
export class Storage {
  private readonly textures = new Map<string, GPUTexture>();
  private readonly buffers = new Map<string, GPUBuffer>();

  constructor(private readonly device: GPUDevice) {}

  texture(name: string, size: number[], format: GPUTextureFormat = "rgba16float"): GPUTexture {
    const [width = 1, height = 1, depth] = size.map((side) => Math.max(Math.floor(side), 1));
    const old = this.textures.get(name);
    if (old?.width === width && old.height === height && old.depthOrArrayLayers === (depth ?? 1)) return old;
    old?.destroy();
    const usage =
      GPUTextureUsage.TEXTURE_BINDING |
      (depth ? 0 : GPUTextureUsage.RENDER_ATTACHMENT) |
      (format === depthFormat ? 0 : GPUTextureUsage.STORAGE_BINDING);
    const texture = this.device.createTexture({
      label: name,
      size: [width, height, depth ?? 1],
      dimension: depth ? "3d" : "2d",
      format,
      usage,
    });
    this.textures.set(name, texture);
    return texture;
  }

  /** It has at least this size, and is zeroed when it is new. */
  buffer(name: string, bytes: number, usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC): GPUBuffer {
    const size = Math.ceil(Math.max(bytes, 1) / 256) * 256;
    const old = this.buffers.get(name);
    if (old && old.size >= size && old.size <= 4 * size) return old;
    old?.destroy();
    const buffer = this.device.createBuffer({ label: name, size, usage: usage | GPUBufferUsage.COPY_DST });
    this.buffers.set(name, buffer);
    return buffer;
  }

  upload(name: string, data: Float32Array | Uint32Array | Uint8Array, usage?: number): GPUBuffer {
    const buffer = this.buffer(name, data.byteLength, usage);
    this.device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
    return buffer;
  }

  clear(): void {
    for (const resources of [this.textures, this.buffers]) {
      resources.forEach((resource) => resource.destroy());
      resources.clear();
    }
  }
}
