#include "sim/device/webgpu/memory.hpp"

#include <algorithm>
#include <bit>

#include "sim/base/error.hpp"
#include "sim/device/webgpu/native.hpp"

namespace motes::webgpu {
namespace {

// Transfers pass through staging memory, this much at a time.
constexpr std::size_t staging_bytes = 32 << 20;

// Where a byte of an allocation is.
struct Place {
  Place(const Context& context, const Allocation& allocation, std::size_t byte)
      : buffer(allocation.chunks.at(byte / context.chunk_bytes())),
        offset(byte % context.chunk_bytes()),
        room(context.chunk_bytes() - offset) {}

  Handle<WGPUBuffer> buffer;
  std::size_t offset;
  std::size_t room;  // up to the next chunk
};

class WebgpuMemory final : public Memory {
 public:
  explicit WebgpuMemory(Context& context) : context_(&context) {}

  [[nodiscard]] bool on_host() const override { return false; }

  [[nodiscard]] void* allocate(std::size_t bytes) const override {
    // Memory that has been released is freed only once the work that used it has been waited for.
    if (bytes > staging_bytes) finish_all();
    constexpr WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                      WGPUBufferUsage_CopyDst | WGPUBufferUsage_QueryResolve;
    auto allocation = std::make_unique<Allocation>(Allocation{{}, align_up(bytes, 16)});
    const auto lock = context_->lock();
    for (std::size_t done = 0; done < allocation->bytes; done += context_->chunk_bytes()) {
      const std::size_t size = std::min(allocation->bytes - done, context_->chunk_bytes());
      if (!allocation->chunks.emplace_back(context_->make_buffer(size, usage))) return nullptr;
    }
    context_->allocated_bytes += static_cast<std::int64_t>(allocation->bytes);
    return allocation.release();
  }

  void release(void* handle) const noexcept override {
    const auto lock = context_->lock();
    const std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(handle));
    context_->allocated_bytes -= static_cast<std::int64_t>(allocation->bytes);
    context_->forget_bindings();
  }

  void read(const void* handle, std::size_t offset, std::span<std::byte> to) const override {
    while (!to.empty()) {
      const std::size_t skip = offset % 4;
      const Place place(*context_, Allocation::of(handle), offset - skip);
      const std::size_t size = std::min(to.size(), std::min(place.room, staging_bytes) - skip);
      read_piece(place, skip, to.first(size));
      to = to.subspan(size);
      offset += size;
    }
  }

  // Their offsets and sizes must be multiples of 4.
  void read_all(std::span<const Read> reads) const override {
    std::size_t bytes = 0;
    for (const Read& one : reads) bytes += one.to.size();
    const Allocation readback{{take_readback(bytes)}, bytes};
    Recording recording;
    for (std::size_t done = 0; const Read& one : reads) {
      record_copy(*context_, recording, readback, done, Allocation::of(one.handle), one.offset, one.to.size());
      done += one.to.size();
    }
    std::vector<std::byte> all(bytes);
    fetch(std::move(recording), readback.chunks.front(), 0, all);
    for (auto next = all.begin(); const Read& one : reads)
      next = std::ranges::copy_n(next, std::ssize(one.to), one.to.begin()).in;
  }

  void write(void* handle, std::size_t offset, std::span<const std::byte> from) const override {
    while (!from.empty()) {
      const std::size_t skip = offset % 4;
      const Place place(*context_, Allocation::of(handle), offset - skip);
      std::size_t size = std::min({from.size() / 4 * 4, place.room, staging_bytes});
      if (skip == 0 && size > 0) {
        write_piece(place, from.first(size));
      } else {
        // WebGPU writes only whole words.
        std::array<std::byte, 4> word{};
        size = std::min(from.size(), word.size() - skip);
        read_piece(place, 0, word);
        std::ranges::copy(from.first(size), std::span(word).subspan(skip).begin());
        write_piece(place, word);
      }
      from = from.subspan(size);
      offset += size;
    }
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    const std::size_t whole = bytes / 4 * 4;
    Recording recording;
    record_copy(*context_, recording, Allocation::of(to), 0, Allocation::of(from), 0, whole);
    submit(std::move(recording));
    std::vector<std::byte> rest(bytes - whole);
    read(from, whole, rest);
    write(to, whole, rest);
    context_->wait();
  }

