#include "app/cli/save_output.hpp"

#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "sim/base/error.hpp"
#include "sim/scenes/save.hpp"

namespace motes::cli {

SaveOutput::SaveOutput(const RunOptions& options, const SimulationConfig& config) : options_(&options) {
  if (options.every && !options.save) throw InputError("--every needs --save, such as --save out.vtu");
  if (!options.save) return;
  const std::filesystem::path path = *options.save;
  if (options.every) {
    if (save_format_of(path) == SaveFormat::scene)
      throw InputError("a scene does not change as it runs, so it takes no --every");
    if (!series_.emplace(*options.save).is_numbered())
      series_.emplace(std::filesystem::path(path).replace_extension().string() + "_", 6,
                      path.extension().string());
    index_name_ = NumberedName(*options.save).without_number() + ".series";
    if (std::filesystem::path(series_->with(0)).parent_path() !=
        std::filesystem::path(series_->with(1)).parent_path())
      throw InputError("the number belongs in the file's name, not in a folder's");
  }
  const AtomicFile writable(series_ ? series_->with(0) : *options.save);
  for (const std::string& caution : check_saving(path, config)) remark(caution);
}

void SaveOutput::at_step(std::int64_t step, const Simulation& simulation) {
  if (series_ && step % options_->every.value() == 0) add_to_series(step, simulation);
}

void SaveOutput::finish(std::int64_t steps, const Simulation& simulation) {
  if (!series_ && options_->save) save(*options_->save, simulation);
  if (series_ && steps % options_->every.value() != 0) add_to_series(steps, simulation);
}

void SaveOutput::add_to_series(std::int64_t step, const Simulation& simulation) {
  const std::filesystem::path path = series_->with(step);
  require_distinct({options_->file, path.string()});
  save(path, simulation);
  // The index never names a file that is not whole, wherever the run is stopped.
  index_["files"].push_back({{"name", path.filename().string()}, {"time", simulation.time()}});
  write_file(index_name_, dump(index_));
}

}  // namespace motes::cli
