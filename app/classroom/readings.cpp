#include "app/classroom/readings.hpp"

#include <algorithm>
#include <stdexcept>

namespace motes {

bool Readings::has(std::string_view series) const {
  return std::ranges::find(points, series, &Reading::series) != points.end();
}

double Readings::last(std::string_view series) const {
  const Curve all = curve(series);
  return all.points.at(all.points.size() - 1).kernel_ms;
}

double Readings::at(std::string_view series, double x) const {
  for (const Reading& point : points) {
    if (point.series == series && point.x == x) return point.y;
  }
  throw std::out_of_range("the lesson did not measure " + std::string(series));
}

Curve Readings::curve(std::string_view series) const {
  Curve result;
  for (const Reading& point : points) {
    if (point.series == series) result.points.push_back({point.x, point.y, point.y});
  }
  return result;
}

}  // namespace motes
