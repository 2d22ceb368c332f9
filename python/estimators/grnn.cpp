// The general regression neural network.
#include "sinew/algorithms/grnn.hpp"

#include "common.hpp"

namespace sinew::estimators {
namespace {

void construct_grnn(grnn* at, const input& samples, const input& targets,
                    std::optional<double> sigma, bool per_feature, std::int64_t probes,
                    std::uint64_t seed) {
  const auto observe = [](auto... /*progress*/) { check_signals(); };
  new (at) grnn(to_row_blocks(samples), to_row_blocks(targets),
                {.sigma = sigma, .probes = probes, .seed = seed, .per_feature = per_feature},
                observe, observe);
}

}  // namespace

void bind_grnn(nb::module_& module) {
  nb::class_<grnn>(module, "Grnn")
      .def("__init__", unlocked(construct_grnn), "samples"_a, "targets"_a, "sigma"_a.none(),
           "per_feature"_a, "probes"_a, "seed"_a)
      .def("sigma", &grnn::sigma)
      .def("sigmas", &grnn::sigmas)
      .def("set_sigmas", unlocked(+[](grnn& self, const std::vector<double>& sigmas) {
             self.set_sigmas(sigmas);
           }))
      .def("most_queries", &grnn::most_queries)
      .def("predict", unlocked(+[](const grnn& network, const input& queries) {
             return to_numpy(network.predict(to_device(queries)));
           }))
      .def("leave_one_out_error",
           unlocked(+[](const grnn& network) { return network.leave_one_out_error(); }))
      .def("scrambled_error", unlocked(+[](const grnn& self, std::int64_t feature) {
             return self.scrambled_error(feature);
           }));
}

}  // namespace sinew::estimators
