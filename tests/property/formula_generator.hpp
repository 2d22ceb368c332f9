// Random formulas of a wanted shape, over the names that are in scope.
#pragma once

#include <numeric>
#include <random>

#include "property/formulas.hpp"
#include "property/host_arithmetic.hpp"
#include "sinew/runtime/devices.hpp"

namespace sinew::test {

/// Draws the same on every standard library. Two draws never share one list of arguments, whose
/// order is the compiler's choice.
class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  int below(int count) { return static_cast<int>(between(0, count - 1)); }
  bool chance(int percent) { return below(100) < percent; }

  template <class T>
  T among(const list<T>& choices) {
    return choices[below(choices.count())];
  }

  /// Numbers in [-2, 2] that seldom tie. They have few enough bits to move by a small step exactly.
  cells fractions(std::int64_t count) {
    constexpr std::int64_t unit = 1 << 28;
    cells all;
    while (all.count() < count)
      all.push_back({static_cast<real>(between(-2 * unit, 2 * unit)) / unit});
    return all;
  }

  dims order(int count) {
    dims all(static_cast<std::size_t>(count));
    std::iota(all.begin(), all.end(), 0);
    for (int i = count; i > 1; --i) std::swap(all[i - 1], all[below(i)]);
    return all;
  }

 private:
  std::mt19937_64 engine_;
};

class formula_generator {
 public:
  /// Most axes take one of `extents`, so that arrays often fit each other.
  formula_generator(dice& roll, program& into, const dims& extents)
      : roll_(roll), program_(into), extents_(extents) {
    for (const std::int64_t each : extents) most_elements_ *= std::max<std::int64_t>(each, 1);
    most_elements_ = std::max<std::int64_t>(most_elements_, 500);
  }

  list<int> visible;       ///< the names that formulas may read
  bool mixes_rows = true;  ///< whether one element may depend on other rows of a visible name
  /// For finite differences: most types are double and none is float, and no input lies on a kink.
  bool differentiable = false;

  element_type any_type() {
    using enum element_type;
    if (differentiable)
      return roll_.chance(85) ? f64 : roll_.among<element_type>({boolean, u8, i32, i64});
    const element_type drawn = roll_.chance(55) ? roll_.among<element_type>({f32, f32, i32})
                                                : static_cast<element_type>(roll_.below(11));
    return drawn == f64 && !current_device_info().has_double ? f32 : drawn;
  }

  /// Some of the usual extents, in their order.
  dims any_shape() {
    dims shape;
    for (const std::int64_t each : extents_) {
      if (roll_.chance(60)) shape.push_back(each);
    }
    return shape;
  }

  int add_variable(role kind, element_type type, const dims& shape) {
    program_.variables.push_back(
        {kind, type, shape, kind == role::global ? elements(type, product(shape)) : cells()});
    return program_.variables.count() - 1;
  }

  [[nodiscard]] formula name(int id) const {
    const variable& v = program_.variables[id];
    return made({.kind = form::name, .type = v.type, .shape = v.shape, .name = id});
  }

  /// A formula of any type that broadcasts to `shape`.
  formula within(const dims& shape, int depth) {
    if (depth <= 0) return leaf(shape);
    const int choice = roll_.below(100);
    if (choice < 45) return elementwise(shape, depth - 1);
    if (!mixes_rows)
      return choice < 70 ? within_rows(shape, depth - 1) : elementwise(shape, depth - 1);
    if (choice < 62) return reduction_to(shape, depth - 1);
    if (choice < 72) return broadcast_back(shape, depth - 1);
    return shape.empty() ? gather(shape, depth - 1) : view(shape, depth - 1);
  }

  formula exactly(const dims& shape, int depth) {
    const formula x = within(shape, depth);
    if (x->shape == shape || roll_.chance(15)) return converted(x, x->type, shape);
    return map(operation::add, promoted(x->type), {x, input(x->type, shape)});
  }

