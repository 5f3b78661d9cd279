#include "sim/device/webgpu/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/device/webgpu/context.hpp"
#include "sim/device/webgpu/native.hpp"
#include "sim/device/webgpu/queue.hpp"

namespace motes::webgpu {
namespace {

// What one of an H100's multiprocessors reaches in probe.wgsl, roughly.
constexpr double flops_per_multiprocessor_ms = 4.5e8;

enum class AdapterKind : std::uint8_t { discrete, integrated, other, software };

struct Adapter {
  WGPUAdapter handle;
  AdapterKind kind;
  DeviceInfo info;
  std::shared_ptr<Context> context = nullptr;
};

bool wants_guaranteed_limits() {
  return platform::environment("MOTES_WEBGPU_LIMITS") == "guaranteed";
}

std::string api_name(WGPUBackendType type) {
  if (type == WGPUBackendType_Vulkan) return "vulkan";
  if (type == WGPUBackendType_Metal) return "metal";
  return type == WGPUBackendType_D3D12 ? "d3d12" : "webgpu";
}

AdapterKind kind_of(WGPUAdapterType type) {
  if (type == WGPUAdapterType_DiscreteGPU) return AdapterKind::discrete;
  if (type == WGPUAdapterType_IntegratedGPU) return AdapterKind::integrated;
  return type == WGPUAdapterType_CPU ? AdapterKind::software : AdapterKind::other;
}

// The adapters of the process, each with at most one device.
struct Adapters {
  Adapters() {
    constexpr std::array<std::string_view, 4> kind_names{"discrete GPU", "integrated GPU", "GPU",
                                                         "software adapter"};
    for (WGPUAdapter handle : native::find_adapters()) {
      WGPUAdapterInfo about{};
      if (wgpuAdapterGetInfo(handle, &about) != WGPUStatus_Success) continue;
      const AdapterKind kind = kind_of(about.adapterType);
      DeviceInfo info{.name = text_of(about.device),
                      .multiprocessors = 1,
                      .adapter_api = api_name(about.backendType),
                      .software = kind == AdapterKind::software,
                      .has_timestamps = !wants_guaranteed_limits() &&
                                        wgpuAdapterHasFeature(handle, WGPUFeatureName_TimestampQuery) != 0};
      info.details =
          fmt::format("{}, through {}{}", kind_names.at(static_cast<std::size_t>(kind)), info.adapter_api,
                      info.has_timestamps ? "" : ", no timestamps: kernels are timed to completion");
      drivers.emplace(handle, text_of(about.description));
      wgpuAdapterInfoFreeMembers(about);
      all.push_back({handle, kind, info});
    }
    std::ranges::stable_sort(all, {}, &Adapter::kind);
    for (std::size_t k = 0; k < all.size(); ++k) all[k].info.index = static_cast<int>(k);
  }

  Adapter& at(int index) {
    if (index < 0 || index >= std::ssize(all))
      throw GpuError(fmt::format("there is no WebGPU adapter {}", index));
    return all[static_cast<std::size_t>(index)];
  }

  std::mutex mutex;
  std::vector<Adapter> all;
  std::map<WGPUAdapter, std::string> drivers;
};

// Never destroyed: at exit, the drivers may already have been unloaded.
Adapters& adapters() {
  static auto* const instance = new Adapters;  // NOLINT(cppcoreguidelines-*)
  return *instance;
}

// In flops per millisecond, from one run that would take `ms` at the rate known so far.
double time_multiply_add(Queue& queue, double ms) {
  struct Params {
    float scale;
    float offset;
    std::uint32_t rounds;
  };
  constexpr Params params{0.999F, 0.001F, 64};
  constexpr double flops_per_thread = 512.0 * params.rounds;
  const Kernel kernel({"probe.wgsl"}, "multiply_and_add", {"results"});
  const auto threads =
      static_cast<std::int64_t>(std::clamp(ms * queue.flops_per_ms() / flops_per_thread, 1024.0, 16e6));
  const Buffer results(queue.space(), static_cast<std::size_t>(threads) * sizeof(float));
  queue.dispatch(kernel, 1, params, {results});  // compiles it, and touches the memory
  queue.wait();
  const double taken = time_on(queue, [&] { queue.dispatch(kernel, threads, params, {results}); });
  return flops_per_thread * static_cast<double>(threads) /
         std::max(taken + platform::clock_resolution_ms(), 1e-3);
}

std::shared_ptr<Context> make_context(const Adapter& adapter) {
  auto context = std::make_shared<Context>(adapter.handle, adapter.info, wants_guaranteed_limits());
  if (adapter.info.software) return context;  // it is slower than any GPU, and compiles slowly too
  // A run that is too small for the GPU gives too low a rate, but still a better size for the next.
  Queue queue(*context);
  for (int run = 0; run < 4; ++run)
    context->flops_per_ms = std::max(context->flops_per_ms, time_multiply_add(queue, 1.5));
  context->warm_flops_per_ms = context->flops_per_ms;
  context->info.multiprocessors =
      static_cast<int>(std::clamp(std::round(context->flops_per_ms / flops_per_multiprocessor_ms), 1.0, 512.0));
  return context;
}

class WebgpuDevice final : public Device {
 public:
  WebgpuDevice(std::shared_ptr<Context> context, AdapterKind kind)
      : context_(std::move(context)), kind_(kind) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] MemorySpace memory() const override { return context_->memory; }

