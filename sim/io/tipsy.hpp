#pragma once

#include "sim/io/body_stream.hpp"
#include "sim/io/input.hpp"

namespace motes {

bool is_tipsy(std::string_view start);
BodyTable read_tipsy(Input& input, NonFinite non_finite = NonFinite::refuse);

// The standard, big-endian form, with every body as dark matter. Throws InputError for what float32 cannot
// hold.
void write_tipsy(AtomicFile& file, const BodyStream& bodies);
void require_fit_for_tipsy(const Body& body);

}  // namespace motes
