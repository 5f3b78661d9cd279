#include "app/ui/lecture_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/ui/chart_view.hpp"
#include "sim/base/text.hpp"

namespace motes::ui {
namespace {

// The largest font size, up to `largest`, at which the text fits the remaining space.
float fitting_size(std::string_view all, float largest) {
  const Font font = Font::for_code(1);
  const ImVec2 needed = ImGui::CalcTextSize(std::string(all).c_str());
  const ImVec2 room = ImGui::GetContentRegionAvail();
  return std::clamp(0.96F * std::min(room.x / std::max(needed.x, 1.0F), room.y / std::max(needed.y, 1.0F)),
                    0.6F, largest);
}

double highest(const std::vector<ShownSeries>& all) {
  double largest = 1e-300;
  for (const ShownSeries& series : all)
    largest = std::max(largest, std::ranges::max(series.points, {}, &Reading::y).y);
  return largest;
}

void bars(const Figure& figure, const std::vector<ShownSeries>& all) {
  const float row = std::min(ImGui::GetContentRegionAvail().y / static_cast<float>(all.size()), em(6));
  const Font font(std::min(row / em(2.3F), 1.75F), false);
  const float top = ImGui::GetCursorPosY();
  for (std::size_t k = 0; k < all.size(); ++k) {
    const double value = all[k].points.front().y;
    ImGui::SetCursorPosY(top + row * static_cast<float>(k));
    text(all[k].label, all[k].wrong ? rgb(colour_of(all[k], 0)) : bright);
    ImGui::SameLine();
    right_aligned(format_reading(value, figure.unit));
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 end{
        corner.x + std::max(ImGui::GetContentRegionAvail().x * static_cast<float>(value / highest(all)), 2.0F),
        corner.y + 0.3F * row};
    ImGui::GetWindowDrawList()->AddRectFilled(corner, end,
                                              rgb(colour_of(all[k], 0), all[k].recorded ? 130 : 255));
  }
}

void timeline(const std::vector<ShownSeries>& all) {
  const Font font(1.3F, false);
  for (std::size_t k = 0; k < all.size(); ++k) {
    text(all[k].label + "  ", rgb(colour_of(all[k], k)));
    ImGui::SameLine();
  }
  ImGui::NewLine();
  right_aligned("The full width is " + format_ms(highest(all)), muted);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const auto x = [&](double ms) { return corner.x + room.x * static_cast<float>(ms / highest(all)); };
  for (std::size_t k = 0; k < all.size(); ++k) {
    const float row = room.y / static_cast<float>(all[k].points.size());
    float y = corner.y;
    for (const Reading& span : all[k].points) {
      ImGui::GetWindowDrawList()->AddRectFilled(
          {x(span.x), y}, {std::max(x(span.y), x(span.x) + 2), y + 0.8F * row}, rgb(colour_of(all[k], k)));
      y += row;
    }
  }
}

void code(const Lesson& lesson, int figure) {
  std::vector<Excerpt> excerpts = excerpts_of(lesson);
  std::erase_if(excerpts, [&](const Excerpt& excerpt) { return excerpt.figure != figure; });
  std::string all;
  for (Excerpt& excerpt : excerpts) {
    excerpt.title =
        excerpt.title == "..." ? "" : fmt::format("{}// {}\n", all.empty() ? "" : "\n", excerpt.title);
    all += excerpt.title + excerpt.code;
  }
  const Font font = Font::for_code(fitting_size(all, 1.5F));
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  for (const Excerpt& excerpt : excerpts) {
    if (!excerpt.title.empty()) text(excerpt.title, accent);
    text(excerpt.code);
  }
  ImGui::PopStyleVar();
}

void question_slide(const Lecture& lecture) {
  ImGui::Dummy({0, em(3)});
  {
    const Font font(3, true);
    paragraph(lecture.lesson().question);
  }
  ImGui::Dummy({0, em(2)});
  const Font font(2.3F, false);
  char letter = 'A';
  for (const std::string_view prediction : lecture.lesson().predictions) {
    text(std::string(1, letter++), accent);
    ImGui::SameLine(em(4));
    text(prediction);
  }
  ImGui::Dummy({0, em(2)});
  text(lecture.measuring() ? "Measuring. Esc cancels." : "Predict, then press PageDown to measure.",
       lecture.measuring() ? caution : muted);
}

void warnings(const LessonResult& result) {
  const Font font(1.15F, true);
  for (const std::string& warning : warnings_of(result.here)) paragraph(warning, caution);
}

void figure_panel(const Figure& figure, const FigurePanel& panel, bool with_heading) {
  if (with_heading) {
    const Font font(1.05F, true);
    paragraph(panel.heading, panel.recorded ? caution : accent);
  }
  if (figure.kind == Figure::Kind::lines) {
    show_chart("##lesson", chart_of(figure, panel.series), ImGui::GetContentRegionAvail().y, true,
               with_heading ? 1 : 1.3F);
  } else {
    figure.kind == Figure::Kind::bars ? bars(figure, panel.series) : timeline(panel.series);
  }
}

// One above the other, each in a frame and with its own scale.
void figure_panels(const Figure& figure, const std::vector<FigurePanel>& panels, bool with_headings) {
  const auto weight = [&](const FigurePanel& panel) {
    return figure.kind == Figure::Kind::bars ? 1.2F + static_cast<float>(panel.series.size()) : 1.0F;
  };
  float weight_left = 0;
  for (const FigurePanel& panel : panels) weight_left += weight(panel);
  for (const FigurePanel& panel : panels) {
    const float height = ImGui::GetContentRegionAvail().y * weight(panel) / weight_left;
    weight_left -= weight(panel);
    if (ImGui::BeginChild(panel.heading.c_str(), {0, height},
                          with_headings ? ImGuiChildFlags_FrameStyle : ImGuiChildFlags_None,
                          ImGuiWindowFlags_NoScrollbar))
      figure_panel(figure, panel, with_headings);
    ImGui::EndChild();
  }
}

void figure_slide(const Lesson& lesson, const LessonResult& result, int index) {
  const Figure& figure = lesson.figures.at(static_cast<std::size_t>(index));
  const std::vector<FigurePanel> panels = panels_of(result, index);
  warnings(result);
  {
    const Font font(2, true);
    paragraph(figure.title);
  }
  const bool has_code = std::ranges::count(excerpts_of(lesson), index, &Excerpt::figure) > 0;
  if (ImGui::BeginChild("figure", {has_code ? 0.53F * ImGui::GetContentRegionAvail().x : 0, 0})) {
    if (panels.empty()) text("This could not be measured here.", muted);
    figure_panels(figure, panels, result.recorded.has_value());
  }
  ImGui::EndChild();
  if (!has_code) return;
  ImGui::SameLine(0, em(1.5F));
  if (ImGui::BeginChild("code")) code(lesson, index);
  ImGui::EndChild();
}

void explanation_slide(const Lesson& lesson, const LessonResult& result) {
  const std::vector<Explanation> parts = explanations_of(lesson, result);
  warnings(result);
  // Choose the font size at which the text about fills the slide.
  float letters = 0;
  for (const Explanation& part : parts) {
    letters += 150 + 60 * static_cast<float>(part.printed.size());
    for (const std::string& sentence : part.sentences) letters += 60 + static_cast<float>(sentence.size());
  }
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const float size =
      std::clamp(std::sqrt(room.x * room.y / (0.68F * std::max(letters, 1.0F))) / em(1), 0.9F, 2.8F);
  for (const Explanation& part : parts) {
    {
      const Font font(0.65F * size, true);
      paragraph(part.heading, part.recorded ? caution : accent);
    }
    for (const std::string& line : part.printed) {
      const Font font = Font::for_code(0.65F * size);
      text(line, muted);
    }
    const Font font(size, false);
    for (const std::string& sentence : part.sentences) {
      paragraph(sentence);
      ImGui::Dummy({0, em(0.3F * size)});
    }
  }
}

}  // namespace

void build_lecture(Lecture& lecture, WidgetBounds& widget_bounds) {
  const std::vector<std::string_view> names = names_of(lecture.lessons(), &Lesson::name);
  ImGui::SetNextItemWidth(em(11));
  if (std::size_t index = lecture.index(); choose("##lesson", index, names)) lecture.open(names[index]);
  ImGui::SameLine();
  text(fmt::format("Lesson {} of {}, slide {} of {}", lecture.index() + 1, names.size(), lecture.slide() + 1,
                   lecture.last_slide() + 1),
       muted);
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - em(15) -
                       2 * ImGui::GetStyle().ItemSpacing.x);
  if (ImGui::Button("Back", {em(5), 0})) lecture.back();
  ImGui::SameLine();
  if (choice_button("Next", true, accent, {em(5), 0})) lecture.forward();
  mark(widget_bounds, "next");
  ImGui::SameLine();
  if (ImGui::Button("Close", {em(5), 0})) lecture.close();
  ImGui::Dummy({0, em(0.4F)});

  const std::optional<LessonResult>& result = lecture.result();
  if (lecture.slide() == 0 || !result) {
    question_slide(lecture);
  } else if (lecture.slide() < lecture.last_slide()) {
    figure_slide(lecture.lesson(), *result, lecture.slide() - 1);
  } else {
    explanation_slide(lecture.lesson(), *result);
  }
}

}  // namespace motes::ui
