// The two self-organising maps, and the questions that a finished map or any set of centers
// answers.
#include <chrono>

#include "common.hpp"
#include "sinew/algorithms/map_scores.hpp"
#include "sinew/algorithms/som.hpp"
#include "sinew/algorithms/ubisom.hpp"

namespace sinew::estimators {
namespace {

template <class Map>
nb::class_<Map> bind_map(nb::module_& module, const char* name) {
  nb::class_<Map> bound(module, name);
  bound.def("map", unlocked(+[](const Map& self) { return to_numpy(self.map()); }));
  bound.def("set_map",
            unlocked(+[](Map& self, const input& units) { self.set_map(to_device(units)); }));
  return bound;
}

void construct_ubisom(ubisom* at, std::int64_t features, std::int64_t rows, std::int64_t cols,
                      double initial_rate, double final_rate, double initial_radius,
                      double final_radius, std::int64_t window, double beta, std::uint64_t seed) {
  new (at) ubisom(features, {.rows = rows,
                             .cols = cols,
                             .initial_rate = initial_rate,
                             .final_rate = final_rate,
                             .initial_radius = initial_radius,
                             .final_radius = final_radius,
                             .window = window,
                             .beta = beta,
                             .seed = seed});
}

/// Without the trace it returns while the device works, so that Python can prepare the next batch.
named_outputs train_ubisom(ubisom& self, const input& batch, std::int64_t count, bool keep_trace) {
  const ubisom_trace trace = self.train(to_device(batch), count);
  if (!keep_trace) return {};
  return save_state([&](auto f) {
    f("winner", trace.winner), f("ordering", trace.ordering), f("rate", trace.rate);
    f("radius", trace.radius), f("error", trace.error), f("utility", trace.utility);
    f("drift", trace.drift);
  });
}

void restore_ubisom(ubisom& self, const named_inputs& saved) {
  ubisom_state state;
  load_state(saved, [&](auto f) { state.visit(f); });
  self.restore(state);
}

/// The baseline of bench/python_estimators.py: `train` alone, with the batch already on the device.
double time_ubisom(ubisom& self, const input& batch) {
  const matrix<float> rows = to_device(batch);
  finish();
  const auto start = std::chrono::steady_clock::now();
  self.train(rows);
  finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void bind_ubisom(nb::module_& module) {
  bind_map<ubisom>(module, "Ubisom")
      .def("__init__", unlocked(construct_ubisom), "features"_a, "rows"_a, "cols"_a,
           "initial_rate"_a, "final_rate"_a, "initial_radius"_a, "final_radius"_a, "window"_a,
           "beta"_a, "seed"_a)
      .def("copy", unlocked(+[](const ubisom& self) { return self; }))
      .def("train", unlocked(train_ubisom))
      .def("time_training", unlocked(time_ubisom))
      .def("steps", unlocked(+[](const ubisom& self) { return self.steps(); }))
      .def("ordering", unlocked(+[](const ubisom& self) { return self.ordering(); }))
      .def("state", unlocked(+[](const ubisom& self) {
             return save_state([&](auto f) { self.state().visit(f); });
           }))
      .def("restore", unlocked(restore_ubisom));
}

void construct_som(som* at, std::int64_t features, std::int64_t rows, std::int64_t cols,
                   double initial_rate, double final_rate, double initial_radius,
                   double final_radius, std::uint64_t seed) {
  new (at)
      som(features, {rows, cols, initial_rate, final_rate, initial_radius, final_radius, seed});
}

void train_in_epochs(som& self, const input& rows, std::int64_t epochs) {
  const matrix<float> observations = to_device(rows);
  for (std::int64_t epoch = 0; epoch < epochs; ++epoch) {
    self.train_epoch(observations, epoch, epochs);
    check_signals();
  }
}

void bind_som(nb::module_& module) {
  bind_map<som>(module, "Som")
      .def("__init__", unlocked(construct_som), "features"_a, "rows"_a, "cols"_a, "initial_rate"_a,
           "final_rate"_a, "initial_radius"_a, "final_radius"_a, "seed"_a)
      .def("final_radius", [](const som& self) { return self.options().final_radius; })
      .def("train_batch", unlocked(train_in_epochs))
      .def("train_online",
           unlocked(+[](som& self, const input& part, std::int64_t first, std::int64_t steps) {
             self.train_online(to_device(part), first, steps);
           }));
}

auto project_rows(const input& units, const input& rows) {
  const map_projection found = project(to_device(units), to_device(rows));
  return std::tuple(to_numpy(found.winner), to_numpy(found.distance));
}

output distances_to_units(const input& units, const input& rows) {
  return to_numpy(matrix<float>(sqrt(sqdist(to_device(rows), to_device(units)))));
}

double topographic_error(const input& units, std::int64_t cols, const input& rows) {
  map_scores scores(to_device(units), cols);
  scores.add(to_device(rows));
  return scores.topographic_error();
}

}  // namespace

void bind_maps(nb::module_& module) {
  bind_ubisom(module);
  bind_som(module);
  module.def("project", unlocked(project_rows));
  module.def("distances", unlocked(distances_to_units));
  module.def("topographic_error", unlocked(topographic_error));
  module.def("u_matrix", unlocked(+[](const input& units, std::int64_t cols) {
               return to_numpy(u_matrix(to_device(units), cols));
             }));
}

}  // namespace sinew::estimators
