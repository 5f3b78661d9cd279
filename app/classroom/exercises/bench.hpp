#pragma once

#include <functional>

#include "app/classroom/exercises/worker.hpp"

namespace motes::exercises {

// Told what is about to run, so that a crash or a hang can be blamed on it. `entry` is null between kernels.
using NoteRunning = std::function<void(const WorkerJob::Entry* entry, int n)>;

// Runs a job in this process: checks each kernel between guard zones, and times it.
WorkerReply check_and_time(const WorkerJob& job, const NoteRunning& note_running);

}  // namespace motes::exercises
