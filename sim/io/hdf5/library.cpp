#include "sim/io/hdf5/library.hpp"

#include <array>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/hdf5.hpp"

namespace motes {

void require_hdf5() {}

namespace hdf5 {
namespace {

// The library's own state is global, and not every build of it is thread-safe.
std::mutex& library_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

void fail(const std::string& action) {
  std::array<char, 200> reason{};
  // The first entry is the innermost, and the most specific.
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) std::string_view(error->desc).copy(static_cast<char*>(text), 199);
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, reason.data());
  throw InputError("cannot " + action + ": " + printable(reason.data()));
}

ExclusiveUse::ExclusiveUse() : lock_(library_mutex()) {
  check(H5Eget_auto2(H5E_DEFAULT, &print_, &print_data_), "start HDF5");
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "start HDF5");
}

ExclusiveUse::~ExclusiveUse() {
  H5Eset_auto2(H5E_DEFAULT, print_, print_data_);
}

Handle file_access_list() {
  Handle list(H5Pcreate(H5P_FILE_ACCESS), "start HDF5");
  check(H5Pset_file_locking(list.id(), false, true), "start HDF5");
  return list;
}

std::pair<Handle, Handle> select_rows(const Handle& dataset, hsize_t first, hsize_t count, hsize_t columns) {
  Handle in_file(H5Dget_space(dataset.id()), "select rows");
  const std::array<hsize_t, 2> start{first, 0};
  const std::array size{count, columns};
  check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr),
        "select rows");
  const int rank = check(H5Sget_simple_extent_ndims(in_file.id()), "select rows");
  return {std::move(in_file), Handle(H5Screate_simple(rank, size.data(), nullptr), "select rows")};
}

}  // namespace hdf5
}  // namespace motes