  // WebGPU does not report it. Faster cards have more, and this is below what nearly all of them have. If it is
  // too much, an allocation fails with OutOfMemory.
  [[nodiscard]] std::optional<double> free_memory() const override {
    if (kind_ != AdapterKind::discrete) return std::nullopt;
    const double budget = std::min(2e9 + 96e6 * context_->info.multiprocessors, 16e9);
    return std::max(budget - static_cast<double>(context_->allocated_bytes), 0.0);
  }

  // A limit only in WebAssembly, whose sizes have 32 bits.
  [[nodiscard]] double largest_buffer() const override { return static_cast<double>(PTRDIFF_MAX); }

  [[nodiscard]] std::unique_ptr<motes::Queue> make_queue() const override {
    return std::make_unique<Queue>(*context_);
  }

  void wait_for_all() const override {
    {
      const auto lock = context_->lock();
      context_->submit_all();
    }
    context_->wait();
  }

  [[nodiscard]] bool is_lost() const noexcept override { return context_->is_lost(); }

  [[nodiscard]] double time_arithmetic(motes::Queue& queue, bool f64) const override {
    return f64 ? 0 : 1000 * time_multiply_add(dynamic_cast<Queue&>(queue), 5);
  }

  // Keeps the GPU busy until it is about as fast as when it was opened. If that fails, it expects less next
  // time.
  void raise_clocks() const override {
    if (context_->info.software) return;
    Queue queue(*context_);
    double best = 0;
    for (const double until_ms = now_ms() + 2000; now_ms() < until_ms;) {
      best = std::max(best, time_multiply_add(queue, 1.5));
      if (best >= 0.9 * context_->warm_flops_per_ms) return;
    }
    context_->warm_flops_per_ms = best;
  }

 private:
  std::shared_ptr<Context> context_;
  AdapterKind kind_;
};

}  // namespace

DeviceList detect(std::optional<int> wanted) {
  const double begin_ms = now_ms();
  DeviceList list{.backend = Backend::webgpu};
  for (const Adapter& adapter : adapters().all) list.devices.push_back(adapter.info);
  if (list.devices.empty()) {
    list.limitation = native::why_no_adapter();
    return list;
  }
  list.choose(wanted, [&](int index) -> std::string {
    DeviceInfo& info = list.devices.at(static_cast<std::size_t>(index));
    try {
      // A software adapter is seldom used, so it is opened only then.
      if (!info.software) info = open(index)->make_queue()->info();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    list.driver = adapters().drivers.at(adapters().at(index).handle);
    return "";
  });
  if (list.devices.empty())
    list.limitation.fix = "Close other programs that use the GPU, or update its driver.";
  list.start_ms = now_ms() - begin_ms;
  return list;
}

std::shared_ptr<Device> open(int index) {
  const std::scoped_lock lock(adapters().mutex);
  Adapter& adapter = adapters().at(index);
  if (!adapter.context) adapter.context = make_context(adapter);
  return std::make_shared<WebgpuDevice>(adapter.context, adapter.kind);
}

std::shared_ptr<Device> open_separately(int index) {
  const Adapter& adapter = adapters().at(index);
  return std::make_shared<WebgpuDevice>(make_context(adapter), adapter.kind);
}

void imitate_loss(Device& device) {
  dynamic_cast<WebgpuDevice&>(device).context().lose("its loss was imitated");
}

}  // namespace motes::webgpu

constexpr motes::BackendSpec motes::webgpu_spec{.name = "webgpu",
                                                .api = webgpu_api,
                                                .is_gpu = true,
                                                .has_f64 = false,
                                                .has_pointers = false,
                                                .has_interop = webgpu::native::shares_buffers_with_renderer,
                                                .detect = webgpu::detect,
                                                .open = webgpu::open};
