// The Neocognitron in plain loops and doubles, trained image by image.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "sinew/algorithms/neocognitron/options.hpp"

namespace sinew::test {

struct plain_planes {
  int side = 0, count = 0;
  std::vector<double> cells;  // By row, column and plane.

  double at(int y, int x, int k) const {
    const bool inside = y >= 0 && y < side && x >= 0 && x < side;
    return inside ? cells.begin()[(y * side + x) * count + k] : 0;
  }
};

class plain_neocognitron {
 public:
  struct plane {
    std::vector<double> a;
    double b = 0;
  };
  std::array<std::vector<plane>, 3> planes;
  std::vector<int> labels;

  /// The two stages learn from the images at `for_stages`.
  plain_neocognitron(const std::vector<plain_planes>& images, const std::vector<int>& given,
                     const std::vector<std::size_t>& for_stages,
                     const neocognitron_options& options)
      : options_(options) {
    for (std::size_t l = 0; l < 2; ++l) {
      for (const std::size_t i : for_stages) grow(l, input_of(l, images[i]));
    }
    for (std::size_t i = 0; i < images.size(); ++i) {
      const std::vector<view> all = views(input_of(2, images[i]), options_.s[2].window);
      const auto side = static_cast<std::size_t>(std::sqrt(all.size()));
      const view& centre = all[side / 2 * side + side / 2];
      if (centre.v == 0) continue;
      planes[2].push_back(seeded(centre, options_.s[2].q));
      labels.push_back(given[i]);
      centres_.push_back(centre);
    }
  }

  /// What S-layer `l` reads, or for 3 what the last one gives.
  plain_planes input_of(std::size_t l, const plain_planes& image) const {
    plain_planes u = contrast(image);
    for (std::size_t k = 0; k < l; ++k) u = k < 2 ? c_cells(s_cells(u, k), k) : s_cells(u, k);
    return u;
  }

  /// The label, or -1, and its score.
  std::pair<int, double> recognise(const plain_planes& image) const {
    const plain_planes last = input_of(3, image);
    std::map<int, std::map<std::size_t, double>> t;  // By class and responding plane.
    for (std::size_t cell = 0; cell < last.cells.size(); ++cell) {
      if (last.cells[cell] == 0) continue;
      double& greatest = t[labels[cell % labels.size()]][cell % labels.size()];
      greatest = std::max(greatest, 0.3 + 0.7 * last.cells[cell]);
    }
    std::pair<int, double> answer{-1, 0};
    for (const auto& [label, own] : t) {
      const auto [i, t_i] = *std::ranges::max_element(own, {}, [](auto p) { return p.second; });
      double second = 0;
      for (const auto& [j, t_j] : own) {
        const double g =
            dot(seeded(centres_[i], 1).a, centres_[j].u) / (centres_[i].v * centres_[j].v);
        if (t_j > g * t_i && g < 0.9999)
          second = std::max(second, std::pow(t_j - g * t_i, 2) / (1 - g * g));
      }
      if (t_i * t_i + second > answer.second) answer = {label, t_i * t_i + second};
    }
    return answer;
  }

 private:
  // What one cell reads, by the window's row and column and plane.
  struct view {
    std::vector<double> u, distance, c;
    double v = 0;
  };

  static double dot(const std::vector<double>& a, const std::vector<double>& b) {
    double total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) total += a[i] * b[i];
    return total;
  }

