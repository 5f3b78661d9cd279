#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace motes {

// Searches for the largest count at which a backend sustains a frame rate. It reads no clock.
class CountSearch {
 public:
  // Measured over several frames at one count.
  struct Observation {
    double rate = 0;  // the frame rate, or less if the scene plays in slow motion
    double busy = 0;  // the share of the time that was not spent waiting
  };

  struct Scaling {
    double cost_exponent = 1;
    bool restarts = false;  // a new count starts the scene again, so it must change seldom and by much
    std::int64_t max_count = 0;
  };

  explicit CountSearch(int target = 60) : target_(target) {}

  std::int64_t next(std::int64_t count, const Observation& seen, const Scaling& scaling);

  // 60, or less where even the fewest particles cannot be drawn that often.
  [[nodiscard]] int target() const { return target_; }

  // The last count that sustained the rate and has not failed since; 0 if there is none.
  [[nodiscard]] std::int64_t held() const { return sustained_.empty() ? 0 : sustained_.back(); }

 private:
  std::int64_t shrink(std::int64_t count, double rate, const Scaling& scaling);

  int target_;
  int misses_ = 0;
  std::int64_t observed_count_ = 0;
  std::vector<double> rates_;  // the last few at `observed_count_`
  double ceiling_growth_ = 0.01;
  std::vector<std::int64_t> sustained_;  // in ascending order
  double ceiling_ = std::numeric_limits<double>::infinity();
};

}  // namespace motes
