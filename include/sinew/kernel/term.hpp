// Terms are the scalar expressions that kernels are made of. They are hash-consed, so equal terms
// are one object.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "sinew/base/element_type.hpp"
#include "sinew/base/int_table.hpp"
#include "sinew/base/key_map.hpp"
#include "sinew/base/list.hpp"
#include "sinew/base/matrix_units.hpp"
#include "sinew/base/operation.hpp"
#include "sinew/base/reducer_kind.hpp"

namespace sinew::detail {

/// An integer that is known at planning time. A `fixed` one is printed as a literal. Any other is
/// passed as an argument, so that plans for other extents print the same source and share one
/// compiled kernel.
struct amount {
  std::int64_t value = 0;
  bool fixed = true;

  constexpr amount(std::int64_t number = 0, bool is_fixed = true)  // NOLINT(*-explicit-*)
      : value(number), fixed(is_fixed) {}
  bool operator==(const amount&) const = default;
  friend amount operator+(amount a, amount b) { return {a.value + b.value, a.fixed && b.fixed}; }
  friend amount operator*(amount a, amount b) { return {a.value * b.value, a.fixed && b.fixed}; }
  friend amount operator/(amount a, amount b) { return {a.value / b.value, a.fixed && b.fixed}; }
};

/// Extents up to this are written into the source, and their loops may be unrolled whole.
inline constexpr std::int64_t small_extent = 16;

/// Returns `extent` for use in a stride, where small literals simplify the index arithmetic.
inline amount stride_of(std::int64_t extent) { return {extent, extent <= small_extent}; }
/// Returns `extent` for use as a bound. Comparing with an argument is as cheap as with a literal.
inline amount bound_of(std::int64_t extent) { return {extent, extent <= 1}; }

enum class term_kind : std::uint8_t {
  constant,     ///< `value`, as `to_word` writes it
  number,       ///< the statement's number in slot `value`
  counter,      ///< the loop counter numbered `value`
  axis,         ///< the axis bound at nesting level `value`
  slot,         ///< an axis's position among the elements that one thread holds
  tile_origin,  ///< the position on an axis at which the current tile starts
  placeholder,  ///< operand `value` of a user's functor
  affine,       ///< the sum of operands times `amounts`, plus the last amount
  quotient,     ///< a non-negative index divided by a constant
  modulo,
  clamp,      ///< the first operand clamped to [0, the second); 0 for a user's integer outside
  wrap,       ///< the first operand, wrapped into [0, the second)
  inside,     ///< whether the first operand lies in [0, the second)
  narrow,     ///< an integer known to lie in [low, high], as an index
  apply,      ///< `op` of the operands
  cast,       ///< the operand as `type`
  load,       ///< an element of array `value`; lowering may add a version and a predicate
  reduce,     ///< operands: `how.axes` axes, then inputs
  scan,       ///< as `reduce`, but up to the current point of its one axis, which stays free
  look_back,  ///< the prefixes of a part of a scan, through array `value`; see look_back.hpp
  component,  ///< entry `value` of the state of a `reduce`, a `scan` or a `look_back`
  checked,    ///< a `bool` that sets the element `low` of array `value` when it is false
  // Only after lowering:
  variable,  ///< a named value; `value` is its name, which versions of one variable share
  ramp,      ///< 0, 1, ... across a vector
  pick,      ///< the lanes `amounts` of the concatenated operands
  address,   ///< the address of array `value`, for a call
  call,      ///< the `intrinsic` numbered `value`
};

/// How a `reduce` term reduces.
struct reduction {
  reducer_kind kind = reducer_kind::sum;
  element_type type = element_type::f32;  ///< of the elements
  int axes = 0;
  int keep = 0;            ///< k, of `smallest` and `largest`
  bool wide = false;       ///< positions and counts need 64 bits
  bool merging = false;    ///< the inputs are states, from the first stage of a split
  bool in_order = false;   ///< a scan, or a total that must have the bits of a scan's last state
  bool segmented = false;  ///< a second input says where the reduction starts again
  precision products = precision::exact;
  bool is_shared = false;  ///< the statement computes it again elsewhere, and needs the same bits

  bool operator==(const reduction&) const = default;
};

struct term_data;
class term_pool;

class term {
 public:
  term() = default;
  explicit term(const term_data* data) : data_(data) {}
  [[gnu::always_inline]] const term_data* operator->() const { return data_; }
  const term_data& operator*() const { return *data_; }
  [[gnu::always_inline]] explicit operator bool() const { return data_ != nullptr; }
  bool operator==(const term&) const = default;

