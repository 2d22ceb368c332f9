// The list of operations, and the small types that their attributes use.
#pragma once

#include <array>
#include <cstdint>

#include "sinew/base/reducer_kind.hpp"

// Each name is a struct of `detail::op`, in graph/ops/, which holds all there is to know about it.
// clang-format off
#define SINEW_PRIMITIVE_NODES(X)                                                                  \
  X(input) X(number) X(constant) X(position) X(undefined)                                         \
  X(permute) X(reshape) X(range) X(windows) X(gather) X(prefix)                                   \
  X(cast) X(map) X(reduce) X(component) X(scan) X(argument)                                       \
  X(materialize) X(copy) X(write) X(target) X(expect)                                             \
  X(counter) X(variable) X(stop) X(loop) X(result)                                                \
  X(kernel_call) X(gemm) X(order_kernel)
// These are replaced by primitive ones before planning.
#define SINEW_COMPOSITE_NODES(X)                                                                  \
  X(concat) X(random) X(mean) X(variance) X(contract) X(softmax_mean)                             \
  X(sort) X(top_k) X(quantile) X(search) X(compress) X(scatter_reduce) X(segment_reduce)          \
  X(einsum) X(conv) X(moving_range) X(make_complex) X(complex_part) X(linear_call)                \
  X(independent) X(stop_gradient) X(custom_gradient) X(pullback) X(pushforward)
// clang-format on

namespace sinew::detail {

#define SINEW_NAME(name) name,
enum class node_kind : std::uint8_t {
  SINEW_PRIMITIVE_NODES(SINEW_NAME) SINEW_COMPOSITE_NODES(SINEW_NAME)
};
#undef SINEW_NAME

/// What a `range` reads outside its source.
enum class border_kind : std::uint8_t { none, constant, clamp, wrap };

/// How a `write` combines with what is there, and with other writes to the same place. In a kernel,
/// all but the first are atomic.
enum class write_mode : std::uint8_t {
  assign,
  add,
  maximum,
  minimum,
  exchange,   ///< Of the writes to an element, any one stays.
  add_alone,  ///< No element is written twice, so floats too can be added in place.
  assign_in_order,
  add_in_order
};

/// Whether one thread makes all the writes to an element, in the order of their indices. Only a CPU
/// has these modes.
constexpr bool is_in_order(write_mode mode) { return mode >= write_mode::assign_in_order; }

constexpr bool adds_plainly(write_mode mode) {
  return mode == write_mode::add_alone || mode == write_mode::add_in_order;
}

/// Whether `reducer_of` applies.
constexpr bool is_reduction(write_mode mode) {
  return mode >= write_mode::add && mode <= write_mode::minimum;
}

/// The reduction that many atomic writes to one place amount to.
constexpr reducer_kind reducer_of(write_mode mode) {
  using enum reducer_kind;
  return mode == write_mode::add ? sum : mode == write_mode::maximum ? maximum : minimum;
}

/// The kernels of an `order_kernel`, each of which cl/sinew/order_*.cl describes under this name.
enum class order_step : std::uint8_t {
  sort_rows,
  select_least,
  count_digits,
  scatter_digits,
  count_matching,
  decode_keys
};

constexpr const char* name_of(order_step step) {
  return std::array{"sort_rows",      "select_least",   "count_digits",
                    "scatter_digits", "count_matching", "decode_keys"}
      .at(static_cast<std::size_t>(step));
}

/// What an `order_kernel` reads or writes: the user's elements, items of its own, or positions.
enum class order_form : std::uint8_t { elements, items, places };

}  // namespace sinew::detail
