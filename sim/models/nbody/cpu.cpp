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
HWY_FLATTEN void sum_tile_simd(const Tile<T>& tile) {
  // Six registers a row: four rows fit the 32 of AVX-512 and NEON, two the 16 of the others.
  constexpr int rows = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 4 : 2;
  sum_tile<motes::HWY_NAMESPACE::SimdLanes<T>, rows>(tile);
}

}  // namespace
}  // namespace motes::nbody::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace motes::nbody {
namespace {

template <class T>
void sum_tile_on(Backend backend, const Tile<T>& tile) {
  if (backend == Backend::cpu) {
    HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(sum_tile_simd<T>)(tile);
  } else {
    sum_tile<ScalarLanes<T>, 1>(tile);
  }
}

template <class T>
class CpuStepper final : public gravity::CpuStepper<T> {
 protected:
  cpu::WorkLog& log() override { return log_; }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    // About 10 ms of scalar work, which is how late a cancellation can be seen.
    constexpr std::int64_t sources_per_tile = 32'768;
    const Path& path = context.setup.path;
    const std::int64_t count = params.count;
    const std::int64_t pieces = this->padded_count() / array_padding;
    const auto sum_piece = [&](std::int64_t piece) {
      const std::int64_t first = piece * array_padding;
      for (std::int64_t source = 0; source < count; source += sources_per_tile) {
        if (context.control.cancelled()) return false;
        sum_tile_on<T>(path.backend, {this->workspace().points, this->attractions(), params.softening_squared,
                                      first, std::min(first + array_padding, count), source,
                                      std::min(source + sources_per_tile, count)});
      }
      log_.note(first, first + array_padding);
      context.control.report(piece, pieces);
      return true;
    };
    log_.fit(count);
    bool whole = false;
    context.timeline.time(forces_task(context.setup, count), Lane::worker,
                          [&] { whole = cpu::for_pieces(path.stepping_threads(), pieces, sum_piece); });
    return whole;
  }

 private:
  cpu::WorkLog log_;
};

}  // namespace

std::unique_ptr<Stepper> make_cpu(const Setup& setup) {
  return make_in_precision<CpuStepper>(setup);
}

}  // namespace motes::nbody
#endif
