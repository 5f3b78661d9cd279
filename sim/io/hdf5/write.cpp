#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "sim/base/error.hpp"
#include "sim/io/hdf5.hpp"
#include "sim/io/hdf5/library.hpp"

namespace motes {
namespace hdf5 {
namespace {

constexpr const char* writing = "write the HDF5 file";

Handle make_group(const Handle& file, const std::string& name) {
  return {H5Gcreate2(file.id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), writing};
}

// One value is stored as a scalar.
void add_attribute(const Handle& group, const char* name, hid_t stored_type,
                   const std::vector<double>& values) {
  const hsize_t count = values.size();
  const Handle space(H5Screate_simple(count == 1 ? 0 : 1, &count, nullptr), writing);
  const Handle attribute(H5Acreate2(group.id(), name, stored_type, space.id(), H5P_DEFAULT, H5P_DEFAULT),
                         writing);
  check(H5Awrite(attribute.id(), H5T_NATIVE_DOUBLE, values.data()), writing);
}

void write_header(const Handle& file, const BodyStream& bodies, const std::vector<double>& counts) {
  const Handle header = make_group(file, "Header");
  const std::vector<double> zeros(counts.size());
  add_attribute(header, "NumPart_ThisFile", H5T_STD_U32LE, counts);
  add_attribute(header, "NumPart_Total", H5T_STD_U32LE, counts);
  add_attribute(header, "NumPart_Total_HighWord", H5T_STD_U32LE, zeros);
  add_attribute(header, "MassTable", H5T_IEEE_F64LE, zeros);
  add_attribute(header, "Time", H5T_IEEE_F64LE, {bodies.time});
  add_attribute(header, "HubbleParam", H5T_IEEE_F64LE, {1});
  for (const char* const name : {"Redshift", "BoxSize", "Omega0", "OmegaLambda"})
    add_attribute(header, name, H5T_IEEE_F64LE, {0});
  for (const char* const name : {"NumFilesPerSnapshot", "Flag_DoublePrecision"})
    add_attribute(header, name, H5T_STD_I32LE, {1});
  if (bodies.gravitational_constant)
    add_attribute(make_group(file, "Parameters"), "GravityConstantInternal", H5T_IEEE_F64LE,
                  {*bodies.gravitational_constant});
}

// The datasets of one particle type, which are filled a chunk at a time.
class TypeWriter {
 public:
  TypeWriter(const Handle& file, int type, hsize_t count, const BodyStream& bodies)
      : type_(type),
        bodies_(&bodies),
        group_(make_group(file, fmt::format("PartType{}", type))),
        count_(count) {
    for (const auto& [name, columns] : {std::pair{"Coordinates", 3}, {"Velocities", 3}, {"Masses", 1}})
      add_dataset(name, H5T_IEEE_F64LE, columns);
    const bool has_negative = std::ranges::any_of(bodies.ids, [](std::int64_t id) { return id < 0; });
    add_dataset("ParticleIDs", has_negative ? H5T_STD_I64LE : H5T_STD_U64LE, 1);
    for (const FieldValues& field : bodies.fields) {
      std::string name(name_of(field.field));
      name.front() = static_cast<char>(std::toupper(name.front()));
      add_dataset(name, field.field == ParticleField::group ? H5T_STD_I32LE : H5T_IEEE_F64LE,
                  field.components());
    }
  }

  // Takes those of the chunk that are of its type.
  void append(std::size_t first, std::span<const Body> chunk) {
    std::vector<Vec3d> positions;
    std::vector<Vec3d> velocities;
    std::vector<double> masses;
    std::vector<std::int64_t> ids;
    std::vector<std::vector<double>> fields(bodies_->fields.size());
    for (std::size_t i = first; i < first + chunk.size(); ++i) {
      if ((bodies_->types.empty() ? 1 : bodies_->types[i]) != type_) continue;
      positions.push_back(chunk[i - first].position);
      velocities.push_back(chunk[i - first].velocity);
      masses.push_back(chunk[i - first].mass);
      ids.push_back(bodies_->id(i));
      for (std::size_t k = 0; k < fields.size(); ++k) {
        const FieldValues& field = bodies_->fields[k];
        std::copy_n(&field.values[i * field.components()], field.components(), std::back_inserter(fields[k]));
      }
    }
    if (ids.empty()) return;
    const auto write = [&](std::size_t dataset, hid_t type, const void* values, hsize_t columns) {
      const auto [in_file, in_memory] = select_rows(datasets_[dataset], written_, ids.size(), columns);
      check(H5Dwrite(datasets_[dataset].id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values),
            writing);
    };
    write(0, H5T_NATIVE_DOUBLE, positions.data(), 3);
    write(1, H5T_NATIVE_DOUBLE, velocities.data(), 3);
    write(2, H5T_NATIVE_DOUBLE, masses.data(), 1);
    write(3, H5T_NATIVE_INT64, ids.data(), 1);
    for (std::size_t k = 0; k < fields.size(); ++k)
      write(4 + k, H5T_NATIVE_DOUBLE, fields[k].data(), bodies_->fields[k].components());
    written_ += ids.size();
  }

  // Closing a dataset writes what it has buffered.
  void close() {
    for (Handle& dataset : datasets_) dataset.close(writing);
  }

 private:
  void add_dataset(const std::string& name, hid_t type, hsize_t columns) {
    const std::array size{count_, columns};
    const Handle space(H5Screate_simple(columns == 1 ? 1 : 2, size.data(), nullptr), writing);
    datasets_.emplace_back(
        H5Dcreate2(group_.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
        writing);
  }

  int type_;
  const BodyStream* bodies_;
  Handle group_;
  hsize_t count_;
  hsize_t written_ = 0;
  std::vector<Handle> datasets_;
};

void write_types(const Handle& file, const BodyStream& bodies) {
  std::vector<double> counts(6);
  if (bodies.types.empty()) counts[1] = static_cast<double>(bodies.count);
  for (const std::uint8_t type : bodies.types) {
    counts.resize(std::max<std::size_t>(counts.size(), type + 1));
    ++counts[type];
  }
  write_header(file, bodies, counts);
  std::vector<TypeWriter> writers;
  for (int type = 0; type < std::ssize(counts); ++type) {
    if (counts[type] > 0) writers.emplace_back(file, type, static_cast<hsize_t>(counts[type]), bodies);
  }
  bodies.for_chunks([&](std::int64_t first, std::span<const Body> chunk) {
    constexpr std::size_t at_once = 1 << 16;
    for (std::size_t done = 0; done < chunk.size(); done += at_once) {
      for (TypeWriter& writer : writers)
        writer.append(static_cast<std::size_t>(first) + done,
                      chunk.subspan(done, std::min(at_once, chunk.size() - done)));
    }
  });
  for (TypeWriter& writer : writers) writer.close();
}

}  // namespace
}  // namespace hdf5

void write_hdf5(const AtomicFile& file, const BodyStream& bodies) {
  const hdf5::ExclusiveUse exclusive;
  try {
    const hdf5::Handle access = hdf5::file_access_list();
    // The formats of HDF5 1.8, which every reader in use has.
    hdf5::check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18), hdf5::writing);
    hdf5::Handle created(H5Fcreate(file.draft().string().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()),
                         hdf5::writing);
    hdf5::write_types(created, bodies);
    created.close(hdf5::writing);
  } catch (const InputError& error) {
    throw std::runtime_error(error.what());  // a full disk is not bad input
  }
}

}  // namespace motes
