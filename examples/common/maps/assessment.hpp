// A frozen map, scored on a table and drawn.
#pragma once

#include <cstdint>
#include <vector>

#include "common/maps/trained_map.hpp"
#include "common/report/hit_map.hpp"
#include "common/report/page.hpp"
#include "common/scaling.hpp"
#include "common/summary.hpp"
#include "sinew/algorithms/map_scores.hpp"

namespace app {

class assessment {
 public:
  /// One entry a row.
  struct placement {
    std::vector<std::int64_t> winners;
    std::vector<float> distances;
  };

  assessment(const trained_map& map, table_schema schema);

  /// Takes rows in the data's units.
  placement add(const row_batch& rows);

  /// Takes all the rows at once, each rank giving its own. Only rank 0 can `draw` afterwards.
  void add_all(const row_batch& own, const sinew::communicator& ranks);

  /// Adds the scores.
  void summarize(summary& results) const;

  /// Adds the U-matrix, the hit map and the component planes.
  void draw(report::page& page) const;

 private:
  report::html component_planes() const;

  sinew::matrix<float> map_;
  report::grid units_;
  scaling scale_;
  table_schema schema_;
  sinew::map_scores scores_;
  report::hit_map hits_;
};

}  // namespace app
