#include "tests/support/process.hpp"

#include <csignal>

#include "sim/io/file.hpp"

namespace motes::test {

Process::Process(const Words& command, const std::filesystem::path& folder) {
  const std::string out = streams_ / "out";
  const std::string err = streams_ / "err";
  reproc::options options;
  options.working_directory = folder.c_str();
  options.redirect.in.type = reproc::redirect::discard;
  options.redirect.out.path = out.c_str();
  options.redirect.err.path = err.c_str();
  options.stop.first = {reproc::stop::terminate, reproc::infinite};
  platform::limit_open_files(ChildProcess::max_open_files);
  if (const std::error_code error = process_.start(Words{"env"} + command, options))
    throw std::system_error(error);
}

int Process::wait() {
  const auto [status, error] = process_.wait(reproc::infinite);
  return error ? -1 : status;
}

bool Process::running() {
  return process_.wait(reproc::milliseconds(0)).second == std::errc::timed_out;
}

void Process::signal(int number) const {
  kill(process_.pid().first, number);
}

std::string Process::out() const {
  return read_file(streams_ / "out");
}
std::string Process::err() const {
  return read_file(streams_ / "err");
}

Json Finished::json() const {
  if (status != 0) throw std::runtime_error("exit status " + std::to_string(status) + ": " + err);
  return Json::parse(out);
}

Finished run(const Words& command, const std::filesystem::path& folder) {
  Process process(command, folder);
  const int status = process.wait();
  return {status, process.out(), process.err()};
}

Words motes_command(const Words& arguments, const Words& variables, const char* name) {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  return Words{"DISPLAY=", "WAYLAND_DISPLAY="} + variables + Words{program.string()} + arguments;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace motes::test
