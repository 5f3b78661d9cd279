#pragma once

#include "sim/models/container/grains/params.hpp"
#include "sim/models/container/grid/stepper.hpp"

namespace motes::grains {

// The spins in sorted order, so that a grain reads its neighbours' while they update their own records.
template <class T>
struct SpinCopy {
  const ContactHistory<T>* contacts;
  const std::uint32_t* ids;
  Vec3Array<T> spins;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* /*vertex*/) const {
    spins.set(i, contacts[ids[i]].spin);
  }
};

// Summing the contacts changes their history, which is part of the state. So it is done together with the
// integration, when the step can no longer be abandoned.
template <class T, class Sorted, bool Shapes = true>
struct HistoryStep {
  static constexpr bool has_shapes = Shapes;

  grid::Params<T> params;
  HistoryLaw<T> law;
  Sorted sorted;
  Vec3Array<T> spins;
  std::uint8_t* densities;
  ContactHistory<T>* contacts;
  Particles<T> particles;
  Vec3Array<T> accelerations;  // if these are not null, it stores them and does not integrate

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* vertex) const { step(i, sorted, spins, vertex); }

  // `neighbours` has `ids` and `for_neighbours`, and `sorted_spins` has `get`. Returns the grain's new spin.
  template <class Neighbours, class Spins>
  MOTES_HD Vec3<T> step(std::int64_t i, const Neighbours& neighbours, const Spins& sorted_spins,
                        ParticleVertex* vertex) const {
    const auto own = static_cast<std::uint32_t>(i);
    const Particle<T> self = sorted.particle(own);
    const std::uint32_t id = sorted.ids[own];
    const SummedContacts<T> sum =
        sum_contacts<Shapes>(params, law, neighbours, sorted_spins, own, self, contacts[id]);
    densities[i] = grid::to_byte(Contacts<T>::density(self, sum.neighbours));
    if (accelerations.x != nullptr) {
      accelerations.set(i, sum.acceleration);
    } else {
      grid::integrate<Shapes>(params, self, id, sum.acceleration, particles, i, vertex);
    }
    return sum.spin;
  }

  [[nodiscard]] HistoryStep<T, Sorted, false> without_shapes() const {
    return {params, law, sorted, spins, densities, contacts, particles, accelerations};
  }
};

template <class Loops>
class GrainStepper : public grid::GridStepper<Physics, Loops> {
 public:
  [[nodiscard]] std::size_t scratch_bytes() const final {
    return grid::GridStepper<Physics, Loops>::scratch_bytes() + spins_.bytes();
  }

 protected:
  using T = typename Loops::Element;

  void move(const StepContext& context, const grid::Params<T>& params, VertexRanges ranges) override {
    ContactHistory<T>* const contacts = contacts_in<T>(context.state);
    if (contacts == nullptr) {
      grid::GridStepper<Physics, Loops>::move(context, params, ranges);
      return;
    }
    Loops& loops = this->loops();
    const grid::Results<T> results = this->results();
    // Free solids must act between the contacts and the integration. Without any, the accelerations' memory is
    // free.
    const bool fused = !this->has_bodies();
    const Vec3Array<T> spins = copy_spins(context, fused ? results.acceleration : spare_vectors(context));
    loops.for_each(context, history_task(context.config, fused && ranges.front().vertices != nullptr), ranges,
                   HistoryStep<T, typename Loops::Sorted>{
                       params, Physics::law(context.config, params), loops.sorted(), spins, results.densities,
                       contacts, context.state.particles<T>(), fused ? Vec3Array<T>{} : results.acceleration});
    if (!fused) this->accelerate_and_move(context, params, ranges, spins);
  }

  // Returns `to`.
  Vec3Array<T> copy_spins(const StepContext& context, const Vec3Array<T>& to) {
    const VertexRange all{0, context.state.count};
    this->loops().for_each(context, spin_task(context.config), {&all, 1},
                           SpinCopy<T>{contacts_in<T>(context.state), this->loops().sorted().ids, to});
    return to;
  }

  // One for each grain, and padding for SIMD loads.
  Vec3Array<T> spare_vectors(const StepContext& context) {
    const std::int64_t stride = context.state.count + array_padding;
    if (spins_.fit(context.state.space(), 3 * sizeof(T) * static_cast<std::size_t>(stride))) spins_.clear();
    return vectors_in<T>(spins_, stride);
  }

 private:
  Buffer spins_;
};

}  // namespace motes::grains
