#pragma once

#include <imgui.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/base/timeline.hpp"
#include "sim/core/execution_config.hpp"

namespace motes::ui {

constexpr ImU32 rgb(std::uint32_t hex, std::uint32_t alpha = 255) {
  return IM_COL32(hex >> 16U & 0xFFU, hex >> 8U & 0xFFU, hex & 0xFFU, alpha);
}

constexpr ImU32 with_alpha(ImU32 colour, std::uint32_t alpha) {
  return (colour & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

inline constexpr ImU32 bright = rgb(0xF2F5FA);
inline constexpr ImU32 muted = rgb(0x9AA6BC);
inline constexpr ImU32 accent = rgb(0x56B4E9);
inline constexpr ImU32 caution = rgb(0xF5C451);
inline constexpr ImU32 ink = rgb(0x0B0F19);

ImU32 colour_of(Stage stage);
ImU32 colour_of(const ExecutionConfig& execution);

// Adds the fonts: for text, for code and for emphasis, in that order. `fallback` is the bytes of a font for the
// characters that they lack, or empty. It must outlive Dear ImGui.
void load_fonts(std::string_view fallback);

// The distinct characters of `words` that the font for text cannot show.
std::u32string missing_characters(std::string_view words);

// At a scale of 1, text is 16 pixels high.
void apply_theme(float scale, bool high_contrast);

// The layout's unit: the height of ordinary text.
inline float em(float count) {
  return count * ImGui::GetIO().Fonts->Fonts.front()->LegacySize;
}

}  // namespace motes::ui
