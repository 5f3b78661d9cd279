#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "app/application/numbered_name.hpp"
#include "sim/core/particle_field.hpp"
#include "sim/scenes/saved_series.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes::cli {

// Numbered files of the particles, and the index with which Motes and ParaView play them.
class Series {
 public:
  // If `input` is a member of a series of this name, or a snapshot taken during one, that series is continued.
  // Throws InputError if any member could not be written, or would replace a file that was read.
  Series(const std::string& name, const OpenedFile& input, const SimulationConfig& config,
         std::vector<ParticleField> fields);

  // The number of the run's initial state.
  [[nodiscard]] std::int64_t first_step() const { return first_step_; }

  // Whether the series would write to this path.
  [[nodiscard]] bool includes(const std::filesystem::path& path) const;

  // Does nothing for a step that the series has already.
  void add(std::int64_t step, Simulation& simulation);

  // `add` updates the index only as often as keeps the total cost linear, so call this at the end.
  void write_index();

 private:
  using Times = std::map<std::int64_t, double>;  // by step

  [[nodiscard]] std::optional<std::int64_t> step_of(const std::string& file_name) const;
  [[nodiscard]] Times read_index() const;
  [[nodiscard]] std::map<std::int64_t, std::filesystem::path> existing_members() const;
  void continue_from(const OpenedFile& input, const SimulationConfig& config);

  NumberedName name_;
  std::filesystem::path folder_;
  std::filesystem::path index_path_;
  std::vector<ParticleField> fields_;
  SeriesIndex index_;  // without its members
  std::int64_t first_step_ = 0;
  double time_offset_ = 0;  // only snapshots store their time, so a run from any other member starts at 0
  Times times_;
  std::size_t indexed_ = 0;
  double next_index_ms_ = 0;
};

}  // namespace motes::cli
