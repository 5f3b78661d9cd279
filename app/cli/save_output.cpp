#include "app/cli/save_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/save.hpp"

namespace motes::cli {
namespace {

// NAME.bak, or NAME.bak2 and so on: an earlier backup may be the only copy of the initial conditions.
std::string unused_backup_name(const std::string& name) {
  std::string backup = name + ".bak";
  for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(backup)); ++number)
    backup = fmt::format("{}.bak{}", name, number);
  return backup;
}

void back_up(const std::string& name) {
  const std::string backup = unused_backup_name(name);
  AtomicFile copy(backup);
  std::filesystem::copy_file(name, copy.draft());
  // The copy has the input's permissions, and must be opened for writing to be synced.
  std::filesystem::permissions(copy.draft(), std::filesystem::perms::owner_write,
                               std::filesystem::perm_options::add);
  copy.commit_draft();
  remark(fmt::format("--save replaces the input {}, so its old contents are kept as {}", quote(name),
                     quote(backup)));
}

}  // namespace

SaveOutput::SaveOutput(const RunOptions& options, const OpenedFile& input, const SimulationConfig& config)
    : options_(&options) {
  if (options.every && !options.save) throw InputError("--every needs --save, such as --save out.vtu");
  if (!options.fields.empty() && !options.save)
    throw InputError("--fields needs --save, such as --save out.csv");
  if (!options.save) return;
  const std::string& name = *options.save;
  for (const std::string& caution : check_saving(name, config, options.fields)) remark(caution);
  if (options.every) {
    if (series_.emplace(name, input, config, options.fields);
        options.trace && series_->includes(*options.trace))
      throw InputError(quote(*options.trace) + " is named for both the trace and the series");
    return;
  }
  const AtomicFile writable(name);
  const bool continues_itself =
      input.format == FileFormat::snapshot && save_format_of(name) == SaveFormat::snapshot;
  replaces_input_ = !continues_itself && was_read(name, input);
  if (replaces_input_) const AtomicFile backup_is_writable(unused_backup_name(name));
}

void SaveOutput::at_step(std::int64_t steps, Simulation& simulation) {
  if (!series_) return;
  if (const std::int64_t step = series_->first_step() + steps; step % options_->every.value() == 0)
    series_->add(step, simulation);
}

void SaveOutput::finish(std::int64_t steps, Simulation& simulation) {
  if (series_) {
    series_->add(series_->first_step() + steps, simulation);
    series_->write_index();
  } else if (options_->save) {
    if (replaces_input_) back_up(*options_->save);
    save_with_fields(*options_->save, simulation, options_->fields);
  }
}

void SaveOutput::abandon() noexcept {
  try {
    if (series_) series_->write_index();
  } catch (const std::exception& error) {
    remark(error.what());
  }
}

}  // namespace motes::cli
