#pragma once

#include "render/renderer.hpp"

namespace motes::ui {

// Writes the names of the scene's globes beside them, under all panels. `surface` is the framebuffer's size.
void build_body_labels(const Renderer& renderer, gl::Size surface);

}  // namespace motes::ui
