#pragma once

#include <string_view>

#include "sim/io/body_stream.hpp"
#include "sim/io/input.hpp"
#include "sim/io/table_layout.hpp"

// Bodies as delimited text, one per row.
namespace motes {

// `columns`, if given, overrides any header. Throws AmbiguousColumns, or an InputError that names the line.
BodyTable read_table(Input& input, std::string_view columns = {}, NonFinite non_finite = NonFinite::refuse);

// Writes enough digits to read back exactly.
void write_table(AtomicFile& file, const BodyStream& bodies);

}  // namespace motes
