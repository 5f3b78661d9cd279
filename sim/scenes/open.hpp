#pragma once

#include "sim/io/input.hpp"
#include "sim/io/recognise.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

struct OpenOptions {
  std::string columns = {};  // for a table, such as "id,mass,x,y,z"
  ModelPointer model = {};   // in place of the file's own
  std::vector<std::string> settings =
      {};  // KEY=VALUE. A file of particles chooses its other parameters to suit
  ReadProgress progress = {};
  ModelRegistry models = builtin_models();  // those that a scene or a snapshot may name
};

struct OpenedFile {
  ScenePointer scene;
  FileFormat format = FileFormat::table;
  std::string layout;
  std::vector<std::string> notes;  // what was assumed or passed over

  [[nodiscard]] bool is_of_particles() const { return format < FileFormat::scene; }
};

// Any file that Motes reads. Throws InputError or AmbiguousColumns, naming the file.
OpenedFile open_file(const std::filesystem::path& path, const OpenOptions& options = {});

// The same for a file that is already open. Others that it names are looked for beside `path`.
OpenedFile open_input(Input& input, const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace motes