  formula condition(const dims& shape, int depth) {
    formula a = within(shape, depth);
    if (a->type == element_type::boolean) return a;
    const formula b = operand(shape, depth - 1);
    using enum operation;
    return map(
        roll_.among<operation>({less, less, less_equal, greater, greater_equal, equal, not_equal}),
        promoted(std::max(a->type, b->type)), {a, b});
  }

  /// Indices of `shape` into an axis of `extent`. Some lie outside it.
  formula index(const dims& shape, std::int64_t extent, int depth) {
    const int counter = visible_counter();
    if (shape.empty() && counter >= 0 && roll_.chance(50))
      return roll_.chance(50) ? name(counter)
                              : map(operation::modulo, {name(counter), whole(extent)});
    const dims searched = spliced(shape, shape.count(), 0, {extent});
    if (mixes_rows && extent > 0 && fits(searched) && roll_.chance(40)) {
      const formula values = exactly(searched, depth);
      return reduce(roll_.chance(50) ? reducer_kind::minimum : reducer_kind::maximum, values,
                    1U << shape.count(), true);
    }
    formula scattered = map(operation::multiply, {exactly(shape, depth), whole(7919)});
    if (roll_.chance(10)) return scattered;
    const formula inside =
        map(operation::modulo, {map(operation::abs, {scattered}), whole(extent + 2)});
    return cast(map(operation::subtract, {inside, whole(1)}),
                roll_.chance(50) ? element_type::i32 : element_type::i64);
  }

  /// `x` without `axis`, by an index from the host or from the device.
  formula indexed(const formula& x, int axis, int depth) {
    const std::int64_t extent = x->shape[axis];
    if (extent == 0 || roll_.chance(65)) return take(x, axis, index({}, extent, depth));
    const std::int64_t at = roll_.between(0, extent - 1);
    if (axis == 0 && x->kind == form::name && program_.variables[x->name].kind != role::lazy &&
        extent > 1 && product(x->shape) > 0) {
      return row(x, at);
    }
    return reshape(slice(x, axis, at, 1, 1), spliced(x->shape, axis, 1, {}));
  }

  /// `length` elements along `axis`, which has at least as many.
  formula sliced(const formula& x, int axis, std::int64_t length) {
    const std::int64_t extent = x->shape[axis];
    if (length == 0) return slice(x, axis, 0, 0, 1);
    const std::int64_t step =
        length == 1 ? 1 : roll_.between(1, std::min<std::int64_t>((extent - 1) / (length - 1), 3));
    const std::int64_t reach = (length - 1) * step;
    const std::int64_t first = roll_.between(0, extent - 1 - reach);
    return roll_.chance(length == extent ? 100 : 25) ? slice(x, axis, first + reach, length, -step)
                                                     : slice(x, axis, first, length, step);
  }

 private:
  /// Fitting a name takes indices, which read names in turn.
  static constexpr int deepest_fitting = 2;

  static element_type promoted(element_type type) { return std::max(type, element_type::i32); }

  [[nodiscard]] element_type floating(element_type type) const {
    return differentiable ? element_type::f64 : std::max(type, element_type::f32);
  }

  [[nodiscard]] bool fits(const dims& shape) const {
    return shape.count() <= 4 && product(shape) <= most_elements_;
  }

  int visible_counter() {
    list<int> counters;
    for (const int id : visible) {
      if (program_.variables[id].kind == role::counter) counters.push_back(id);
    }
    return counters.empty() ? -1 : roll_.among(counters);
  }

  /// Small multiples of a quarter keep most sums exact, and make ties common.
  real small_value(element_type type, std::int64_t reach) {
    const std::int64_t drawn = roll_.between(-reach, reach);
    if (detail::is_floating(type)) return static_cast<real>(drawn) / 4;
    if (type == element_type::boolean) return drawn > 0 ? 1 : 0;
    const bool is_signed = detail::is_signed_integer(type);
    return wrapped(static_cast<std::uint64_t>(is_signed ? drawn : std::abs(drawn)), type);
  }

