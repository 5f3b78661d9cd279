#include "sim/outputs/output_plan.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/scenes/save.hpp"
#include "sim/scenes/scene_toml.hpp"
#include "sim/solids/container.hpp"
#include "sim/solids/waiting.hpp"

namespace motes {
namespace {

namespace fs = std::filesystem;

// The disk that a file will be written to. Empty for a stream, or if the file system does not report its size.
std::optional<fs::space_info> disk_of(const fs::path& path) {
  std::error_code unknown;
  const fs::space_info disk =
      fs::space(fs::weakly_canonical(fs::absolute(path), unknown).parent_path(), unknown);
  if (unknown || disk.capacity == 0 || is_stream(path)) return std::nullopt;
  return disk;
}

struct SizeBounds {
  double lower;
  double upper;
};

// In bytes. Throws InputError if the scene is too large for a file that must hold it.
SizeBounds saved_size(const fs::path& path, const SimulationConfig& config, std::size_t fields) {
  const SaveFormat format = save_format_of(path);
  const Viewpoint& viewpoint = config.scene->view.viewpoint;
  if (format == SaveFormat::scene) {
    const auto bytes = static_cast<double>(scene_to_toml(config, viewpoint, path.parent_path()).size());
    return {bytes, bytes};
  }
  constexpr double max_header_bytes = 16 << 10;
  const auto count = static_cast<double>(config.count);
  if (format == SaveFormat::snapshot) {
    const double bytes =
        static_cast<double>(scene_to_toml_without_bodies(config, viewpoint).size()) +
        count * static_cast<double>(State::bytes_per_particle(config.precision, config.columns()));
    return {bytes, bytes + max_header_bytes + 16 * count};
  }
  // A number takes from 2 to 25 bytes, and particles that wait for an inlet are left out.
  const auto* const container = config.scene->physics.setup.find<Container>();
  double min_row_bytes = format == SaveFormat::tipsy ? 36 : 56;
  if (format == SaveFormat::csv) min_row_bytes = 16;
  return {container != nullptr && has_flow(*container) ? 1 : count * min_row_bytes,
          max_header_bytes + count * 25 * static_cast<double>(8 + 3 * fields)};
}

}  // namespace

OutputPlan::OutputPlan(OutputRequest request, const OpenedFile& input, const SimulationConfig& config,
                       Remark remark)
    : request_(std::move(request)), remark_(std::move(remark)), names_(input.files) {
  if (request_.every && !request_.save) throw InputError("--every needs --save, such as --save out.vtu");
  if (!request_.fields.empty() && !request_.save)
    throw InputError("--fields needs --save, such as --save out.csv");
  if (request_.log_every && !request_.log) throw InputError("--log-every needs --log, such as --log run.csv");
  names_.reserve("the log", request_.log);
  if (request_.log) log_.emplace(*request_.log, request_.log_every, config);
  if (request_.save) plan_save(*request_.save, input, config);
}

void OutputPlan::plan_save(const std::string& name, const OpenedFile& input, const SimulationConfig& config) {
  for (const std::string& caution : check_saving(name, config, request_.fields)) remark_(caution);
  if (request_.every) {
    series_.emplace(name, input, config, request_.fields, names_);
  } else {
    names_.reserve("the saved state", name, OutputNames::OverInput::allowed);
    const bool continues_itself =
        input.format == FileFormat::snapshot && save_format_of(name) == SaveFormat::snapshot;
    replaces_input_ = !continues_itself && names_.is_input(name) && fs::exists(name);
    if (replaces_input_) const AtomicFile backup_is_writable(names_.unused_backup_name(name));
  }

  const SizeBounds size = saved_size(name, config, request_.fields.size());
  const std::optional<fs::space_info> disk = disk_of(name);
  if (!disk) return;
  const double backup = replaces_input_ ? static_cast<double>(fs::file_size(name)) : 0;
  const auto free = static_cast<double>(disk->free);
  if (size.lower + backup > free) {
    throw std::runtime_error(fmt::format("cannot write {}: it needs at least {}, and the disk has {} free",
                                         quote(name), format_bytes(size.lower + backup), format_bytes(free)));
  }
  // The upper bound is loose, so the log always gets a tenth of the space.
  const std::optional<fs::space_info> log_disk = request_.log ? disk_of(*request_.log) : std::nullopt;
  if (log_disk && log_disk->capacity == disk->capacity)
    space_for_save_ = std::min(size.upper + backup, 0.9 * static_cast<double>(log_disk->available));
}

void OutputPlan::use_log(const std::function<void(RunLog&)>& use) {
  if (!log_ || log_error_) return;
  try {
    use(*log_);
  } catch (const NotFinite&) {
    throw;
  } catch (const std::exception& error) {
    if (!request_.save) throw;
    log_error_ = std::current_exception();
    remark_(fmt::format("the run goes on without its log: {}", error.what()));
  }
}

void OutputPlan::begin(Simulation& simulation) {
  if (series_) {
    series_->begin(names_, remark_);
    if (series_->first_step() % request_.every.value() == 0) series_->add(series_->first_step(), simulation);
  }
  use_log([&](RunLog& log) {
    log.begin(simulation, series_ ? series_->first_step() : 0, series_ ? series_->time_offset() : 0, names_,
              remark_);
  });
}

void OutputPlan::after_step(std::int64_t steps, Simulation& simulation, double step_ms) {
  if (series_ && (series_->first_step() + steps) % request_.every.value() == 0)
    series_->add(series_->first_step() + steps, simulation);
  if (!log_ || !log_->count_step(steps, step_ms)) return;
  use_log([&](RunLog& log) {
    const std::optional<fs::space_info> disk =
        space_for_save_ > 0 ? disk_of(request_.log.value()) : std::nullopt;
    if (disk && static_cast<double>(disk->available) < space_for_save_)
      throw std::runtime_error(fmt::format("cannot write {}: the space left on the disk is needed for {}",
                                           quote(request_.log.value()), quote(request_.save.value())));
    log.add_row(steps, simulation);
  });
}

std::int64_t OutputPlan::steps_to_output(std::int64_t steps) const {
  const std::int64_t to_row = log_ ? log_->steps_to_row(steps) : std::numeric_limits<std::int64_t>::max();
  if (!series_) return to_row;
  return std::min(to_row, request_.every.value() - (series_->first_step() + steps) % request_.every.value());
}

void OutputPlan::save(const std::function<void(const fs::path&)>& write) {
  const std::string& name = request_.save.value();
  if (std::exchange(replaces_input_, false)) {
    remark_(fmt::format("saving replaces the input {}, so its old contents are kept as {}", quote(name),
                        quote(names_.back_up(name).string())));
  }
  write(name);
}

void OutputPlan::save_state(std::int64_t steps, Simulation& simulation) {
  if (series_) {
    series_->add(series_->first_step() + steps, simulation);
    series_->write_index();
  } else if (request_.save) {
    save([&](const fs::path& path) { save_with_fields(path, simulation, request_.fields); });
  }
}

void OutputPlan::finish(std::int64_t steps, Simulation& simulation) {
  try {
    save_state(steps, simulation);
  } catch (...) {
    // The fields may be what did not fit, in memory or on the disk.
    if (series_ || !request_.fields.empty()) {
      request_.fields.clear();
      abandon(steps, simulation);
    }
    throw;
  }
  if (log_error_) std::rethrow_exception(log_error_);
  if (!log_) return;
  log_->add_row(steps, simulation);
  log_->finish();
}

// NOLINTNEXTLINE(bugprone-exception-escape): `remark_` is never empty
void OutputPlan::abandon(std::int64_t steps, Simulation& simulation) noexcept {
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      remark_(error.what());
    }
  };
  attempt([&] {
    if (!request_.save || steps == 0 || !simulation.totals().finite()) return;
    save_state(steps, simulation);
    remark_(fmt::format("the run failed, but its particles at time {:g} were saved", simulation.time()));
  });
  if (series_) attempt([&] { series_->write_index(); });
}

}  // namespace motes
