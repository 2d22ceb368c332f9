// A program as plain data, which the host and the device each run in their own way.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "sinew/base/element_type.hpp"
#include "sinew/base/list.hpp"
#include "sinew/base/operation.hpp"
#include "sinew/base/reducer_kind.hpp"
#include "sinew/graph/shape.hpp"

namespace sinew::test {

using detail::border_kind;
using detail::dims;
using detail::element_type;
using detail::list;
using detail::operation;
using detail::product;
using detail::reducer_kind;

/// Holds every value of every element type.
using real = long double;

/// An element on the host. The device may round its way to any value within `slack` of it.
struct cell {
  real value = 0;
  real slack = 0;

  /// Rounding could have changed a decision, so the device may give anything.
  static cell unknown() { return {0, INFINITY}; }
  [[nodiscard]] bool known() const { return std::isfinite(slack); }
};

using cells = list<cell>;

enum class form : std::uint8_t {
  name,
  number,
  iota,
  map,
  convert,  ///< to `type`, and broadcast to `shape`
  permute,
  reshape,
  row,  ///< of a container, by a host index
  slice,
  shift,
  block,
  take,
  take_along,
  reduce,
};

struct formula_data;
using formula = std::shared_ptr<const formula_data>;

struct formula_data {
  form kind = form::number;
  element_type type = element_type::i64;
  dims shape{};
  list<formula> operands{};
  int name = 0;
  real value = 0;  ///< of a number, or of a constant border
  operation op = operation::add;
  element_type work = element_type::i64;  ///< what `op` converts its operands to
  dims order{};                           ///< the source's axis for each of a permutation's
  int axis = 0;
  std::int64_t offset = 0;  ///< element i along `axis` is the source's offset + step * i
  std::int64_t step = 1;
  border_kind border = border_kind::none;
  reducer_kind reducer = reducer_kind::sum;  ///< the custom one is an exclusive or
  unsigned axes = 0;                         ///< a bit for each reduced axis
  std::int64_t keep = 0;                     ///< k, of a ranking, which becomes the last axis
  bool positions = false;
};

enum class role : std::uint8_t { global, local, lazy, counter };

struct variable {
  role kind = role::global;
  element_type type = element_type::i64;
  dims shape{};
  cells initial{};  ///< of a global container
};

enum class action : std::uint8_t { declare, assign, write, fuse, loop, when };

struct statement {
  action kind = action::assign;
  int target = -1;  ///< a loop's receives the steps taken
  formula value{};  ///< also a loop's count, and the condition of a `when`
  formula place{};  ///< of a write: views of the target
  int counter = -1;
  formula goes_on{};
  list<statement> body{};
};

struct program {
  list<variable> variables;
  list<statement> statements;
};

/// The final elements of each variable. Only those of the global ones count.
using outcome = list<cells>;

/// A program as a function from one of its global vectors of doubles to another.
struct vector_function {
  program source;
  int argument = 0;
  int result = 0;
};

using doubles = std::vector<double>;

inline doubles values_of(const cells& all) {
  doubles values;
  for (const cell& each : all) values.push_back(static_cast<double>(each.value));
  return values;
}

/// Runs statement after statement, element by element, with none of the library's code.
outcome run_on_host(const program& source);
outcome run_on_device(const program& source);
/// What `explain` says of the whole program as one region.
std::string plan_of(const program& source);
/// The derivatives of `where(mask, f(x), 0)` at the initial value of the argument.
cells jvp_on_device(const vector_function& f, const doubles& mask, const doubles& tangent);
cells vjp_on_device(const vector_function& f, const doubles& mask, const doubles& cotangent);
/// What `explain` says of both of those.
std::string derivative_plans_of(const vector_function& f);

std::string name_of(const program& source, int variable);
std::string text_of(const program& source);

}  // namespace sinew::test