  real extreme_value(element_type type) {
    if (differentiable) return small_value(type, 100);
    if (detail::is_floating(type)) return roll_.among<real>({NAN, INFINITY, -INFINITY});
    if (roll_.chance(50)) return wrapped(roll_.bits(), type);
    return saturated(roll_.chance(50) ? INFINITY : -INFINITY, type);
  }

  cells elements(element_type type, std::int64_t count) {
    if (differentiable && detail::is_floating(type)) return roll_.fractions(count);
    const std::int64_t reach = roll_.among(dims{3, 9, 9, 2 * count + 9});
    cells all;
    while (all.count() < count) all.push_back({small_value(type, reach)});
    for (int left = count > 3 && roll_.chance(15) ? 3 : 0; left > 0; --left) {
      const int at = roll_.below(all.count());
      all[at] = {extreme_value(type)};
    }
    return all;
  }

  formula input(element_type type, const dims& shape) {
    return name(add_variable(role::global, type, shape));
  }

  formula leaf(const dims& shape) {
    const int choice = roll_.below(100);
    if (choice < 70 && !visible.empty()) {
      // Later names are the locals, which would otherwise go unread.
      const int first = roll_.below(visible.count());
      formula x = name(visible[std::max(first, roll_.below(visible.count()))]);
      if (mixes_rows && fitting_ < deepest_fitting) return fitted(x, shape);
      if (x->shape.empty() || x->shape == shape) return x;
      if (!shape.empty() && x->shape == shape.part(0, 1))
        return reshape(x, with_extent(dims::filled(shape.count(), 1), 0, shape[0]));
    }
    if (choice < 88) return input(any_type(), shape);
    if (choice < 93) return iota(shape, std::max(any_type(), element_type::i8));
    const int counter = visible_counter();
    const formula seed = counter < 0 ? whole(roll_.below(100)) : name(counter);
    const formula bits =
        map(operation::random_word, element_type::u64, {seed, iota(shape, element_type::u64)});
    return cast(map(operation::shift_right, element_type::u64, {bits, whole(60)}), any_type());
  }

  /// `x` with the axes that `shape` lacks reduced, indexed or cut, and the others in its order.
  formula fitted(formula x, const dims& shape) {
    ++fitting_;
    dims places;
    for (int a = 0; a < x->shape.count();) {
      int match = -1;
      int shorter = -1;
      for (int b = shape.count() - 1; b >= 0; --b) {
        if (places.contains(b)) continue;
        if (shape[b] == x->shape[a]) match = b;
        if (shape[b] < x->shape[a] && !x->shape.contains(shape[b])) shorter = b;
      }
      if (match < 0 && shorter >= 0 && roll_.chance(50)) x = sliced(x, a, shape[match = shorter]);
      if (match >= 0) {
        places.push_back(match);
        ++a;
      } else {
        x = roll_.chance(50) ? any_reduction(x, 1U << a) : indexed(x, a, -1 + roll_.below(2));
      }
    }
    dims order;
    dims padded;
    for (int b = 0; b < shape.count(); ++b) {
      if (places.contains(b)) order.push_back(places.find(b));
      if (!order.empty()) padded.push_back(places.contains(b) ? shape[b] : 1);
    }
    --fitting_;
    return reshape(permute(x, order), padded);
  }

  /// A second operand: a number, or a formula that may broadcast.
  formula operand(dims shape, int depth) {
    if (roll_.chance(20)) {
      const element_type type = any_type();
      return number(roll_.chance(5) ? extreme_value(type) : small_value(type, 6), type);
    }
    if (mixes_rows && !shape.empty() && roll_.chance(30)) {
      const int axis = roll_.below(shape.count());
      shape = spliced(shape, axis, 1, axis == 0 ? dims() : dims{1});
    }
    return within(shape, roll_.chance(50) ? depth : depth - 1);
  }

