#pragma once

#include <memory>

#include "sim/core/mesh.hpp"

namespace motes {

// Closes a mesh, measures it and computes its distance field. The result does not depend on the number of
// threads. Throws InputError if the mesh is open or damaged.
std::shared_ptr<const SolidMesh> make_solid_mesh(const TriangleMesh& triangles);

}  // namespace motes