 private:
  const term_data* data_ = nullptr;
};

using terms = list<term>;

/// Far outside any index, and far from overflow.
inline constexpr std::int64_t unbounded = std::int64_t{1} << 60;

struct term_data {
  term_kind kind = term_kind::constant;
  element_type type = element_type::index;
  terms operands{};
  std::int64_t value = 0;
  std::int64_t low = -unbounded;  ///< an index's least value
  std::int64_t high = unbounded;
  int width = 1;  ///< the number of vector lanes
  operation op = operation::add;
  list<amount> amounts{};
  reduction how{};
  // Set by the pool:
  int id = 0;
  std::uint32_t levels = 0;  ///< a bit for the level of each free axis
  bool reduces = false;      ///< the term is or contains a reduction
  term_pool* pool = nullptr;
  mutable std::int64_t last_walk = 0;  ///< the last `all_under` that visited this term
};

/// Owns terms. A pool and its terms belong to one host thread.
class term_pool {
 public:
  term_pool() = default;
  term_pool(const term_pool&) = delete;
  term_pool& operator=(const term_pool&) = delete;

  [[nodiscard]] int count() const { return data_.count(); }

  /// Returns a number that no term has as its `last_walk`.
  std::int64_t start_walk() { return ++walks_; }

  /// Returns the unique term equal to `data`. It does not simplify: algebra.hpp does.
  term intern(term_data data) {
    const int hash = hash_of(data);
    int at = interned_.first(hash);
    for (; !interned_.is_free(at); at = interned_.next(at)) {
      if (interned_.key(at) == hash && same(*data_[interned_.value(at)], data))
        return term(data_[interned_.value(at)].get());
    }
    interned_.insert(at, hash, count());
    data.reduces = data.kind == term_kind::reduce;
    if (data.kind == term_kind::axis) data.levels = 1U << data.value;
    for (const term operand : data.operands) {
      data.levels |= operand->levels;
      data.reduces |= operand->reduces;
    }
    for (int i = 0; i < data.how.axes && data.kind == term_kind::reduce; ++i)
      data.levels &= ~data.operands[i]->levels;
    return add(std::move(data));
  }

  /// Creates a term that is distinct from all others, even from one with the same fields.
  term add(term_data data) {
    data.id = count();
    data.pool = this;
    return term(data_.push_back(std::make_unique<term_data>(std::move(data))).get());
  }

 private:
  static int hash_of(const term_data& data) {
    std::uint64_t hash = 0;
    const auto mix = [&](std::int64_t word) {
      hash = (hash ^ hash >> 29U ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15U;
    };
    mix(static_cast<int>(data.kind) | static_cast<int>(data.type) << 8 |
        static_cast<int>(data.op) << 16 | data.width << 24);
    mix(data.value);
    mix(data.high);
    for (const term operand : data.operands) mix(operand->id);
    for (const amount& each : data.amounts) mix(each.value);
    return static_cast<int>(hash >> 33U);
  }

  static bool same(const term_data& a, const term_data& b) {
    return a.kind == b.kind && a.type == b.type && a.value == b.value && a.low == b.low &&
           a.high == b.high && a.width == b.width && a.op == b.op && a.how == b.how &&
           a.operands == b.operands && a.amounts == b.amounts;
  }

  list<std::unique_ptr<term_data>> data_;
  int_table interned_;  ///< from a term's hash to its id
  std::int64_t walks_ = 0;
};

/// Maps the terms of one pool to values, which start as `T{}`. Its cost depends only on the terms
/// that it holds. Looking up a new term invalidates references.
template <class T>
class term_table {
 public:
  T& operator[](term key) {
    const int place = places_.find_or_insert(key->id, values_.count());
    return place < values_.count() ? values_[place] : values_.push_back(T{});
  }

 private:
  int_table places_;
  list<T> values_;
};

inline std::int64_t extent_of(term axis) { return axis->high + 1; }

inline std::int64_t points_of(const terms& axes) {
  std::int64_t points = 1;
  for (const term axis : axes) points *= extent_of(axis);
  return points;
}

inline std::uint32_t levels_of(const terms& all) {
  std::uint32_t levels = 0;
  for (const term each : all) levels |= each->levels;
  return levels;
}

inline int common_prefix(const terms& a, const terms& b) {
  int shared = 0;
  while (shared < a.count() && shared < b.count() && a[shared] == b[shared]) ++shared;
  return shared;
}

inline terms axes_of(term reduce) { return reduce->operands.part(0, reduce->how.axes); }

inline terms inputs_of(term reduce) {
  return reduce->operands.part(reduce->how.axes, reduce->operands.count());
}

/// Returns every term reachable from `roots`, in post-order.
inline terms all_under(const terms& roots) {
  terms found;
  std::int64_t walk = 0;
  const auto visit = [&](const auto& self, term each) -> void {
    if (std::exchange(each->last_walk, walk) == walk) return;
    for (const term operand : each->operands) self(self, operand);
    found.push_back(each);
  };
  for (const term root : roots) {
    if (!root) continue;
    if (walk == 0) walk = root->pool->start_walk();
    visit(visit, root);
  }
  return found;
}

inline terms all_under(const terms& formulas, term_kind kind) {
  terms found = all_under(formulas);
  found.erase_if([&](term each) { return each->kind != kind; });
  return found;
}

inline terms loads_under(const terms& formulas) { return all_under(formulas, term_kind::load); }
inline terms scans_under(const terms& formulas) { return all_under(formulas, term_kind::scan); }

}  // namespace sinew::detail
