import { WgslReflect } from "wgsl_reflect";

/** By the names that the shader declares. Those that an entry point does not use are ignored. */
export type Resources = Record<string, GPUBuffer | GPUBufferBinding | GPUTexture | GPUSampler | undefined>;

export interface Uniform {
  values: Float32Array;
  components: number;
}

export interface Drawing {
  vertex: string;
  fragment?: string;
  topology: GPUPrimitiveTopology;
  format?: GPUTextureFormat;
  blend?: GPUBlendState;
  depth?: "write" | "test";
}

export const depthFormat = "depth32float";

/** A shader module, whose pipelines are made at their first use. It numbers the bindings itself. */
export class Shader {
  private readonly module: GPUShaderModule;
  private readonly reflection: WgslReflect;
  private readonly computePipelines = new Map<string, GPUComputePipeline>();
  private readonly renderPipelines = new Map<Drawing, GPURenderPipeline>();
  private readonly sampler: GPUSampler;

  constructor(
    private readonly device: GPUDevice,
    sources: string[],
  ) {
    let binding = 0;
    const resource = /^(?:@group\(0\) @binding\(\d\) )?(var(?:<uniform>|<storage.*?>)? )/gm;
    const code = sources
      .join("\n")
      .replace(resource, (_, declaration) => `@group(0) @binding(${binding++}) ${declaration}`);
    this.module = device.createShaderModule({ code });
    this.reflection = new WgslReflect(code);
    this.sampler = device.createSampler({ magFilter: "linear", minFilter: "linear" });
  }

  /** Lays out the members of `var<uniform> view`, all of which are made of floats. */
  packView(uniforms: Map<string, Uniform>): Float32Array {
    const view = this.reflection.uniforms.find(({ name }) => name === "view");
    const floats = new Float32Array((view?.size ?? 0) / 4);
    for (const { name, offset } of view?.members ?? []) {
      const { values, components } = uniforms.get(name) ?? { values: [], components: 1 };
      const stride = components === 3 ? 4 : components;
      values.forEach(
        (value, k) => (floats[offset / 4 + Math.floor(k / components) * stride + (k % components)] = value),
      );
    }
    return floats;
  }

  dispatch(pass: GPUComputePassEncoder, entryPoint: string, resources: Resources, [x, y, z]: number[]): void {
    const pipeline =
      this.computePipelines.get(entryPoint) ?? this.device.createComputePipeline(this.describeCompute(entryPoint));
    this.computePipelines.set(entryPoint, pipeline);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.bind(pipeline, [entryPoint], resources));
    pass.dispatchWorkgroups(Math.ceil(x ?? 1), Math.ceil(y ?? 1), Math.ceil(z ?? 1));
  }

  /** Runs a thread for each texel of `over`, in a pass of its own. */
  fill(encoder: GPUCommandEncoder, entryPoint: string, resources: Resources, over: GPUTexture): void {
    const pass = encoder.beginComputePass();
    const { width, height, depthOrArrayLayers: depth } = over;
    this.dispatch(
      pass,
      entryPoint,
      resources,
      over.dimension === "3d" ? [width / 8, height / 4, depth / 4] : [width / 16, height / 8],
    );
    pass.end();
  }

  /** The caller then draws. */
  use(pass: GPURenderPassEncoder, drawing: Drawing, resources: Resources): void {
    const pipeline =
      this.renderPipelines.get(drawing) ?? this.device.createRenderPipeline(this.describeDrawing(drawing));
    this.renderPipelines.set(drawing, pipeline);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.bind(pipeline, [drawing.vertex, drawing.fragment], resources));
  }

  /** Compiles all the compute entry points, and these drawings, in the background. An error shows at their use. */
  precompile(drawings: Drawing[] = []): Promise<unknown> {
    const { device, computePipelines, renderPipelines } = this;
    return Promise.allSettled([
      ...this.reflection.entry.compute.map(async ({ name }) =>
        computePipelines.set(name, await device.createComputePipelineAsync(this.describeCompute(name))),
      ),
      ...drawings.map(async (drawing) =>
        renderPipelines.set(drawing, await device.createRenderPipelineAsync(this.describeDrawing(drawing))),
      ),
    ]);
  }

  private describeCompute(entryPoint: string): GPUComputePipelineDescriptor {
    return { label: entryPoint, layout: "auto", compute: { module: this.module, entryPoint } };
  }

  private describeDrawing({ vertex, fragment, topology, format, blend, depth }: Drawing): GPURenderPipelineDescriptor {
    const { module } = this;
    return {
      label: vertex,
      layout: "auto",
      vertex: { module, entryPoint: vertex },
      fragment: fragment ? { module, entryPoint: fragment, targets: format ? [{ format, blend }] : [] } : undefined,
      primitive: { topology },
      depthStencil: depth && { format: depthFormat, depthCompare: "less", depthWriteEnabled: depth === "write" },
    };
  }

  private bind(pipeline: GPUPipelineBase, entryPoints: (string | undefined)[], resources: Resources): GPUBindGroup {
    const used = entryPoints.flatMap((name) => (name && this.reflection.getFunctionInfo(name)?.resources) || []);
    const entries = [...new Set(used)].map(({ name, binding }): GPUBindGroupEntry => {
      const resource = name === "linear" ? this.sampler : resources[name];
      if (!resource) throw new Error(`${entryPoints.join(" and ")} needs ${name}`);
      if (resource instanceof GPUBuffer) return { binding, resource: { buffer: resource } };
      return { binding, resource: resource instanceof GPUTexture ? resource.createView() : resource };
    });
    return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }
}

/** Begins a pass that draws into a colour target, a depth target or both. With `clear`, it clears them. */
export function beginDrawing(
  encoder: GPUCommandEncoder,
  { colour, depth, clear }: { colour?: GPUTexture; depth?: GPUTexture; clear?: GPUColor },
): GPURenderPassEncoder {
  const loadOp = clear ? "clear" : "load";
  return encoder.beginRenderPass({
    colorAttachments: colour ? [{ view: colour.createView(), loadOp, storeOp: "store", clearValue: clear }] : [],
    depthStencilAttachment: depth && {
      view: depth.createView(),
      depthLoadOp: loadOp,
      depthStoreOp: "store",
      depthClearValue: 1,
    },
  });
}

export const transparent: GPUColor = [0, 0, 0, 0];
