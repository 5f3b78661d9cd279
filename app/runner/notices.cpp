#include "app/runner/notices.hpp"

#include <algorithm>

namespace motes {

void NoticeQueue::post(Notice notice) {
  if (notice.topic.empty()) notice.topic = notice.text;
  const auto earlier = std::ranges::find(notices_, notice.topic, &Notice::topic);
  if (earlier == notices_.end()) {
    notices_.push_back(std::move(notice));
  } else {
    *earlier = std::move(notice);
  }
}

void NoticeQueue::dismiss(std::string_view topic) {
  std::erase_if(notices_, [&](const Notice& notice) { return notice.topic == topic; });
}

void NoticeQueue::update(double now_ms) {
  std::erase_if(notices_, [&](const Notice& notice) {
    const double reading_ms = 2000 + 60.0 * static_cast<double>(notice.text.size());
    return !notice.sticky && now_ms - notice.shown_since_ms.value_or(now_ms) > reading_ms;
  });
  int shown = 0;
  for (Notice& notice : notices_) {
    if (notice.sticky || ++shown <= max_shown) notice.shown_since_ms = notice.shown_since_ms.value_or(now_ms);
  }
}

std::string NoticeQueue::text() const {
  std::string joined;
  for (const Notice& notice : notices_) joined += (joined.empty() ? "" : "\n") + notice.text;
  return joined;
}

}  // namespace motes
