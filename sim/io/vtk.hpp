#pragma once

#include "sim/io/body_stream.hpp"

// An unstructured grid with a vertex cell for each particle, and its id, velocity, mass and any colour.
namespace motes {

void write_legacy_vtk(AtomicFile& file, const BodyStream& bodies);
void write_vtu(AtomicFile& file, const BodyStream& bodies);

}  // namespace motes
