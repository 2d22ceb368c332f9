// The opaque calls that are the library's own: the merge sort, and CLBlast's matrix product.
#pragma once

#include <fmt/core.h>

#include <bit>

#include "sinew/base/element_type.hpp"
#include "sinew/base/error.hpp"
#include "sinew/base/list.hpp"
#include "sinew/graph/node_kind.hpp"
#include "sinew/runtime/device.hpp"

namespace sinew::detail {

[[SINEW_COLD]] inline void merge_sort(device& on, element_type type, std::int64_t rows,
                                      std::int64_t length, bool descending,
                                      const list<const buffer*>& arrays) {
  static constexpr const char* source =
#include "sinew/merge_runs.cl"
      ;
  const auto kernel = on.compile(
      fmt::format(
          "{}typedef {} key;\n#define PRECEDES {}\n{}",
          type == element_type::f64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
          row_of(in_memory(type)).opencl, descending ? '>' : '<', source),
      "merge_runs");
  // Each work-item searches once and then merges a span: short on a GPU, whose lanes read side by
  // side.
  const std::int64_t span = on.traits().gpu_schedules ? 4 : 256;
  const auto group = static_cast<std::size_t>(
      std::min(on.traits().gpu_schedules ? 128 : 16, on.traits().max_group_size));
  const auto groups = static_cast<std::size_t>(
      divide_up(rows * divide_up(length, span), static_cast<std::int64_t>(group)));
  const auto array = [&](int at) {
    return launch_argument{&arrays[at]->handle(), sizeof(cl_mem), true};
  };
  const int passes =
      std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1))), 1);
  for (int pass = 0; pass < passes; ++pass) {
    // The last pass ends in the results.
    const int to = (passes - pass) % 2 == 1 ? 1 : 3;
    const int from = 4 - to;
    const std::int64_t run = std::int64_t{1} << pass;
    const list<launch_argument> arguments{array(pass == 0 ? 0 : from),
                                          array(from + 1),
                                          array(to),
                                          array(to + 1),
                                          {&rows, sizeof rows},
                                          {&length, sizeof length},
                                          {&run, sizeof run},
                                          {&span, sizeof span}};
    on.launch(*kernel, arguments, {1, {groups * group, 1, 1}, {group, 1, 1}});
  }
}

/// `call` is a `library_call` and its settings.
[[SINEW_COLD]] inline void run_library_call(device& on, const words& call,
                                            const list<const buffer*>& arrays) {
  const auto type = static_cast<element_type>(call[1]);
  if (call[0] == static_cast<int>(library_call::sort))
    return merge_sort(on, type, call[2], call[3], call[4] != 0, arrays);
  const auto size = [&](int at) { return static_cast<std::size_t>(call[at]); };
  on.multiply({type == element_type::f64, size(2), size(3), size(4), call[5] != 0, call[6] != 0},
              *arrays[0], *arrays[1], *arrays[2]);
}

}  // namespace sinew::detail
