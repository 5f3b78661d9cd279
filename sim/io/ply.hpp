#pragma once

#include "sim/io/body_stream.hpp"
#include "sim/io/input.hpp"

// The vertices of a PLY file, as bodies.
namespace motes {

bool is_ply(std::string_view start);
BodyTable read_ply(Input& input, NonFinite non_finite = NonFinite::refuse);

// Writes binary float64, with any colours.
void write_ply(AtomicFile& file, const BodyStream& bodies);

}  // namespace motes
