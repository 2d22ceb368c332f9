// k-means and MRDCA-RWL.
#include "common.hpp"
#include "sinew/algorithms/kmeans.hpp"
#include "sinew/algorithms/mrdca.hpp"

namespace sinew::estimators {
namespace {

auto run_kmeans(const input& rows, const std::optional<input>& start, std::int64_t clusters,
                std::int64_t restarts, std::int64_t most_iterations, std::uint64_t seed) {
  const row_blocks points = to_row_blocks(rows);
  const kmeans_fit fit =
      start ? kmeans_from(points, to_device(*start), most_iterations, check_signals)
            : kmeans(points, {clusters, restarts, most_iterations, seed}, {}, check_signals);
  return std::tuple(to_numpy(fit.centers), fit.inertia, fit.run.iterations, fit.run.converged);
}

auto run_mrdca(const dissimilarities& d, const std::optional<input>& start, std::int64_t clusters,
               std::int64_t medoids, std::int64_t restarts, std::int64_t most_iterations,
               std::uint64_t seed) {
  const mrdca_result fit =
      start ? mrdca_from(d, to_device<matrix<std::int64_t>>(*start), most_iterations, check_signals)
            : mrdca(d, {clusters, medoids, restarts, most_iterations, seed}, {}, check_signals);
  return std::tuple(to_numpy(fit.medoids), to_numpy(fit.weights), to_numpy(fit.labels),
                    fit.criterion, fit.run.iterations, fit.run.converged);
}

/// Each row's cluster and cost. `medoids` numbers rows of the same table.
auto assign_rows(const input& table, const column_groups& groups, const input& scales,
                 const input& medoids, const input& weights) {
  const mrdca_state found = mrdca_assign(
      dissimilarities::of_new_rows(to_device(table), groups, to_device<vector<float>>(scales)),
      to_device<matrix<std::int64_t>>(medoids), to_device(weights));
  return std::tuple(to_numpy(found.labels), to_numpy(found.costs));
}

}  // namespace

void bind_clusters(nb::module_& module) {
  module.def("kmeans", unlocked(run_kmeans), "rows"_a, "start"_a.none(), "clusters"_a, "restarts"_a,
             "most_iterations"_a, "seed"_a);

  nb::class_<dissimilarities>(module, "Dissimilarities")
      .def_static("of_table", unlocked(+[](const input& table, const column_groups& groups) {
                    return dissimilarities::of_table(to_device(table), groups);
                  }))
      .def_static("of_matrices", unlocked(+[](const input& matrices) {
                    return dissimilarities::of_matrices(to_device<ndarray<float, 3>>(matrices));
                  }))
      .def("groups", &dissimilarities::groups)
      .def("scales", unlocked(+[](const dissimilarities& d) { return to_numpy(d.scales()); }));
  module.def("mrdca", unlocked(run_mrdca), "views"_a, "start"_a.none(), "clusters"_a, "medoids"_a,
             "restarts"_a, "most_iterations"_a, "seed"_a);
  module.def("mrdca_assign", unlocked(assign_rows));
}

}  // namespace sinew::estimators
