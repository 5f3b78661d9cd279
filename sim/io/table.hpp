#pragma once

#include <string_view>

#include "sim/io/body_stream.hpp"
#include "sim/io/input.hpp"
#include "sim/io/table_layout.hpp"

// Bodies as text, one a row.
namespace motes {

// `columns` names them, in place of any header. Throws InputError, naming the line, or AmbiguousColumns.
BodyTable read_table(Input& input, std::string_view columns = {});

// With digits enough to read back exactly.
void write_table(AtomicFile& file, const BodyStream& bodies);

}  // namespace motes
