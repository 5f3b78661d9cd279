#pragma once

#include "sim/models/gravity/params.hpp"

// Self-gravity after Barnes and Hut (1986), with quadrupoles. The integrators are in ../gravity.
namespace motes::tree {

extern const Model model;

// docs/measuring.md explains the counting.
Task sort_task(const Setup& setup, int passes);
Task build_task(const Setup& setup);
Work walk_work(const Setup& setup, double with_bodies, double with_cells);

// In float64, from a tree that is good to about 1e-5. Nothing if cancelled.
std::optional<double> potential_energy(std::span<const Body> bodies, double strength, double softening,
                                       int threads, Control& control);

std::unique_ptr<Stepper> make_cpu(const Setup& setup);
std::unique_ptr<Stepper> make_gpu(const Setup& setup);

}  // namespace motes::tree