  void clear(void* handle, std::size_t bytes) const override {
    const std::size_t whole = bytes / 4 * 4;
    Recording recording;
    record_clear(*context_, recording, Allocation::of(handle), 0, whole);
    submit(std::move(recording));
    write(handle, whole, std::vector<std::byte>(bytes - whole));
    context_->wait();
  }

 private:
  void submit(Recording recording) const {
    const auto lock = context_->lock();
    context_->submit_all(std::move(recording));
  }

  void finish_all() const {
    submit({.commands = {Recording::Other([](WGPUCommandEncoder) {})}, .uniforms = {}});  // to start any writes
    context_->wait();
  }

  void write_piece(const Place& place, std::span<const std::byte> from) const {
    {
      const auto lock = context_->lock();
      context_->submit_all();
      context_->check("copying to the GPU");
      wgpuQueueWriteBuffer(context_->queue(), place.buffer.get(), place.offset, from.data(), from.size());
      context_->check("copying to the GPU");
      // Each write holds staging memory until it has been carried out.
      staged_bytes_ += from.size();
      if (staged_bytes_ < staging_bytes) return;
      staged_bytes_ = 0;
    }
    finish_all();
  }

  [[nodiscard]] Handle<WGPUBuffer> take_readback(std::size_t bytes) const {
    const auto lock = context_->lock();
    if (const auto spare = readbacks_.lower_bound(bytes); spare != readbacks_.end())
      return readbacks_.extract(spare).mapped();
    Handle<WGPUBuffer> buffer = context_->make_buffer(std::bit_ceil(std::max<std::size_t>(bytes, 1 << 16)),
                                                      WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    if (!buffer) throw OutOfMemory("could not get the memory to copy from the GPU");
    return buffer;
  }

  void read_piece(const Place& place, std::size_t skip, std::span<std::byte> to) const {
    const std::size_t bytes = align_up(skip + to.size(), 4);
    const Handle<WGPUBuffer> readback = take_readback(bytes);
    Recording recording;
    recording.commands.emplace_back([&](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, place.buffer.get(), place.offset, readback.get(), 0, bytes);
    });
    fetch(std::move(recording), readback, skip, to);
  }

  // `recording` fills `readback`, which is then kept for another time.
  void fetch(Recording recording, const Handle<WGPUBuffer>& readback, std::size_t skip,
             std::span<std::byte> to) const {
    const std::size_t bytes = align_up(skip + to.size(), 4);
    submit(std::move(recording));
    const Completion mapping;
    wgpuBufferMapAsync(readback.get(), WGPUMapMode_Read, 0, bytes,
                       {nullptr, WGPUCallbackMode_AllowSpontaneous,
                        [](WGPUMapAsyncStatus status, WGPUStringView, void* completion, void*) {
                          Completion::complete(completion, status == WGPUMapAsyncStatus_Success);
                        },
                        mapping.userdata(), nullptr});
    const bool mapped = context_->wait_for(mapping);
    if (mapped) {
      native::read_mapped(readback.get(), bytes, skip, to);
      wgpuBufferUnmap(readback.get());
    }
    const auto lock = context_->lock();
    context_->check("copying from the GPU");
    if (!mapped) throw GpuError("WebGPU failed while copying from the GPU");
    readbacks_.emplace(wgpuBufferGetSize(readback.get()), readback);
  }

  Context* context_;
  // The context's lock guards these.
  mutable std::multimap<std::size_t, Handle<WGPUBuffer>> readbacks_;  // that are not in use, by size
  mutable std::size_t staged_bytes_ = 0;
};

}  // namespace

MemorySpace make_memory(Context& context) {
  return std::make_shared<WebgpuMemory>(context);
}

void record_copy(const Context& context, Recording& recording, const Allocation& to, std::size_t to_offset,
                 const Allocation& from, std::size_t from_offset, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const Place target(context, to, to_offset + done);
    const Place source(context, from, from_offset + done);
    const std::size_t size = std::min({bytes - done, target.room, source.room});
    recording.commands.emplace_back([=](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, source.buffer.get(), source.offset, target.buffer.get(),
                                           target.offset, size);
    });
    done += size;
  }
}

void record_clear(const Context& context, Recording& recording, const Allocation& allocation,
                  std::size_t offset, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const Place place(context, allocation, offset + done);
    const std::size_t size = std::min(bytes - done, place.room);
    recording.commands.emplace_back([=](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderClearBuffer(encoder, place.buffer.get(), place.offset, size);
    });
    done += size;
  }
}

}  // namespace motes::webgpu
