#include "ubisom-server/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace app {
namespace {

constexpr std::size_t trail_winners = 30;

// The component planes come in pages of so many, or of fewer if they would have more cells.
constexpr std::size_t most_planes = 12, most_plane_cells = 1 << 17;

}  // namespace

map_view::map_view(const served_state& state, std::uint64_t run, const view_request& wanted)
    : run_(run),
      steps_(state.past.steps()),
      reorder_count_(state.past.reorder_count()),
      ordering_(state.past.ordering()),
      latest_(state.past.latest()),
      curves_(state.past.curves(wanted.span)),
      reorders_(state.past.reorders().begin(), state.past.reorders().end()),
      winners_(state.past.winners().begin(), state.past.winners().end()),
      u_matrix_(to_vector(u_matrix(state.model.som.map(), state.model.som.options().cols))),
      units_(to_vector(state.model.som.map())),
      scale_(state.model.scale),
      first_plane_(
          static_cast<std::size_t>(std::min(wanted.first_plane, state.model.som.features() - 1))) {}

std::string map_view::as_json() const {
  const std::size_t units = u_matrix_.size(), features = units_.size() / units;
  std::vector<int> hits(units);
  for (const std::int32_t unit : winners_) ++hits[static_cast<std::size_t>(unit)];

  const std::size_t page = std::clamp<std::size_t>(most_plane_cells / units, 1, most_planes);
  std::vector<std::string> planes;
  std::vector<double> plane(units);
  for (std::size_t j = first_plane_; j < std::min(first_plane_ + page, features); ++j) {
    for (std::size_t k = 0; k < units; ++k) plane[k] = scale_.invert(units_[k * features + j], j);
    planes.push_back(fmt::format("[{:.9g}]", fmt::join(plane, ",")));
  }

  std::vector<std::string> curves, latest;
  for (std::size_t c = 0; c < reading_names.size(); ++c) {
    std::vector<float> values;
    values.reserve(curves_.samples.size());
    for (const readings& sample : curves_.samples) values.push_back(sample[c]);
    curves.push_back(fmt::format(R"("{}":[{}])", reading_names[c], fmt::join(values, ",")));
    if (latest_) latest.push_back(fmt::format(R"("{}":{})", reading_names[c], (*latest_)[c]));
  }

  return fmt::format(
      R"({{"run":"{:x}","steps":{},"ordering":{},"latest":{{{}}},"reorder_count":{},)"
      R"("reorders":[{}],"u_matrix":[{}],"hits":[{}],"trail":[{}],"first_plane":{},)"
      R"("page_planes":{},"planes":[{}],"first_sample":{},"stride":{},"curves":{{{}}}}})",
      run_, steps_, ordering_, fmt::join(latest, ","), reorder_count_, fmt::join(reorders_, ","),
      fmt::join(u_matrix_, ","), fmt::join(hits, ","),
      fmt::join(std::span(winners_).last(std::min(trail_winners, winners_.size())), ","),
      first_plane_, page, fmt::join(planes, ","), curves_.first, curves_.stride,
      fmt::join(curves, ","));
}

}  // namespace app
