// Builds and launches the kernels that put rows in order.
#pragma once

#include <fmt/core.h>

#include <bit>

#include "sinew/exec/compiler.hpp"
#include "sinew/graph/ops/order_kernel.hpp"
#include "sinew/runtime/device.hpp"

namespace sinew::detail {

/// A kernel, and the size of group that it was built for.
struct sized_kernel {
  std::shared_ptr<compiled_kernel> built;
  int group_size = 1;
};

/// The logarithm of the number of items that a work-item holds in registers.
inline int held_bits(const op::order_kernel& call) {
  const auto length = static_cast<std::uint64_t>(call.length);
  // Longer tiles write longer runs of each digit, which pays once the items outgrow the cache.
  const unsigned held_bytes = call.item_bytes == 4 && call.rows * call.length >= 1 << 23 ? 128 : 64;
  const int most = call.step == order_step::scatter_digits
                       ? std::countr_zero(held_bytes / static_cast<unsigned>(call.item_bytes))
                   : call.item_bytes > 8 ? 3
                                         : 4;
  return call.step == order_step::sort_rows
             ? std::clamp(static_cast<int>(std::bit_width(length - 1)), 1, most)
             : most;
}

[[SINEW_COLD]] inline std::string order_source(const op::order_kernel& call, int group_size,
                                               bool has_warps) {
  // clang-format off
  static constexpr const char* keys =
#include "sinew/order_keys.cl"
      ;
  static constexpr const char* in_group =
#include "sinew/order_in_group.cl"
      ;
  static constexpr const char* by_digit =
#include "sinew/order_by_digit.cl"
      ;
  // clang-format on
  const int bytes = bytes_of(call.type);
  const bool floating = is_floating(call.type);
  const std::uint64_t sign = floating || is_signed_integer(call.type) ? 1ULL << (8 * bytes - 1) : 0;
  const std::uint64_t infinite = !floating ? 0 : bytes == 4 ? 0xffULL << 23U : 0x7ffULL << 52U;
  // The elements that a work-item tests between two looks at how full the tile is.
  const int span = group_size == 1 ? 16 : std::clamp(call.tile / 2 / group_size, 1, 4);
  const std::array unsigned_types{"uchar", "ushort", "uint", "ulong"};
  const char* suffix = bytes == 8 ? "UL" : "U";
  return fmt::format(
      "typedef {} bits;\ntypedef {} key;\n#define SIGN {:#x}{}\n#define INFINITE {:#x}{}\n"
      "#define DESCENDING {:d}\n#define POSITIONS {:d}\n#define ITEM_BYTES {}\n#define READS {}\n"
      "#define WRITES {}\n#define GROUP {}\n#define TILE {}\n#define HELD_BITS {}\n"
      "#define SPAN {}\n#define HAS_WARPS {:d}\n#define {}_WANTED\n{}{}",
      unsigned_types.at(static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(bytes)))),
      bytes == 8 ? "ulong" : "uint", sign, suffix, infinite, suffix, call.descending,
      call.positions, call.item_bytes, static_cast<int>(call.reads), static_cast<int>(call.writes),
      group_size, call.tile, held_bits(call), span, has_warps, name_of(call.step), keys,
      call.tile > 0 ? in_group : by_digit);
}

/// Builds the kernel of `call` for the largest group that the driver accepts.
[[SINEW_COLD]] inline sized_kernel build_order_kernel(device& on, const op::order_kernel& call) {
  const device_traits& traits = on.traits();
  if (call.type == element_type::f64) require_double(traits);
  // The scatter keeps each work-item's items and counts in local memory, beside its offsets.
  const int each_bytes =
      (call.step == order_step::scatter_digits ? call.item_bytes << held_bits(call) : 64) + 32;
  int limit = call.tile > 0 ? call.tile >> held_bits(call)
                            : static_cast<int>((traits.local_memory_bytes - 5120) / each_bytes);
  limit = orders_in_single_items(traits) ? 1 : std::min({limit, traits.max_group_size, 256});
  for (;;) {
    const int size = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(limit, 1))));
    const bool branches_at_barriers = size > 1 && call.step == order_step::select_least;
    auto built = on.compile(
        order_source(call, size, traits.ptx_level >= 70 && size >= warp), name_of(call.step),
        branches_at_barriers && traits.faults.breaks_branched_barriers ? "-cl-opt-disable" : "");
    limit = on.limits_of(*built, size).max_group_size;
    if (limit >= size || size == 1) return {std::move(built), size};
  }
}

[[SINEW_COLD]] inline void launch_order_kernel(device& on, const op::order_kernel& call,
                                               const sized_kernel& kernel,
                                               const list<const buffer*>& arrays) {
  const std::int64_t parts = call.parts();
  std::int64_t groups = call.rows * parts;
  if (call.step == order_step::decode_keys) groups = divide_up(call.rows, kernel.group_size);
  if (call.step == order_step::sort_rows) {
    const auto run =
        std::bit_ceil(static_cast<std::uint64_t>(std::max<std::int64_t>(call.length, 2)));
    groups = divide_up(call.rows, call.tile / static_cast<std::int64_t>(run));
  }
  list<launch_argument> arguments;
  for (const buffer* each : arrays) arguments.push_back({&each->handle(), sizeof(cl_mem), true});
  for (const std::int64_t* each : {&call.rows, &call.length, &parts, &call.part_length})
    arguments.push_back({each, sizeof *each});
  arguments.push_back({&call.amount, sizeof call.amount});
  const auto size = static_cast<std::size_t>(kernel.group_size);
  on.launch(*kernel.built, arguments,
            {1, {static_cast<std::size_t>(groups) * size, 1, 1}, {size, 1, 1}});
}

}  // namespace sinew::detail
