// The kernel IR by hand: a tiled pair kernel is only a schedule over an ordinary formula.
#include <cmath>
#include <sinew/sinew.hpp>

#include "sinew/kernel/print.hpp"
#include "support/catch.hpp"

using namespace sinew::detail;

namespace {

constexpr std::int64_t queries = 301;
constexpr std::int64_t samples = 150;
constexpr std::int64_t features = 3;

/// Array 2 [i] = the sum over j of exp(-|q_i - x_j|^2). Each work-item holds four queries in
/// registers, and the group shares the samples through local memory, 32 at a time.
kernel_ir gaussian_sums(term_pool& pool) {
  const term i = axis(pool, 0, queries);
  const term j = axis(pool, 1, samples);
  const term d = axis(pool, 2, features);
  const term sample = load(1, element_type::f32, flatten(pool, {j, d}));
  const term gap = load(0, element_type::f32, flatten(pool, {i, d})) - sample;
  const term distance = state_of(reduce_over({}, {d}, {gap * gap}))[0];
  const term weight = apply(operation::exp, {apply(operation::negate, {distance})});
  const phase work{{{2, {}, i, state_of(reduce_over({}, {j}, {weight}))[0], truth(pool, true)}},
                   {{.axis = j, .blocks = {32}, .staged = {sample}},
                    {.axis = d, .unroll = features, .exact = true, .once = true}}};
  return {"tiled",
          {{.axis = i, .chunk = 1, .unroll = 4, .lanes = 16, .once = true}},
          16,
          {{.work = work}}};
}

int occurrences(const std::string& text, const std::string& part) {
  int found = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++found;
  return found;
}

}  // namespace

TEST_CASE("the one lowering makes a tiled pair kernel", "[oclgrind]") {
  term_pool pool;
  array_table arrays;
  for (const std::int64_t size : {queries * features, samples * features, queries})
    add_array(arrays, element_type::f32, size);
  const kernel_ir tiled = gaussian_sums(pool);
  const printed_kernel printed = print(lower(tiled, pool, arrays, {}), {});
  CHECK(printed.local_bytes == 32 * features * 4);
  // Four queries share each read of a sample.
  CHECK(occurrences(printed.source, "exp(") == 4);
  CHECK(occurrences(printed.source, "= shared0[") == features);

  std::array<sinew::vector<float>, 3> data{sinew::uniform<float>(1, queries * features),
                                           sinew::uniform<float>(2, samples * features),
                                           sinew::vector<float>(queries)};
  sinew::fuse([&] {
    launch_builder launch;
    for (const parameter& each : printed.parameters) {
      if (each.from == parameter::source::array) {
        launch.add(out(data.at(static_cast<std::size_t>(each.value))));
      } else {
        launch.add(static_cast<std::int32_t>(each.value));
      }
    }
    launch.record(build_raw_kernel(printed.source, printed.name),
                  sinew::work_size(tiled.groups() * 16), sinew::work_size(16));
  });

  const std::vector<float> q = to_vector(data[0]);
  const std::vector<float> x = to_vector(data[1]);
  const std::vector<float> found = to_vector(data[2]);
  for (std::size_t i = 0; i < queries; ++i) {
    double expected = 0;
    for (std::size_t j = 0; j < samples; ++j) {
      expected += std::exp(-std::pow(
          std::hypot(q[3 * i] - x[3 * j], q[3 * i + 1] - x[3 * j + 1], q[3 * i + 2] - x[3 * j + 2]),
          2));
    }
    REQUIRE(found[i] == Approx(expected).epsilon(1e-5));
  }
}
