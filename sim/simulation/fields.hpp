#pragma once

#include "sim/core/particle_field.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes {

// Throws InputError, listing the valid names.
ParticleField find_field(const std::string& name);

std::vector<ParticleField> available_fields(const SimulationConfig& config);

// Throws InputError, listing the fields that there are.
void require_field(ParticleField field, const SimulationConfig& config);

// For the current state, which it leaves as it is. Returns nothing if cancelled.
std::optional<FieldValues> read_field(Simulation& simulation, ParticleField field);

// Each particle's type for a Gadget file: the input's own, or else halo 1, disc 2, bulge 3 and single body 5.
// Empty for a scene that has no such parts.
std::vector<std::uint8_t> gadget_types(const SimulationConfig& config);

}  // namespace motes
