#pragma once

#include "sim/models/gravity/law.hpp"

// Self-gravity by summing every pair. The law and the integrators are in ../gravity.
namespace motes::nbody {

extern const Model model;

// For all bodies under the attraction of `sources` of them.
Task forces_task(const Setup& setup, std::int64_t sources);

std::unique_ptr<Stepper> make_cpu(const Setup& setup);
std::unique_ptr<Stepper> make_gpu(const Setup& setup);

}  // namespace motes::nbody
