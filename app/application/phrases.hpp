#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace motes {

// The words of the tour, the race and the visitors' screen, by key. A playlist may replace any of them.
class Phrases {
 public:
  using Table = std::map<std::string, std::string, std::less<>>;
  using Values = std::initializer_list<std::pair<std::string_view, std::string>>;

  Phrases();

  // Throws InputError if `text` has a {placeholder} that the English phrase lacks.
  void set(const std::string& key, std::string text);

  // With its placeholders filled in.
  [[nodiscard]] std::string operator()(std::string_view key, Values values = {}) const;

  [[nodiscard]] const Table& all() const { return table_; }

 private:
  Table table_;
};

}  // namespace motes
