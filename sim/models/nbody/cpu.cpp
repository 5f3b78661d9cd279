#include "sim/models/gravity/cpu.hpp"

#include "sim/models/nbody/loops.hpp"
#include "sim/models/nbody/params.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/models/nbody/cpu.cpp"
#include <hwy/foreach_target.h>

#include "sim/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace motes::nbody::HWY_NAMESPACE {
namespace {

template <class T>
HWY_FLATTEN void meet_simd(const Meeting<T>& meeting) {
  // As many rows as the registers allow: AVX-512 and NEON have 32, the others 16.
  constexpr int rows = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 4 : 2;
  meet<motes::HWY_NAMESPACE::SimdLanes<T>, rows>(meeting);
}

template <class T>
HWY_FLATTEN void collect_simd(const Batch<T>& batch, std::int64_t tile, std::int64_t count,
                              const Vec3Array<T>& attractions) {
  collect<motes::HWY_NAMESPACE::SimdLanes<T>>(batch, tile, count, attractions);
}

}  // namespace
}  // namespace motes::nbody::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace motes::nbody {
namespace {

template <class T>
void meet_on(Backend backend, const Meeting<T>& meeting) {
  if (backend == Backend::cpu) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(meet_simd<T>)(meeting);
  } else {
    meet<ScalarLanes<T>, 2>(meeting);
  }
}

template <class T>
void collect_on(Backend backend, const Batch<T>& batch, std::int64_t tile, std::int64_t count,
                const Vec3Array<T>& attractions) {
  if (backend == Backend::cpu) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(collect_simd<T>)(batch, tile, count, attractions);
  } else {
    collect<ScalarLanes<T>>(batch, tile, count, attractions);
  }
}

template <class T>
class CpuStepper final : public gravity::CpuStepper<T> {
 public:
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::CpuStepper<T>::scratch_bytes() + slots_.bytes();
  }

 protected:
  cpu::WorkLog& log() override { return log_; }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    // Tiles and batches follow from the count alone, so that the sums are the same on any number of threads.
    const Tiling tiling = Tiling::of(
        params.count,
        std::clamp<std::int64_t>(round_up(params.count / 24, array_padding), array_padding, largest_cpu_tile));
    const std::int64_t at_once = std::min<std::int64_t>(tiling.meetings(), 1024);
    const std::int64_t slots = 2 * at_once * tiling.tile_size;
    // Lanes past the last body add what they find, and stray bits could be slow denormals.
    if (slots_.fit(MemorySpace::pageable, 3 * static_cast<std::size_t>(slots) * sizeof(T)))
      std::fill_n(slots_.data(), slots_.bytes(), std::byte{0});
    log_.fit(params.count);
    bool whole = true;
    context.timeline.time(forces_task(context.config, 1), Track::worker, [&] {
      for (std::int64_t first = 0; first < tiling.meetings() && whole; first += at_once)
        whole =
            run(context, params,
                {tiling, first, std::min(first + at_once, tiling.meetings()), vectors_in<T>(slots_, slots)});
    });
    return whole;
  }

 private:
  bool run(const StepContext& context, const gravity::Params<T>& params, const Batch<T>& batch) {
    const Backend backend = context.config.execution.backend;
    const int threads = context.config.execution.stepping_threads();
    const Tiling& tiling = batch.tiling;
    const auto hold_meeting = [&](std::int64_t k) {
      if (context.control.cancelled()) return false;
      const std::int64_t meeting = batch.first + k;
      meet_on<T>(backend, {this->workspace().points, params.count, params.softening_squared, batch, meeting});
      if (const std::int64_t first = tiling.first_host(meeting); meeting < tiling.tiles)
        log_.note(first, std::min(first + tiling.tile_size, params.count));
      return true;
    };
    context.control.report(batch.first, tiling.meetings());
    return cpu::for_pieces(threads, batch.end - batch.first, hold_meeting) &&
           cpu::for_pieces(params.count < 1024 ? 1 : threads, tiling.tiles, [&](std::int64_t tile) {
             collect_on<T>(backend, batch, tile, params.count, this->attractions());
             return true;
           });
  }

  Buffer slots_;
  cpu::WorkLog log_;
};

}  // namespace

std::unique_ptr<Stepper> make_cpu(const SimulationConfig& config) {
  return make_in_precision<CpuStepper>(config);
}

}  // namespace motes::nbody
#endif
