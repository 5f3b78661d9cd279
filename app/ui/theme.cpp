#include "app/ui/theme.hpp"

#include <implot.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/lab/colours.hpp"
#include "embedded/fonts.hpp"

namespace motes::ui {

ImU32 colour_of(Stage stage) {
  return rgb(hex_colour(stage));
}
ImU32 colour_of(const ExecutionConfig& execution) {
  return rgb(hex_colour(execution));
}

void load_fonts(std::string_view fallback) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  const auto add = [&](std::string_view bytes, bool merged) {
    if (bytes.empty()) return;
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.MergeMode = merged;
    // The atlas only reads it.
    atlas.AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()), 0, &config);
  };
  for (const EmbeddedFile& font : embedded::fonts()) {
    add(font.bytes, false);
    add(fallback, true);
  }
  if (!atlas.Fonts.empty()) return;
  atlas.AddFontDefault();
  add(fallback, true);
}

std::u32string missing_characters(std::string_view words) {
  ImFont& font = *ImGui::GetIO().Fonts->Fonts.front();
  std::u32string missing;
  for (const char32_t character : utf8::utf8to32(utf8::replace_invalid(words))) {
    const bool shown = character < U' ' || (character <= IM_UNICODE_CODEPOINT_MAX &&
                                            font.IsGlyphInFont(static_cast<ImWchar>(character)));
    if (!shown && missing.find(character) == std::u32string::npos) missing += character;
  }
  return missing;
}

void apply_theme(float scale, bool high_contrast) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {14, 12};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {6, 6};
  style.CellPadding = {3, 1};
  style.WindowRounding = 10;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 5;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = std::round(16 * scale);
  // `em` reads it here, because pushing a font changes the style's.
  ImGui::GetIO().Fonts->Fonts.front()->LegacySize = style.FontSizeBase;
  style.DisabledAlpha = 0.4F;

  const auto set_colour = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set_colour(bright, {ImGuiCol_Text});
  const ImU32 secondary = high_contrast ? bright : muted;
  set_colour(secondary, {ImGuiCol_TextDisabled});
  set_colour(high_contrast ? rgb(0) : rgb(0x0E1320, 222), {ImGuiCol_WindowBg});
  set_colour(rgb(0x182032, 250), {ImGuiCol_PopupBg});
  set_colour(rgb(0x232D44),
             {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Separator, ImGuiCol_Tab});
  set_colour(rgb(0x31405F), {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
                             ImGuiCol_Border, ImGuiCol_TabHovered});
  set_colour(rgb(0x3C4F76),
             {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TabSelected});
  set_colour(accent, {ImGuiCol_SliderGrabActive, ImGuiCol_CheckMark});
  set_colour(rgb(0x3F86B5), {ImGuiCol_SliderGrab, ImGuiCol_PlotHistogram});
  set_colour(0, {ImGuiCol_ScrollbarBg});
  if (high_contrast) {
    style.WindowBorderSize = style.FrameBorderSize = std::max(std::round(scale), 1.0F);
    set_colour(muted, {ImGuiCol_Border});
  }

  ImPlotStyle& plot = ImPlot::GetStyle();
  plot.PlotPadding = {0, 4 * scale};
  plot.LabelPadding = {4 * scale, 3 * scale};
  plot.LegendPadding = {4 * scale, 4 * scale};
  plot.LegendInnerPadding = {4 * scale, 2 * scale};
  plot.LegendSpacing = {5 * scale, scale};
  plot.PlotMinSize = {1, 1};
  plot.PlotBorderSize = 0;
  plot.MajorTickLen = plot.MinorTickLen = {0, 0};
  plot.Colors[ImPlotCol_FrameBg] = plot.Colors[ImPlotCol_LegendBorder] = {0, 0, 0, 0};
  plot.Colors[ImPlotCol_PlotBg] = ImGui::ColorConvertU32ToFloat4(with_alpha(ink, 150));
  plot.Colors[ImPlotCol_LegendBg] = ImGui::ColorConvertU32ToFloat4(with_alpha(ink, 170));
  plot.Colors[ImPlotCol_AxisText] = ImGui::ColorConvertU32ToFloat4(secondary);
  plot.Colors[ImPlotCol_AxisGrid] = ImGui::ColorConvertU32ToFloat4(with_alpha(muted, 36));
}

}  // namespace motes::ui
