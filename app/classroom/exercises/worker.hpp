#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "app/classroom/exercises/timings.hpp"
#include "sim/base/warning.hpp"

// Optimised kernels are checked and timed in a child process, so that a fault or a hang ends only that. It is
// Motes itself, started as `motes exercise worker`, and it opens no OpenGL context.
namespace motes::exercises {

struct WorkerJob {
  struct Entry {
    KernelTiming::Role role;
    std::string name;
    NativeKernel kernel;
  };

  const Exercise* exercise = nullptr;
  std::optional<int> device;  // none for the CPU
  int threads = 1;
  std::string hardware;
  std::uint64_t seed = 0;
  std::vector<Entry> entries;  // the student's comes first, if it is there

  std::vector<int> awkward_counts;  // at which only the first kernel is checked
  std::vector<int> timed_counts;    // ascending; it stops where the first kernel would take too long
  double budget_ms = 0;             // for timing each kernel at each count; with 0 they are only checked
};

struct WorkerReply {
  std::optional<Failure> failure;  // of the student's kernel
  std::vector<KernelTiming> timings;
  std::vector<Warning> warnings;
  int largest_count = 0;  // at which the first kernel passed
  double largest_ms = 0;  // roughly what it took there
};

// Starts the child and waits for it. Throws std::runtime_error if anything but the student's kernel fails, and
// platform::Cancelled.
WorkerReply run_in_worker(const WorkerJob& job, const std::atomic<bool>* cancel);

// The child's side: does the job that `run_in_worker` left in the current folder.
void serve_as_worker();

}  // namespace motes::exercises
