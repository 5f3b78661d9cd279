#include "sim/io/recognise.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/ply.hpp"
#include "sim/io/tipsy.hpp"

namespace motes {
namespace {

struct Foreign {
  std::string_view start;
  std::string_view what;
  std::string_view advice = "save it as CSV or PLY";
};

constexpr std::array foreign_formats{
    Foreign{"\x89HDF", "an HDF5 file", "write Gadget's format 1 or 2, Tipsy or CSV"},
    Foreign{"\x1F\x8B", "compressed with gzip", "unpack it first"},
    Foreign{"\xFD"
            "7zXZ",
            "compressed with xz", "unpack it first"},
    Foreign{"BZh", "compressed with bzip2", "unpack it first"},
    Foreign{"PK\x03\x04", "a zip archive or a spreadsheet", "unpack it, or save the sheet as CSV"},
    Foreign{"\xD0\xCF\x11\xE0", "a spreadsheet or another Office file", "save the sheet as CSV"},
    Foreign{"\x89PNG", "an image", "open a file of particles"},
    Foreign{"\xFF\xD8\xFF", "an image", "open a file of particles"},
    Foreign{"%PDF-", "a PDF document", "open a file of particles"},
    Foreign{"\x93NUMPY", "a NumPy array", "write it with numpy.savetxt"},
    Foreign{"SIMPLE  =", "a FITS file"},
    Foreign{"LASF", "a LAS point cloud"},
    Foreign{"# .PCD", "a PCD point cloud"},
    Foreign{"OFF\n", "an OFF mesh"},
    Foreign{"OFF\r", "an OFF mesh"},
    Foreign{"# vtk DataFile", "a VTK file, which Motes only writes"},
    Foreign{"<?xml", "XML, such as the VTK that Motes only writes"},
    Foreign{"<VTKFile", "a VTK file, which Motes only writes"}};

// A Tipsy file starts with its time, whose first byte may happen to be '{'.
bool is_json(std::string_view start) {
  return !is_tipsy(start) && trim(to_utf8(start.substr(0, 256))).starts_with('{');
}

bool starts_scene(std::string_view line) {
  if (line.starts_with("[[source]]") || line.starts_with("[[body]]") || line.starts_with("[container]"))
    return true;
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return false;
  const std::string key = lower_case(trim(line.substr(0, equals)));
  const std::string_view value = trim(line.substr(equals + 1));
  return (key == "format" && value.find_first_of("0123456789") == 0) ||
         (key == "model" && value.find_first_of("\"'") == 0);
}

}  // namespace

FileFormat recognise(std::string_view start) {
  if (start.starts_with(snapshot_signature)) return FileFormat::snapshot;
  if (is_ply(start)) return FileFormat::ply;
  if (is_gadget(start)) return FileFormat::gadget;
  for (const auto& [signature, what, advice] : foreign_formats) {
    if (start.starts_with(signature)) throw InputError(fmt::format("it is {}; {}", what, advice));
  }
  if (is_json(start)) throw InputError("it is JSON; if it is a sweep, give it to --compare or to motes report");
  if (is_tipsy(start)) return FileFormat::tipsy;
  const std::string text = to_utf8(start);
  if (text.find('\0') < 4096)
    throw InputError(
        "it holds binary data, but has no header of Tipsy, Gadget-2, PLY or a snapshot at offset 0");
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    if (starts_scene(trim(std::string_view(text).substr(at, end - at)))) return FileFormat::scene;
    at = end + 1;
  }
  return FileFormat::table;
}

bool is_json_file(const std::filesystem::path& path) {
  if (path.extension() == ".json") return true;
  try {
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent) && is_json(Input(path).peek(256));
  } catch (const InputError&) {
    return false;  // opening it will say why
  }
}

}  // namespace motes
