#include "app/ui/notice_panel.hpp"

#include <vector>

#include "sim/base/text.hpp"

namespace motes::ui {

void build_notices(NoticeQueue& notices, SimulationRunner& runner, WidgetBounds& widget_bounds) {
  std::vector<Notice> shown = notices.all();
  std::erase_if(shown, [](const Notice& notice) { return !notice.shown_since_ms; });
  for (const Notice& notice : shown) {
    if (&notice != shown.data()) ImGui::Separator();
    paragraph(notice.text, caution);
    ImGui::PushID(notice.topic.c_str());
    if (notice.offer) {
      if (ImGui::Button(("Use " + format_count(notice.offer->count)).c_str())) {
        runner.request(*notice.offer);
        notices.dismiss(notice.topic);
      }
      mark(widget_bounds, "offer");
      ImGui::SameLine();
    }
    if (notice.sticky && ImGui::Button("Dismiss")) notices.dismiss(notice.topic);
    ImGui::PopID();
  }
}

}  // namespace motes::ui
