// motes._core: motes::Sim as it is. The package in motes/ gives it its Python interface.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "motes/sim.hpp"

namespace motes::python {
namespace {

namespace nb = nanobind;

// A row per particle: position, velocity and mass.
constexpr std::size_t row_length = 7;
static_assert(sizeof(SimParticle) == row_length * sizeof(double));
using Rows = nb::ndarray<const double, nb::shape<-1, row_length>, nb::c_contig, nb::device::cpu>;

std::vector<SimParticle> particles_of(const Rows& rows) {
  std::vector<SimParticle> particles(rows.shape(0));
  if (!particles.empty()) std::memcpy(particles.data(), rows.data(), rows.nbytes());
  return particles;
}

template <class Owned>
nb::capsule capsule_of(std::unique_ptr<Owned> owned) {
  return {owned.release(), [](void* pointer) noexcept { delete static_cast<Owned*>(pointer); }};
}

// A flat NumPy array that takes over the vector's memory.
template <class Element>
nb::ndarray<nb::numpy, double> to_numpy(std::vector<Element> values) {
  auto owned = std::make_unique<std::vector<Element>>(std::move(values));
  void* const data = owned->data();
  const std::size_t size = owned->size() * sizeof(Element) / sizeof(double);
  return {data, {size}, capsule_of(std::move(owned))};
}

template <class... Access>
nb::object to_dlpack(const SimArray& array) {
  nb::dlpack::dtype type = array.type == SimArray::Type::float32 ? nb::dtype<float>() : nb::dtype<double>();
  // Ids are below 2^31, and PyTorch cannot index with unsigned integers.
  if (array.type == SimArray::Type::uint32) type = nb::dtype<std::int32_t>();
  return nb::cast(nb::ndarray<nb::array_api, Access...>(
      array.data.get(), {static_cast<std::size_t>(array.count)},
      capsule_of(std::make_unique<std::shared_ptr<void>>(array.data)), {}, type,
      array.device ? nb::device::cuda::value : nb::device::cpu::value, array.device.value_or(0)));
}

// Releases the GIL for each call, and refuses a second call during one.
class GuardedSim {
 public:
  template <class... Arguments>
  explicit GuardedSim(const Arguments&... arguments) : sim_(arguments...) {
    sim_.set_interrupt_check([] {
      const nb::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
  }

  template <class Work>
  auto call(const Work& work) {
    const Claim claim(busy_);
    const nb::gil_scoped_release released;
    return work(sim_);
  }

  // For what is too quick to be worth giving up the GIL, which another thread might then keep for milliseconds.
  template <class Work>
  auto read(const Work& work) {
    const Claim claim(busy_);
    return work(sim_);
  }

 private:
  // Made and destroyed with the GIL held.
  class Claim {
   public:
    explicit Claim(bool& busy) : busy_(&busy) {
      if (std::exchange(busy, true))
        throw std::runtime_error("the simulation is in use; only one thread may use it at a time");
    }
    ~Claim() { *busy_ = false; }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    bool* busy_;
  };

  Sim sim_;
  bool busy_ = false;
};

template <class Result, class... Arguments>
auto released(Result (Sim::*method)(Arguments...)) {
  return [method](GuardedSim& self, Arguments... arguments) {
    return self.call([&](Sim& sim) { return (sim.*method)(arguments...); });
  };
}

template <class Result, class... Arguments>
auto released(Result (Sim::*method)(Arguments...) const) {
  return [method](GuardedSim& self, Arguments... arguments) {
    return self.call([&](Sim& sim) { return (sim.*method)(arguments...); });
  };
}

template <class Method>
auto held(Method method) {
  return [method](GuardedSim& self) { return self.read([&](Sim& sim) { return (sim.*method)(); }); };
}

// A SimArchive as plain Python values, which is what a pickle holds.
using ArchiveTuple = std::tuple<nb::bytes, nb::bytes, nb::bytes, std::vector<std::filesystem::path>>;

ArchiveTuple archive_of(GuardedSim& self) {
  const SimArchive archive = released(&Sim::archive)(self);
  const auto bytes = [](const std::string& text) { return nb::bytes(text.data(), text.size()); };
  return {bytes(archive.scene), bytes(archive.state), bytes(archive.initial_state), archive.inputs};
}

void construct_from_archive(GuardedSim* self, const ArchiveTuple& values, const SimOptions& processor) {
  const auto text = [](const nb::bytes& bytes) { return std::string(bytes.c_str(), bytes.size()); };
  const auto& [scene, state, initial_state, inputs] = values;
  const SimArchive archive{text(scene), text(state), text(initial_state), inputs};
  const nb::gil_scoped_release without_gil;
  new (self) GuardedSim(archive, processor);
}

void bind_values(nb::module_& module) {
  nb::class_<SimOptions>(module, "Options")
      .def(nb::init<>())
      .def_rw("scene", &SimOptions::scene)
      .def_rw("file", &SimOptions::file)
      .def_rw("columns", &SimOptions::columns)
      .def_rw("model", &SimOptions::model)
      .def_rw("count", &SimOptions::count)
      .def_rw("backend", &SimOptions::backend)
      .def_rw("precision", &SimOptions::precision)
      .def_rw("threads", &SimOptions::threads)
      .def_rw("device", &SimOptions::device)
      .def_rw("settings", &SimOptions::settings)
      .def_rw("seed", &SimOptions::seed)
      .def_rw("units", &SimOptions::units)
      .def_rw("skip_invalid", &SimOptions::skip_invalid)
      .def_rw("stage_timers", &SimOptions::stage_timers)
      .def("set_particles",
           [](SimOptions& options, const Rows& rows) { options.particles = particles_of(rows); });
  nb::class_<SimSettings>(module, "Settings")
      .def_ro("scene", &SimSettings::scene)
      .def_ro("model", &SimSettings::model)
      .def_ro("backend", &SimSettings::backend)
      .def_ro("precision", &SimSettings::precision)
      .def_ro("step_length", &SimSettings::step_length)
      .def_ro("numbers", &SimSettings::numbers)
      .def_ro("choices", &SimSettings::choices)
      .def_ro("force", &SimSettings::force);
  nb::class_<SimTotals>(module, "Totals")
      .def_ro("centre_of_mass", &SimTotals::centre_of_mass)
      .def_ro("momentum", &SimTotals::momentum)
      .def_ro("angular_momentum", &SimTotals::angular_momentum)
      .def_ro("kinetic_energy", &SimTotals::kinetic_energy);
  nb::class_<SimWarning>(module, "Warning").def_ro("kind", &SimWarning::kind).def_ro("text", &SimWarning::text);
  nb::class_<SimArray>(module, "Array")
      .def_ro("scale", &SimArray::scale)
      .def_ro("offset", &SimArray::offset)
      .def("copy", &copy_of, nb::call_guard<nb::gil_scoped_release>())
      .def("export", [](const SimArray& array, bool writable) {
        return writable ? to_dlpack<>(array) : to_dlpack<nb::ro>(array);
      });
}

void bind_sim(nb::module_& module) {
  nb::class_<GuardedSim>(module, "Sim")
      .def(nb::init<const SimOptions&>(), nb::call_guard<nb::gil_scoped_release>())
      .def("__init__", construct_from_archive)
      .def("archive", archive_of)
      .def("waiting", released(&Sim::waiting))
      .def("step", released(&Sim::step))
      .def("run_until", released(&Sim::run_until))
      .def("set_parameters", released(&Sim::set_parameters))
      .def("set_backend", released(&Sim::set_backend))
      .def("set_count", released(&Sim::set_count))
      .def("reset", released(&Sim::reset))
      .def("totals", released(&Sim::totals))
      .def("potential_energy", released(&Sim::potential_energy))
      .def("gauges", released(&Sim::gauges))
      .def("check_energy", released(&Sim::check_energy))
      .def("array", released(&Sim::array))
      .def("save", released(&Sim::save_with_fields))
      .def("time", held(&Sim::time))
      .def("count", held(&Sim::count))
      .def("processor", held(&Sim::backend))
      .def("settings", held(&Sim::settings))
      .def("field_names", held(&Sim::field_names))
      .def("timings", held(&Sim::timings))
      .def("take_warnings", held(&Sim::take_warnings))
      .def("set_motion",
           [](GuardedSim& self, const Rows& rows) {
             self.call([&](Sim& sim) { sim.set_motion(particles_of(rows)); });
           })
      .def("particles", [](GuardedSim& self) { return to_numpy(released(&Sim::particles)(self)); })
      .def("field", [](GuardedSim& self, const std::string& name) {
        return to_numpy(released(&Sim::field)(self, name));
      });
}

}  // namespace
}  // namespace motes::python

NB_MODULE(_core, module) {  // NOLINT
  // A script's global simulations outlive the module.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = MOTES_VERSION;
  motes::python::bind_values(module);
  motes::python::bind_sim(module);
}
