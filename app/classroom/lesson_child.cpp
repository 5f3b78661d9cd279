#include <fmt/format.h>

#include <random>

#include "app/classroom/course.hpp"
#include "sim/base/child_process.hpp"
#include "sim/base/text.hpp"
#include "sim/io/file.hpp"

namespace motes {

std::string run_lesson_child(const std::string& program, std::string_view lesson, Backend backend, int device) {
  namespace fs = std::filesystem;
  struct Folder {
    fs::path path = fs::temp_directory_path() / fmt::format("motes-lesson-{}", std::random_device()());

    Folder() {
      if (!fs::create_directory(path)) throw std::runtime_error("cannot create " + quote(path.string()));
    }
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
  } const folder;
  const fs::path output = folder.path / "output";
  ChildProcess child({program, "lesson", std::string(lesson), "--backend", std::string(name_of(backend)),
                      "--device", std::to_string(device), "--as-child", output.string()});
  if (child.finish() != 0) throw std::runtime_error("the lesson's child process failed");
  return read_file(output);
}

}  // namespace motes
