#pragma once

#include "app/application/documents.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// Asks what the columns of a table with no header are.
class ColumnPicker {
 public:
  ColumnPicker(Documents& documents, WidgetBounds& widget_bounds)
      : documents_(&documents), widget_bounds_(&widget_bounds) {}

  // While the documents have a question.
  void build();
  [[nodiscard]] float wanted_width() const;

 private:
  void usual_layouts();
  void preview(const AmbiguousColumns::Rows& rows);

  Documents* documents_;
  WidgetBounds* widget_bounds_;
  std::filesystem::path asked_about_;
  std::vector<std::string> names_;
};

}  // namespace motes::ui
