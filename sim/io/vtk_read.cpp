#include <fmt/format.h>

#include <map>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"
#include "sim/io/vtk.hpp"

namespace motes {
namespace {

// Where a file keeps its arrays.
struct VtkLayout {
  struct Array {
    std::uint64_t offset;
    std::uint64_t bytes;  // per particle; or in all, for the field data of the whole grid
  };

  std::size_t count = 0;
  std::map<std::string, Array, std::less<>> arrays;
};

[[noreturn]] void refuse_vtk_layout(const Input& input) {
  throw InputError(fmt::format("offset {}: it starts like a VTK file from Motes, but is damaged or was changed",
                               input.offset()));
}

std::uint64_t vtk_number(const Input& input, std::string_view text) {
  const std::optional<double> value = parse_number(text);
  if (!value || !(*value >= 0 && *value <= static_cast<double>(input.size()))) {
    if (value > 0) input.require(*value, "what its header declares");
    refuse_vtk_layout(input);
  }
  return static_cast<std::uint64_t>(*value);
}

std::size_t size_of_vtk_type(const Input& input, std::string_view type) {
  if (type == "Float64" || type == "Int64" || type == "double" || type == "vtktypeint64") return 8;
  if (type == "Int32" || type == "int") return 4;
  if (type == "UInt8" || type == "unsigned_char") return 1;
  refuse_vtk_layout(input);
}

std::string take_vtk_line(Input& input) {
  const std::size_t end = input.peek(256).find('\n');
  if (end == std::string_view::npos) {
    input.require(256, "a line of text");
    refuse_vtk_layout(input);
  }
  return std::string(input.take(end + 1).substr(0, end));
}

VtkLayout find_legacy_arrays(Input& input) {
  VtkLayout layout;
  while (input.left() > 0) {
    const std::string line = take_vtk_line(input);
    std::vector<std::string_view> words;
    split_cells(line, ' ', words);
    std::size_t bytes = 0;
    const bool before_points = !layout.arrays.contains("position");
    if (words.size() == 3 && words[0] == "POINTS") {
      layout.count = vtk_number(input, words[1]);
      layout.arrays["position"] = {input.offset(), bytes = 3 * size_of_vtk_type(input, words[2])};
    } else if (line.starts_with("CELL")) {
      bytes = line.starts_with("CELLS") ? 8 : 4;
    } else if (words.size() == 4 && (words[1] == "1" || words[1] == "3")) {
      bytes = vtk_number(input, words[1]) * size_of_vtk_type(input, words[3]);
      if (before_points) bytes *= vtk_number(input, words[2]);
      layout.arrays[std::string(words[0])] = {input.offset(), bytes};
    }
    const std::size_t count = layout.arrays.contains("position") ? layout.count : 1;
    input.require(static_cast<double>(bytes) * static_cast<double>(count), "an array");
    input.seek(input.offset() + bytes * count);
  }
  return layout;
}

VtkLayout find_vtu_arrays(Input& input) {
  VtkLayout layout;
  for (std::string line; !line.starts_with("<AppendedData");) {
    line = take_vtk_line(input);
    const auto attribute = [&](const std::string& name) {
      const std::size_t at = line.find(" " + name + "=\"");
      const std::string rest = at == std::string::npos ? "" : line.substr(at + name.size() + 3);
      return rest.substr(0, rest.find('"'));
    };
    if (line.starts_with("<Piece")) layout.count = vtk_number(input, attribute("NumberOfPoints"));
    if (!line.starts_with("<DataArray")) continue;
    if (attribute("format") != "appended") refuse_vtk_layout(input);
    const std::string tuples = attribute("NumberOfTuples");
    layout.arrays[attribute("Name")] = {vtk_number(input, attribute("offset")),
                                        size_of_vtk_type(input, attribute("type")) *
                                            (attribute("NumberOfComponents") == "3" ? 3 : 1) *
                                            (tuples.empty() ? 1 : vtk_number(input, tuples))};
  }
  // The data follow an underscore, and each array follows its length.
  for (auto& [name, array] : layout.arrays) array.offset += input.offset() + 1 + 8;
  return layout;
}

}  // namespace

BodyTable read_own_vtk(Input& input, NonFinite non_finite) {
  const bool legacy = input.peek(1) == "#";
  const VtkLayout layout = legacy ? find_legacy_arrays(input) : find_vtu_arrays(input);
  const auto bytes_of = [&](std::string_view name) {
    const auto found = layout.arrays.find(name);
    return found != layout.arrays.end() ? found->second.bytes : 0;
  };
  const auto read = [&](const std::string& name, std::size_t bytes, const auto& use) {
    if (bytes_of(name) != bytes) refuse_vtk_layout(input);
    input.seek(layout.arrays.at(name).offset);
    input.require(static_cast<double>(bytes) * static_cast<double>(layout.count), "the array " + name);
    for (std::size_t i = 0; i < layout.count; ++i) use(i, &input.take(bytes).front());
  };
  const auto vector = [](const char* at) {
    return Vec3d{decode<double>(at, vtk_order), decode<double>(at + 8, vtk_order),
                 decode<double>(at + 16, vtk_order)};
  };
  BodyTable table;
  table.layout = legacy ? "legacy format, from Motes" : "XML format, from Motes";
  if (const std::size_t bytes = bytes_of(vtk_metadata_name); bytes > 0) {
    if (bytes > RunMetadata::max_bytes) refuse_vtk_layout(input);
    input.seek(layout.arrays.find(vtk_metadata_name)->second.offset);
    table.metadata = RunMetadata::parse(input.take(bytes));
  } else {
    if (layout.count == 0) refuse_vtk_layout(input);
    table.assume(
        "an earlier Motes wrote it without its model and parameters, so it starts a new run under gravity");
  }
  table.reserve(static_cast<double>(layout.count));
  read("position", 24, [&](std::size_t /*i*/, const char* at) { table.bodies.push_back({vector(at), {}, 0}); });
  read("velocity", 24, [&](std::size_t i, const char* at) { table.bodies[i].velocity = vector(at); });
  read("mass", 8, [&](std::size_t i, const char* at) {
    table.bodies[i].mass = decode<double>(at, vtk_order);
    if (!is_acceptable(table.bodies[i], non_finite)) refuse_body(table.bodies[i], i, input.offset() - 8);
  });
  const bool wide_ids = bytes_of("id") == 8;
  read("id", wide_ids ? 8 : 4, [&](std::size_t i, const char* at) {
    table.add_id(i, wide_ids ? decode<std::int64_t>(at, vtk_order) : decode<std::int32_t>(at, vtk_order));
  });
  if (bytes_of("colour") > 0) {
    read("colour", 3, [&](std::size_t /*i*/, const char* at) {
      const auto level = [&](int channel) { return std::uint32_t{static_cast<std::uint8_t>(at[channel])}; };
      table.colours.push_back(level(0) << 16U | level(1) << 8U | level(2));
    });
  }
  return table;
}

}  // namespace motes