  static std::vector<view> views(const plain_planes& u, const cell_window& window) {
    const auto area = static_cast<int>(window.area), stride = static_cast<int>(window.stride);
    const auto pad = static_cast<int>(window.pad);
    view blank;
    double total = 0;
    for (int i = 0; i < area * area * u.count; ++i) {
      const int y = i / u.count / area, x = i / u.count % area;
      blank.distance.push_back(std::hypot(y - (area - 1) / 2.0, x - (area - 1) / 2.0));
      total += blank.c.emplace_back(std::pow(0.9, blank.distance.back()));
    }
    for (double& c : blank.c) c *= u.count / total;

    std::vector<view> all;
    for (int top = -pad; top + area <= u.side + pad; top += stride) {
      for (int left = -pad; left + area <= u.side + pad; left += stride) {
        view& seen = all.emplace_back(blank);
        for (int i = 0; const double c : blank.c) {
          const double value =
              u.at(top + i / u.count / area, left + i / u.count % area, i % u.count);
          seen.u.push_back(value);
          seen.v += c * value * value;
          ++i;
        }
        seen.v = std::sqrt(seen.v);
      }
    }
    return all;
  }

  static plane seeded(const view& seed, double q) {
    plane made{seed.u, q * seed.v};
    for (std::size_t i = 0; i < made.a.size(); ++i) made.a[i] *= q * seed.c[i];
    return made;
  }

  void grow(std::size_t l, const plain_planes& u) {
    const s_layer_options& s = options_.s[l];
    std::vector<view> candidates = views(u, s.window);
    const double largest = std::ranges::max(candidates, {}, &view::v).v;
    std::erase_if(candidates, [&](const view& seen) { return seen.v <= s.floor * largest; });
    const auto drop = [&](const plane& p) {
      std::erase_if(candidates, [&](const view& seen) {
        return dot(p.a, seen.u) > s.learning_theta * p.b * seen.v;
      });
    };
    for (const plane& p : planes[l]) drop(p);
    while (!candidates.empty()) {
      const auto seed = std::ranges::max_element(candidates, {}, &view::v);
      planes[l].push_back(seeded(*seed, s.q));
      candidates.erase(seed);
      drop(planes[l].back());
    }
  }

  plain_planes contrast(const plain_planes& image) const {
    const auto r = static_cast<int>(options_.contrast_radius);
    if (r == 0) return image;
    plain_planes parts{image.side, 2, {}};
    for (int i = 0; i < image.side * image.side; ++i) {
      const int y = i / image.side, x = i % image.side, last = image.side - 1;
      double total = 0;
      for (int dy = -r; dy <= r; ++dy) {
        for (int dx = -r; dx <= r; ++dx)
          total += image.at(std::clamp(y + dy, 0, last), std::clamp(x + dx, 0, last), 0);
      }
      const double g = image.at(y, x, 0) - options_.contrast_share * total / std::pow(2 * r + 1, 2);
      parts.cells.insert(parts.cells.end(), {std::max(g, 0.0), std::max(-g, 0.0)});
    }
    return parts;
  }

  plain_planes s_cells(const plain_planes& u, std::size_t l) const {
    const double theta = options_.s[l].theta;
    const std::vector<view> all = views(u, options_.s[l].window);
    plain_planes s{static_cast<int>(std::sqrt(all.size())), static_cast<int>(planes[l].size()), {}};
    for (const view& seen : all) {
      for (const plane& p : planes[l]) {
        const double ratio = (1 + dot(p.a, seen.u)) / (1 + theta * p.b * seen.v);
        s.cells.push_back(theta / (1 - theta) * std::max(ratio - 1, 0.0));
      }
    }
    return s;
  }

  plain_planes c_cells(const plain_planes& s, std::size_t l) const {
    const c_layer_options& options = options_.c[l];
    const std::vector<view> all = views(s, options.window);
    plain_planes c{static_cast<int>(std::sqrt(all.size())), s.count, {}};
    for (const view& seen : all) {
      std::vector<double> x(static_cast<std::size_t>(s.count));
      for (std::size_t i = 0; i < seen.u.size(); ++i)
        x[i % x.size()] += options.gain * std::pow(options.fall, seen.distance[i]) * seen.u[i];
      for (const double total : x) c.cells.push_back(total / (1 + total));
    }
    return c;
  }

  neocognitron_options options_;
  std::vector<view> centres_;
};

}  // namespace sinew::test