  formula floating_function(formula x) {
    using enum operation;
    const auto op = roll_.among<operation>({floor, sqrt, exp, log, tanh});
    const element_type type = floating(x->type);
    // Formulas such as x - min(x) are exactly 0, where these two have an infinite slope.
    if (differentiable && (op == sqrt || op == log)) x = map(add, type, {x, number(1.1, type)});
    return map(op, type, {x});
  }

  formula elementwise(const dims& shape, int depth) {
    using enum operation;
    const int choice = roll_.below(100);
    if (choice < 6) return condition(shape, depth);
    formula a = within(shape, depth);
    if (choice < 14) return cast(a, any_type());
    if (choice < 20)
      return map(roll_.among<operation>({negate, abs, square}), promoted(a->type), {a});
    if (choice < (differentiable ? 30 : 25)) return floating_function(a);
    formula b = operand(shape, depth);
    if (roll_.chance(50)) std::swap(a, b);
    const element_type common = std::max(a->type, b->type);
    if (choice < (differentiable ? 38 : 35))
      return map(select, common, {condition(shape, depth - 1), a, b});
    if (choice < 43) return map(roll_.chance(50) ? minimum : maximum, common, {a, b});
    if (common == element_type::boolean)
      return map(roll_.among<operation>({logical_and, logical_or, bit_xor}), common, {a, b});
    if (choice < 58 && !detail::is_floating(common)) {
      return map(
          roll_.among<operation>({modulo, bit_and, bit_or, bit_xor, shift_left, shift_right}),
          promoted(common), {a, b});
    }
    return map(
        roll_.among<operation>({add, add, add, subtract, subtract, multiply, multiply, divide}),
        promoted(common), {a, b});
  }

  formula any_reduction(const formula& x, unsigned axes) {
    using enum reducer_kind;
    const bool is_real = detail::is_floating(x->type);
    const element_type total = is_real ? x->type : element_type::i64;
    bool empty = false;
    for (int a = 0; a < x->shape.count(); ++a) empty |= (axes >> a & 1U) != 0 && x->shape[a] == 0;
    const int choice = roll_.below(100);
    if (choice < 45 && !empty)
      return reduce(roll_.chance(50) ? minimum : maximum, x, axes, choice < 20);
    if (choice < 50) return reduce(product, cast(x, total), axes);
    if (choice < 56) return reduce(variance, cast(x, floating(x->type)), axes);
    if (choice < 62) return reduce(logsumexp, cast(x, floating(x->type)), axes);
    if (choice < 68 && !is_real) return reduce(custom, cast(x, promoted(x->type)), axes);
    if (choice < 74 && is_real) return reduce(choice < 68 ? mean : norm, x, axes);
    return reduce(sum, x->type == element_type::boolean ? x : cast(x, total), axes);
  }

