#include "app/lab/html.hpp"

#include <fmt/format.h>

#include "embedded/report_style.hpp"

namespace motes::html {

std::string element(std::string_view tag, std::string_view text, std::string_view style) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     escape_html(text));
}

std::string table(const Row& header, const std::vector<Row>& rows, std::string_view style) {
  const auto row_of = [](const Row& cells, std::string_view tag) {
    std::string html = "<tr>";
    for (const std::string& cell : cells) html += element(tag, cell);
    return html + "</tr>";
  };
  std::string html = fmt::format(R"(<div class="scroll"><table class="{}">{})", style, row_of(header, "th"));
  for (const Row& row : rows) html += row_of(row, "td");
  return html + "</table></div>";
}

std::string skipped_files(std::span<const std::string> messages) {
  std::string html;
  for (const std::string& message : messages) html += element("p", "Skipped " + message, "warning");
  return html;
}

std::string page(std::string_view title, std::string_view body, Theme theme, std::string_view meta,
                 std::string_view style) {
  return fmt::format(
      "{}{}<meta name=\"viewport\" content=\"width=device-width, "
      "initial-scale=1\">{}<style>\n{}</style></head>\n"
      "<body class=\"{} {}\"><main>\n{}</main></body></html>\n",
      page_start, meta, element("title", title), embedded::report_style().front().bytes,
      theme_names.at(static_cast<std::size_t>(theme)), style, body);
}

}  // namespace motes::html
