// From the responses of the Neocognitron's last planes to a class.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "sinew/sinew.hpp"

namespace sinew {

/// The answers for a batch of images.
struct recognition {
  /// The answer where no plane responds.
  static constexpr std::int32_t unknown = -1;

  vector<std::int32_t> labels;
  /// The share of an image that its class's two best planes explain, or 0 for `unknown`.
  vector<float> scores;
};

/// The last layer's planes by class, and how alike the planes of one class are.
struct plane_classes {
  vector<std::int32_t> labels;  ///< Each class's label, in rising order.
  /// A row of planes for each class, filled up with -1.
  matrix<std::int32_t> members;
  /// G between each plane and each member of its class.
  matrix<float> likeness;
};

namespace detail {

/// `unit_seeds` has a row for each of the planes' `labels`.
inline plane_classes group_planes(const std::vector<std::int32_t>& labels,
                                  const matrix<float>& unit_seeds) {
  std::map<std::int32_t, std::vector<std::int32_t>> planes;
  std::size_t widest = 0;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    planes[labels[k]].push_back(static_cast<std::int32_t>(k));
    widest = std::max(widest, planes[labels[k]].size());
  }
  std::vector<std::int32_t> names, members, class_of(labels.size());
  for (const auto& [label, own] : planes) {
    for (const std::int32_t k : own)
      class_of[static_cast<std::size_t>(k)] = static_cast<std::int32_t>(names.size());
    names.push_back(label);
    members.insert(members.end(), own.begin(), own.end());
    members.resize(names.size() * widest, -1);
  }
  const matrix<std::int32_t> table(names.size(), widest, members);
  const auto classmates = unit_seeds[table[vector<std::int32_t>(class_of)]];
  return {vector<std::int32_t>(names), table, sum<2>(expand_dims<1>(unit_seeds) * classmates)};
}

/// `r` has each plane's greatest response, an image a row. `theta` is the planes' own.
inline recognition decide(const matrix<float>& r, const plane_classes& classes, double theta) {
  // Above this a second plane is a copy of the first, and would only add rounding errors.
  constexpr double most_likeness = 0.9999;

  const auto own = take<1>(r, classes.members);  // By image, class and member.
  const auto t = where(own > 0, theta + (1 - theta) * own, 0);
  const auto first_of_class = iota<std::int64_t>(classes.members.rows()) * classes.members.cols();
  const auto g = classes.likeness[reshape(classes.members, -1)[first_of_class + argmax<2>(t)]];
  const auto best = max<2>(t);
  const auto rest = t - g * expand_dims<2>(best);
  const auto score =
      square(best) + max<2>(where(rest > 0 && g < most_likeness, square(rest) / (1 - g * g), 0));
  const auto highest = max<1>(score);
  return {.labels = where(highest > 0, classes.labels[argmax<1>(score)], recognition::unknown),
          .scores = highest};
}

}  // namespace detail
}  // namespace sinew