  /// An extent for a new axis of `shape`, which then still fits.
  std::int64_t new_extent(const dims& shape) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      const std::int64_t extent = roll_.among(roll_.chance(80) ? extents_ : dims{1, 2, 3, 7, 19});
      if (fits(spliced(shape, 0, 0, {extent}))) return extent;
    }
    return 1;
  }

  formula reduction_to(dims shape, int depth) {
    if (shape.count() >= 4) return elementwise(shape, depth);
    unsigned axes = 0;
    for (int at = 0; at <= shape.count() && shape.count() < 4 && (axes == 0 || roll_.chance(40));
         ++at) {
      at = static_cast<int>(roll_.between(at, shape.count()));
      shape = spliced(shape, at, 0, {new_extent(shape)});
      axes |= 1U << at;
    }
    return any_reduction(exactly(shape, depth), axes);
  }

  /// A formula with one of its own reductions, as in `x - max<1>(x).as_column()`.
  formula broadcast_back(const dims& shape, int depth) {
    if (shape.empty()) return reduction_to(shape, depth);
    const auto axes = static_cast<unsigned>(roll_.between(1, (1 << shape.count()) - 1));
    return with_own_reduction(exactly(shape, depth), axes);
  }

  formula with_own_reduction(const formula& x, unsigned axes) {
    dims kept = x->shape;
    for (int a = 0; a < kept.count(); ++a) kept[a] = (axes >> a & 1U) != 0 ? 1 : kept[a];
    const formula total = reshape(any_reduction(x, axes), kept);
    return map(operation::subtract, promoted(std::max(x->type, total->type)), {x, total});
  }

  /// A reduction or a view that leaves the first axis alone.
  formula within_rows(const dims& shape, int depth) {
    if (shape.count() == 1 && extents_.count() > 1 && shape[0] == extents_[0])
      return any_reduction(exactly(extents_, depth), (1U << extents_.count()) - 2);
    if (shape.count() < 2) return elementwise(shape, depth);
    const formula x = exactly(shape, depth);
    return roll_.chance(50) ? with_own_reduction(x, 2) : shifted(x, 1);
  }

  formula shifted(const formula& x, int axis) {
    const std::int64_t extent = x->shape[axis];
    formula_data view = along(form::shift, x, axis, {extent});
    const std::int64_t reach = roll_.chance(80) ? std::min<std::int64_t>(extent, 2) : extent;
    view.offset = roll_.between(-reach, reach);
    view.border = static_cast<border_kind>(roll_.between(1, 3));
    view.value = small_value(x->type, 6);
    return made(view);
  }

  /// Indices take the place of a run of the axes of `shape`.
  formula gather(const dims& shape, int depth) {
    const int axis = roll_.below(shape.count() + 1);
    const int count = roll_.below(shape.count() - axis + 1);
    const std::int64_t extent = new_extent(spliced(shape, axis, count, {}));
    const formula x = exactly(spliced(shape, axis, count, {extent}), depth);
    return take(x, axis, index(shape.part(axis, axis + count), extent, depth - 1));
  }

  formula ranking(const dims& shape, int axis, int depth) {
    const dims rest = spliced(shape, axis, 1, {});
    const std::int64_t length = std::max(shape[axis], new_extent(rest));
    const formula x = exactly(with_extent(shape, axis, length), depth);
    const reducer_kind kind = roll_.chance(50) ? reducer_kind::smallest : reducer_kind::largest;
    dims order(rest.size());
    std::iota(order.begin(), order.end(), 0);
    return permute(reduce(kind, x, 1U << axis, roll_.chance(50), shape[axis]),
                   spliced(order, axis, 0, {rest.count()}));
  }

  formula view(const dims& shape, int depth) {
    const int axis = roll_.below(shape.count());
    const std::int64_t extent = shape[axis];
    const int choice = roll_.below(100);
    if (choice < 10 && extent >= 1 && extent <= 7) return ranking(shape, axis, depth);
    if (choice < 30) return shifted(exactly(shape, depth), axis);
    if (choice < 45) return gather(shape, depth);
    if (choice < 60) {
      const std::int64_t longer = roll_.among(dims{extent, extent + 1, extent + 4, 2 * extent});
      const dims source = with_extent(shape, axis, longer);
      return sliced(exactly(fits(source) ? source : shape, depth), axis, extent);
    }
    if (choice < 76) {
      const std::int64_t other = new_extent(spliced(shape, axis, 1, {}));
      const formula x = exactly(with_extent(shape, axis, other), depth);
      return choice < 68 ? block(x, axis, index({}, other, depth - 1), extent)
                         : take_along(x, axis, index(shape, other, depth - 1));
    }
    const dims order = roll_.order(shape.count());
    dims source = shape;
    for (int a = 0; a < shape.count(); ++a) source[order[a]] = shape[a];
    if (choice < 90) return permute(exactly(source, depth), order);
    return reshape(exactly(roll_.chance(50) ? source : dims{product(shape)}, depth), shape);
  }

  dice& roll_;
  program& program_;
  dims extents_;
  std::int64_t most_elements_ = 2;
  int fitting_ = 0;
};

}  // namespace sinew::test
