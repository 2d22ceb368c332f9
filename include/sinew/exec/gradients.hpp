// Tracing a function for its gradient, and keeping the trace until a statement needs it.
#pragma once

#include <memory>

#include "sinew/exec/statement.hpp"

namespace sinew::detail {

/// While it lives, the open region traces a function that is differentiated. That function may
/// assign only to containers of its own.
class function_scope {
 public:
  function_scope();
  function_scope(const function_scope&) = delete;
  function_scope& operator=(const function_scope&) = delete;
  ~function_scope();

 private:
  std::uint64_t enclosing_;
};

/// The tape of the open region, with the values that it reads. `result` is one of its nodes.
[[nodiscard]] std::shared_ptr<const recording> recording_of(int result);

/// Writes `earlier` onto `tape`, and gives its result.
int record_again(const recording& earlier, recorder& tape, bool temporary);

/// A node that stands for the argument `index` of each `record_call`.
constexpr op::input parameter_at(int index) { return {.slot = -1 - index}; }

/// Writes `earlier` onto `tape` with these nodes as its arguments. Gives the new number of each of
/// its nodes.
list<int> record_call(const recording& earlier, recorder& tape, std::span<const int> arguments,
                      bool temporary = false);

}  // namespace sinew::detail
