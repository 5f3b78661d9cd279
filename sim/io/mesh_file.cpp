#include "sim/io/mesh_file.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/Importer.hpp>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"

// Assimp parses the file. It takes damaged numbers for zeros, sets no limits, and follows references to other
// files, so it is given only the lines that describe geometry, and only after they have been checked.
namespace motes {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_triangle_bytes = 50;
constexpr std::size_t max_face_corners = 1000;

struct MeshBytes {
  std::string bytes;
  const char* format;
};

void check_triangle_count(std::uint64_t count) {
  if (count > TriangleMesh::max_triangles) {
    throw InputError(fmt::format("it has more than {} triangles, which is the limit; simplify it",
                                 format_count(TriangleMesh::max_triangles)));
  }
}

// Its header may hold anything, even "solid". But the triangle count that follows has a NUL byte.
bool is_binary_stl(std::string_view start) {
  const bool utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  return !utf16 && start.find('\0') != std::string_view::npos;
}

MeshBytes checked_binary_stl(Input& input) {
  input.require(stl_header_bytes, "the header of a binary STL file");
  const std::size_t count = decode<std::uint32_t>(input.take(stl_header_bytes).substr(80), std::endian::little);
  input.require(static_cast<double>(count * stl_triangle_bytes),
                fmt::format("the {} triangles that its header promises, if it is binary STL", count));
  check_triangle_count(count);
  if (count == 0) throw InputError("it has no triangles");
  std::string bytes(80, ' ');
  encode(bytes, static_cast<std::uint32_t>(count), std::endian::little);
  for (std::size_t k = 0; k < count; ++k) bytes += input.take(stl_triangle_bytes);
  return {std::move(bytes), "stl"};
}

// Collects the lines of ASCII STL or OBJ that describe geometry.
class MeshText {
 public:
  void add(std::span<const std::string_view> words) {
    const std::string keyword = lower_case(words.front());
    if (keyword == "v" || keyword == "vertex") {
      add_vertex(keyword == "vertex", words.subspan(1));
    } else if (keyword == "f") {
      add_face(words.subspan(1));
    } else if (keyword == "endfacet" && std::exchange(corners_, 0) != 3) {
      throw InputError("a facet must have three vertices");
    }
  }

  MeshBytes finish() {
    if (corners_ % 3 != 0) throw InputError("it ends in the middle of a facet, so it has been cut short");
    if (triangles_ == 0)
      throw InputError("it has no triangles: neither the facets of an STL file nor the faces of an OBJ file");
    if (!stl_.empty()) return {"solid mesh\n" + stl_ + "endsolid mesh\n", "stl"};
    if (highest_index_ > vertices_)
      throw InputError(fmt::format("a face names vertex {}, but there are only {}", highest_index_, vertices_));
    return {"# Wavefront OBJ\n" + obj_, "obj"};
  }

 private:
  void add_vertex(bool is_stl, std::span<const std::string_view> words) {
    if (words.size() < 3) throw InputError("a vertex needs three numbers; the file may have been cut short");
    std::string& text = is_stl ? stl_ : obj_;
    if (is_stl && corners_ % 3 == 0) text += "facet normal 0 0 0\nouter loop\n";
    text += is_stl ? "vertex" : "v";
    for (const std::string_view word : words.first(3)) {
      const std::optional<double> number = parse_cell(word, ' ');
      if (!number || !std::isfinite(static_cast<float>(*number)))
        throw InputError(fmt::format("the coordinate {} is not a finite number", quote(word)));
      fmt::format_to(std::back_inserter(text), " {}", static_cast<float>(*number));
    }
    text += '\n';
    if (is_stl && ++corners_ % 3 == 0) {
      text += "endloop\nendfacet\n";
      ++triangles_;
    }
    check_triangle_count(std::max(triangles_, static_cast<std::uint64_t>(++vertices_ / 3)));
  }

  void add_face(std::span<const std::string_view> corners) {
    if (corners.size() < 3 || corners.size() > max_face_corners)
      throw InputError(
          fmt::format("a face needs 3 to {} corners, and this has {}", max_face_corners, corners.size()));
    obj_ += 'f';
    for (const std::string_view corner : corners) {
      const double index = parse_number(corner.substr(0, corner.find('/'))).value_or(0);
      if (index == 0 || index != std::floor(index) || index < static_cast<double>(-vertices_) || index > 1e15)
        throw InputError(fmt::format("{} does not name a vertex; they are numbered from 1", quote(corner)));
      highest_index_ = std::max(highest_index_, static_cast<std::int64_t>(index));
      fmt::format_to(std::back_inserter(obj_), " {}", static_cast<std::int64_t>(index));
    }
    obj_ += '\n';
    check_triangle_count(triangles_ += corners.size() - 2);
  }

  std::string stl_, obj_;
  std::int64_t vertices_ = 0;
  std::int64_t highest_index_ = 0;
  std::uint64_t triangles_ = 0;
  int corners_ = 0;  // of the current facet
};

MeshBytes checked_text(Input& input) {
  MeshText text;
  std::string line;
  std::vector<std::string_view> words;
  for (RowReader rows(input); rows.next();) {
    line += trim(rows.row().substr(0, rows.row().find('#')));
    if (line.ends_with('\\')) {
      line.back() = ' ';  // OBJ's line continuation
      continue;
    }
    try {
      split_cells(line, ' ', words);
      if (!line.empty() && !words.empty()) text.add(words);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", rows.line(), error.what()));
    }
    line.clear();
  }
  return text.finish();
}

}  // namespace

bool has_mesh_extension(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".stl" || extension == ".obj";
}

TriangleMesh read_mesh(Input& input) {
  if (input.size() == 0) throw InputError("it is empty");
  if (input.size() > max_mesh_file_bytes)
    throw InputError(fmt::format("it is over the limit for a mesh, which is {} MiB; simplify it",
                                 max_mesh_file_bytes >> 20));
  const MeshBytes file =
      is_binary_stl(input.peek(stl_header_bytes)) ? checked_binary_stl(input) : checked_text(input);
  Assimp::Importer importer;
  const aiScene* const scene =
      importer.ReadFileFromMemory(file.bytes.data(), file.bytes.size(), aiProcess_Triangulate, file.format);
  if (scene == nullptr)
    throw InputError(fmt::format("it is damaged: {}", printable(importer.GetErrorString())));
  TriangleMesh mesh;
  for (const aiMesh* part : std::span(scene->mMeshes, scene->mNumMeshes)) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const aiVector3D& v : std::span(part->mVertices, part->mNumVertices))
      mesh.vertices.push_back({v.x, v.y, v.z});
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      if (face.mNumIndices == 3)
        mesh.triangles.push_back(
            {first + face.mIndices[0], first + face.mIndices[1], first + face.mIndices[2]});
    }
  }
  return mesh;
}

}  // namespace motes
