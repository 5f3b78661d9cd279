#include "sim/device/webgpu/queue.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "sim/device/webgpu/context.hpp"
#include "sim/device/webgpu/memory.hpp"
#include "sim/device/webgpu/native.hpp"

namespace motes::webgpu {
namespace {

constexpr std::int64_t max_groups_per_dimension = 65'535;
constexpr std::uint32_t queries_per_set = 1024;

// A submission costs tens of microseconds, but the GPU is idle until the first, and a desktop cannot draw
// during one.
constexpr std::size_t commands_per_submission = 256;
constexpr double ms_per_submission = 2.5;  // at the peak rate, of which some kernels reach only a tenth

// GPUs move about one byte in the time of this many flops.
constexpr double flops_per_byte = 20;

// How much of its widest array one piece of a dispatch covers. On a slow GPU that is less than a binding holds,
// so that a kernel that reads and writes six such arrays takes about 10 ms.
std::size_t piece_bytes(const Context& context) {
  const auto in_time = static_cast<std::size_t>(10 * context.flops_per_ms / flops_per_byte / 12);
  return std::clamp(std::bit_floor(in_time), std::min(Context::guaranteed_binding_bytes, context.chunk_bytes()),
                    context.chunk_bytes());
}

// See prelude.wgsl.
struct Launch {
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t groups_per_row;
};

std::uint32_t add_uniforms(Recording& recording, std::span<const std::byte> bytes) {
  if (bytes.empty()) return 0;
  if (bytes.size() > Context::max_uniform_bytes) throw std::logic_error("a kernel's uniforms are too large");
  const std::size_t offset = recording.uniforms.size();
  recording.uniforms.resize(offset + align_up(bytes.size(), Context::offset_alignment));
  std::ranges::copy(bytes, std::span(recording.uniforms).subspan(offset).begin());
  return static_cast<std::uint32_t>(offset);
}

Context::Range range_of(const Context& context, const Binding& binding, std::size_t first_thread) {
  if (binding.handle == nullptr) return {};
  const Allocation& allocation = Allocation::of(binding.handle);
  if (binding.bytes_per_thread == 0 && allocation.chunks.size() > 1)
    throw std::logic_error("a buffer that is larger than one binding must be bound per thread");
  const std::size_t byte = first_thread * binding.bytes_per_thread;
  const std::size_t chunk = byte / context.chunk_bytes();
  const std::size_t end = std::min(allocation.bytes, (chunk + 1) * context.chunk_bytes());
  return {allocation.chunks.at(chunk).get(), byte % context.chunk_bytes(), end - byte};
}

Recording::Dispatch& record_dispatch(Context& context, Recording& recording, const Kernel& kernel,
                                     const Launch& launch, const Uniforms& uniforms,
                                     std::span<const Binding> buffers) {
  const Pipeline& pipeline = context.pipeline_for(kernel, buffers.size());
  std::vector<Context::Range> ranges;
  ranges.reserve(buffers.size());
  for (const Binding& binding : buffers) ranges.push_back(range_of(context, binding, launch.first));
  if (recording.uniforms.size() + 3 * Context::max_uniform_bytes > Context::uniform_ring_bytes)
    context.submit(recording);
  return std::get<Recording::Dispatch>(recording.commands.emplace_back(Recording::Dispatch{
      &pipeline,
      context.bind(pipeline, std::move(ranges)),
      {add_uniforms(recording, uniforms.own), add_uniforms(recording, std::as_bytes(std::span(&launch, 1))),
       add_uniforms(recording, uniforms.traced)}}));
}

}  // namespace

Queue::Queue(Context& context)
    : context_(&context),
      recording_(std::make_unique<Recording>()),
      nothing_({"probe.wgsl"}, "nothing", {}, 1),
      copy_({"copy.wgsl"}, "copy", {"original", "copied"}) {
  const auto lock = context_->lock();
  context_->add(*recording_);
}

Queue::~Queue() {
  const auto lock = context_->lock();
  context_->remove(*recording_);
  try {
    context_->submit(*recording_);  // the state may outlive its queue
  } catch (const std::exception& error) {
    context_->lose(error.what());  // so that its incomplete results are not used
  }
}

const DeviceInfo& Queue::info() const {
  return context_->info;
}

const MemorySpace& Queue::space() const {
  return context_->memory;
}

std::size_t Queue::max_binding_bytes() const {
  return context_->chunk_bytes();
}

double Queue::flops_per_ms() const {
  return context_->flops_per_ms;
}

void Queue::dispatch(const Kernel& kernel, Threads threads, const Uniforms& uniforms,
                     std::span<const Binding> buffers) const {
  std::size_t widest = 0;
  for (const Binding& binding : buffers) widest = std::max(widest, binding.bytes_per_thread);
  // The sizes are powers of two, so a piece that lies in one chunk of the widest array does so in all of them.
  const auto piece = widest > 0 ? static_cast<std::int64_t>(piece_bytes(*context_) / widest) : INT64_MAX;
  const auto lock = context_->lock();
  for (std::int64_t first = threads.first, end = first + threads.count; first < end;) {
    const std::int64_t count = std::min(end - first, piece - first % piece);
    const std::int64_t groups = (count + kernel.group_size() - 1) / kernel.group_size();
    const std::int64_t rows = (groups + max_groups_per_dimension - 1) / max_groups_per_dimension;
    const Launch launch{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count),
                        static_cast<std::uint32_t>((groups + rows - 1) / rows)};
    record_dispatch(*context_, *recording_, kernel, launch, uniforms, buffers).groups = {
        launch.groups_per_row, static_cast<std::uint32_t>(rows)};
    first += count;
    if (first < end) context_->submit(*recording_);
  }
}

