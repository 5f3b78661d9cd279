#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#if defined(_WIN32) && defined(MOTES_BUILDING_LIBRARY)
#define MOTES_API __declspec(dllexport)
#elif defined(_WIN32)
#define MOTES_API __declspec(dllimport)
#else
#define MOTES_API __attribute__((visibility("default")))
#endif

// The whole interface of the library motes::sim. A program that compiles with it will compile with later
// releases. Bad input throws std::invalid_argument, and any other failure another std::exception; both name the
// cause.
namespace motes {

// The values are those of the command line. What is left empty, or 0, takes its default there.
struct SimOptions {
  std::string scene = {};           // a built-in one's name, or
  std::filesystem::path file = {};  // particles, a scene or a snapshot
  std::string columns = {};
  std::string model = {};
  std::int64_t count = 0;
  std::string backend = {};
  std::string precision = {};
  int threads = 0;
  int device = 0;
  std::vector<std::string> settings = {};  // such as "dt=0.01"
};

// In the scene's or the file's own units.
struct SimParticle {
  std::array<double, 3> position;
  std::array<double, 3> velocity;
  double mass;
};

// One thread may use it at a time.
class MOTES_API Sim {
 public:
  explicit Sim(const SimOptions& options);
  ~Sim();
  Sim(Sim&& other) noexcept;
  Sim& operator=(Sim&& other) noexcept;
  Sim(const Sim&) = delete;
  Sim& operator=(const Sim&) = delete;

  // Returns when the steps are complete, with their wall time in milliseconds. The first ones are slower.
  double step(std::int64_t steps = 1);

  [[nodiscard]] double time() const;
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::string backend() const;  // such as "cpu (8 threads, AVX2)"

  // In the order that they were made or read in.
  [[nodiscard]] std::vector<SimParticle> particles() const;

  // Atomically, in the format that the name's ending stands for.
  void save(const std::filesystem::path& path) const;

 private:
  struct Hidden;
  std::unique_ptr<Hidden> hidden_;
};

}  // namespace motes
