#include "sim/core/body.hpp"

namespace motes {

// Not inline, since the application that calls it is only lightly optimised.
void Totals::add(std::span<const Body> bodies) {
  for (const Body& body : bodies) add(body);
}

}  // namespace motes