void Queue::dispatch_groups(const Kernel& kernel, int x, int y, const Uniforms& uniforms,
                            std::span<const Binding> buffers) const {
  const auto lock = context_->lock();
  record_dispatch(*context_, *recording_, kernel, {}, uniforms, buffers).groups = {
      static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y)};
}

void Queue::precompile(const Kernel& kernel) const {
  const auto lock = context_->lock();
  context_->pipeline_for(kernel, kernel.buffer_count());
}

void Queue::copy(const Buffer& to, const Buffer& from, std::size_t bytes) const {
  if (to.space() != space() || from.space() != space() || bytes % 4 != 0) {
    to.copy_from(from, bytes);
    return;
  }
  constexpr std::size_t vector = 16;
  const std::size_t whole = bytes / vector * vector;
  dispatch(copy_, static_cast<std::int64_t>(whole / vector), {},
           {per_thread(from, vector), per_thread(to, vector)});
  copy(to, whole, from, whole, bytes - whole);
}

void Queue::copy(const Buffer& to, std::size_t to_offset, const Buffer& from, std::size_t from_offset,
                 std::size_t bytes) const {
  if (bytes == 0) return;
  const auto lock = context_->lock();
  record_copy(*context_, *recording_, Allocation::of(to.data()), to_offset, Allocation::of(from.data()),
              from_offset, bytes);
}

void Queue::clear(const Buffer& buffer, std::size_t offset, std::size_t bytes) const {
  if (bytes == 0) return;
  const auto lock = context_->lock();
  record_clear(*context_, *recording_, Allocation::of(buffer.data()), offset, align_up(bytes, 4));
}

void Queue::add_work(const Work& work) {
  if (timed()) spans_.back().task.work += work;
}

void Queue::add_work(const Buffer& counters, std::function<Work(const Counters&)> work) {
  if (!timed()) return;
  counters_ = &counters;
  counted_.emplace_back(spans_.size() - 1, std::move(work));
}

void Queue::submit() const {
  const auto lock = context_->lock();
  context_->submit(*recording_);
}

void Queue::wait() const {
  submit();
  context_->wait();
}

void Queue::launch_nothing() const {
  dispatch(nothing_, 1, {}, {});
}

std::size_t Queue::kernels_compiled() const {
  const auto lock = context_->lock();
  return context_->pipeline_count();
}

