// The escape hatch: hand-written kernels, and buffers shared with other OpenCL code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sinew/exec/raw_kernel.hpp"
#include "sinew/expr/regions.hpp"

namespace sinew {
namespace detail {

template <class Node>
struct kernel_input {
  Node value;
};

struct kernel_output {
  container_ref target;
};

struct kernel_scratch {
  std::size_t bytes;
};

/// Collects one launch's arguments, and records it.
class launch_builder {
 public:
  template <class Node>
  void add(const kernel_input<Node>& input) {
    add_array(input.value.record(now_.tape(), false));
  }

  void add(const kernel_output& output) {
    outputs_.emplace_back(arrays_.count(), output.target);
    add_array(now_.value_of(output.target));
  }

  void add(const kernel_scratch& scratch) { arguments_.push_back({.local_bytes = scratch.bytes}); }

  template <class Value>
  void add(const Value& value) {
    static_assert(!expression<Value>,
                  "pass an array to a kernel as in(a), or as out(a) if the kernel writes to it");
    static_assert(std::is_trivially_copyable_v<Value>,
                  "a kernel's argument is in(a), out(a), local_memory<T>(n) or a plain value");
    std::string bytes(sizeof value, '\0');  // NOLINT(bugprone-sizeof-expression): a handle is fine
    std::memcpy(bytes.data(), &value, bytes.size());
    arguments_.push_back({.bytes = std::move(bytes)});
  }

  void record(const raw_kernel& kernel, raw_range global, raw_range local) {
    recorder& tape = now_.tape();
    tape.calls.push_back(raw_launch(kernel, global, local, std::move(arguments_)));
    const int call = tape.add(op::kernel_call{tape.calls.count() - 1, is_differentiating()},
                              element_type::i32, {}, arrays_);
    for (const auto& [at, target] : outputs_) {
      now_.assign(target, tape.add(op::result{at}, target.type, target.shape, {call}),
                  target.shape);
    }
  }

 private:
  void add_array(int node) {
    arrays_.push_back(node);
    arguments_.push_back({.is_array = true});
  }

  statement now_;
  list<int> arrays_;
  std::vector<raw_argument> arguments_;
  std::vector<std::pair<int, container_ref>> outputs_;
};

}  // namespace detail

/// An array that a kernel only reads. An expression is computed first.
template <expression E>
auto in(E&& e) {
  return detail::kernel_input<decltype(detail::as_node(std::forward<E>(e)))>{
      detail::as_node(std::forward<E>(e))};
}

/// A container that a kernel may read and write. Its copies keep their values.
template <element T, std::int64_t... Extents>
detail::kernel_output out(tensor<T, Extents...>& container) {
  return {container.target()};
}

/// Local memory for `n` elements.
template <class T>
detail::kernel_scratch local_memory(std::size_t n) {
  return {n * sizeof(T)};
}

/// Work-items along one to three dimensions. `{}` leaves a group's size to the driver.
struct work_size : detail::raw_range {
  template <std::integral... N>
  requires(sizeof...(N) <= 3) work_size(N... n) : raw_range{sizeof...(N)} {  // NOLINT(*-explicit-*)
    const detail::extents all{static_cast<std::int64_t>(n)...};
    detail::check_shape("kernel::launch", all.view());
    std::ranges::copy(all.view(), sizes.begin());
  }
};

/// A kernel in OpenCL C.
class kernel {
 public:
  /// Builds the kernel `name` of `source`. Throws `device_error` with the compiler's log.
  kernel(std::string_view source, std::string_view name)
      : built_(detail::build_raw_kernel(source, name)) {}

  static kernel from_file(const std::string& path, std::string_view name) {
    return {detail::read_source(path), name};
  }

  /// Enqueues it, in order with statements. It may be called inside a region.
  template <class... Arguments>
  void launch(const work_size& global, const work_size& local,
              const Arguments&... arguments) const {
    fuse([&] {
      detail::launch_builder builder;
      (builder.add(arguments), ...);
      builder.record(built_, global, local);
    });
  }

 private:
  detail::raw_kernel built_;
};

/// A container over `memory`, which it retains. Assignments go to that buffer while no named
/// expression holds the old value and the size stays the same.
template <element T, std::integral... N>
auto wrap(cl_mem memory, N... extents) {
  using container = ndarray<T, sizeof...(N)>;
  const detail::extents shape = container::shape_from(extents...);
  const auto bytes = static_cast<std::size_t>(detail::product(shape.view())) * sizeof(T);
  return container(detail::from_storage(), shape, detail::borrowed_storage(memory, bytes));
}

/// The buffer behind `container`, to read and write on `native_queue()`. Null if it is empty.
template <element T, std::int64_t... Extents>
cl_mem native_handle(tensor<T, Extents...>& container) {
  detail::require_host("native_handle");
  return container.empty() ? nullptr : detail::exclusive_handle(*container.target().data);
}

/// The buffer behind `container`, only to read.
template <element T, std::int64_t... Extents>
cl_mem native_handle(const tensor<T, Extents...>& container) {
  detail::require_host("native_handle");
  return container.empty() ? nullptr : detail::shared_handle(**container.target().data);
}

}  // namespace sinew