void Queue::record_timestamp(std::size_t index) {
  const auto lock = context_->lock();
  if (index / queries_per_set == query_sets_.size()) {
    const WGPUQuerySetDescriptor descriptor{nullptr, {}, WGPUQueryType_Timestamp, queries_per_set};
    query_sets_.push_back(own(wgpuDeviceCreateQuerySet(context_->device(), &descriptor), wgpuQuerySetRelease));
  }
  recording_->commands.emplace_back(Recording::Timestamp{query_sets_[index / queries_per_set],
                                                         static_cast<std::uint32_t>(index % queries_per_set)});
}

void Queue::begin_task() {
  if (timed() && info().has_timestamps) {
    record_timestamp(2 * spans_.size());
  } else if (timed()) {
    wait();
    begin_ms_ = now_ms();
  }
  const auto lock = context_->lock();
  recording_->in_task = std::this_thread::get_id();
}

void Queue::end_task(const Task& task) {
  if (timed() && info().has_timestamps) record_timestamp(2 * spans_.size() + 1);
  {
    const auto lock = context_->lock();
    recording_->in_task = {};
    recording_->estimated_ms += std::max(task.work.flops, flops_per_byte * task.work.bytes) / flops_per_ms();
    // A lone timestamp ends a task that has already run, and must not be left to wait.
    const std::size_t commands = recording_->commands.size();
    if ((timed() && commands == 1) || commands >= commands_per_submission ||
        recording_->estimated_ms >= ms_per_submission)
      context_->submit(*recording_);
  }
  if (!timed()) return;
  if (!info().has_timestamps) wait();
  spans_.push_back({task, Track::device, begin_ms_, now_ms()});
}

// The timestamps, and then the counters. They share one read, since a read takes as long as a small step.
std::vector<std::uint64_t> Queue::read_results(std::size_t timestamps, const Buffer* counters) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  std::vector<std::uint64_t> results(timestamps + Counters().size());
  if (results_.bytes() < results.size() * word) results_.fit(space(), std::bit_ceil(results.size() * word));
  for (std::size_t first = 0; first < timestamps; first += queries_per_set) {
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(queries_per_set, timestamps - first));
    const auto lock = context_->lock();
    recording_->commands.emplace_back(
        [=, queries = query_sets_[first / queries_per_set],
         to = Allocation::of(results_.data()).chunks[0]](WGPUCommandEncoder encoder) {
          wgpuCommandEncoderResolveQuerySet(encoder, queries.get(), 0, count, to.get(), first * word);
        });
  }
  if (counters != nullptr) copy(results_, timestamps * word, *counters, 0, sizeof(Counters));
  results_.read(results);
  return results;
}

void Queue::place_in_time(std::vector<Span>& spans, std::span<std::uint64_t> ticks) const {
  // The last task has only just ended, which aligns the GPU's clock with the host's.
  const double end_ms = now_ms();
  const double ms_per_tick = 1e-6 * native::nanoseconds_per_tick(context_->queue());
  // WebGPU allows a timestamp to be earlier than the one before it.
  for (std::size_t k = 1; k < ticks.size(); ++k) ticks[k] = std::max(ticks[k], ticks[k - 1]);
  const auto when = [&](std::size_t k) {
    return end_ms - static_cast<double>(ticks.back() - ticks[k]) * ms_per_tick;
  };
  for (std::size_t k = 0; k < spans.size(); ++k) {
    spans[k].begin_ms = when(2 * k);
    spans[k].end_ms = when(2 * k + 1);
  }
}

void Queue::finish(Timeline& timeline) {
  std::vector<Span> spans = std::exchange(spans_, {});
  const auto counted = std::exchange(counted_, {});
  const Buffer* const counters = std::exchange(counters_, nullptr);
  const std::size_t timestamps = info().has_timestamps ? 2 * spans.size() : 0;
  if (timestamps == 0 && counters == nullptr) {
    wait();
  } else {
    std::vector<std::uint64_t> results = read_results(timestamps, counters);
    if (timestamps > 0) place_in_time(spans, std::span(results).first(timestamps));
    for (const auto& [index, work] : counted)
      spans[index].task.work += work({results[timestamps], results[timestamps + 1]});
  }
  for (const Span& span : spans) timeline.add(span);
}

}  // namespace motes::webgpu
