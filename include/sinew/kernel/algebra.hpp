// Building and rewriting terms of any type, with the simplifications that are always exact.
#pragma once

#include <algorithm>
#include <bit>

#include "sinew/base/callback.hpp"
#include "sinew/kernel/index.hpp"
#include "sinew/kernel/intrinsics.hpp"

namespace sinew::detail {

inline term constant(term_pool& pool, element_type type, std::int64_t word) {
  if (type == element_type::index) return index_constant(pool, word);
  return pool.intern({.kind = term_kind::constant, .type = type, .value = word});
}

/// Returns `value` as a constant of the type of `like`.
inline term constant_like(term like, double value) {
  return constant(*like->pool, like->type,
                  is_floating(like->type) ? to_word(value) : static_cast<std::int64_t>(value));
}

inline term truth(term_pool& pool, bool value) {
  return constant(pool, element_type::boolean, value ? 1 : 0);
}

inline bool is_constant(term value, std::int64_t word) {
  return value->kind == term_kind::constant && value->value == word;
}
inline bool is_true(term condition) { return is_constant(condition, 1); }
inline bool is_false(term condition) { return is_constant(condition, 0); }

inline int widest(const terms& operands) {
  int width = 1;
  for (const term operand : operands) width = std::max(width, operand->width);
  return width;
}

/// Folds `op` of two indices if their ranges decide it. Otherwise returns null.
inline term fold_by_range(operation op, term a, term b) {
  const term gap = add_scaled(b, a, -1);
  term_pool& pool = *a->pool;
  if (op == operation::minimum) return gap->low >= 0 ? a : gap->high <= 0 ? b : term();
  if (op == operation::less && (gap->low > 0 || gap->high <= 0)) return truth(pool, gap->low > 0);
  if (op == operation::equal && (gap->low > 0 || gap->high < 0 || gap->low == gap->high)) {
    return truth(pool, gap->low == 0 && gap->high == 0);
  }
  return {};
}

/// Folds `op` if constant or equal operands decide it. Otherwise returns null.
inline term fold_constants(operation op, const terms& x) {
  using enum operation;
  if (op == select && x[1]->type == element_type::boolean && is_true(x[1]) && is_false(x[2]))
    return x[0];
  if (op == select) return is_true(x[0]) || x[1] == x[2] ? x[1] : is_false(x[0]) ? x[2] : term();
  if (op == logical_not && x[0]->kind == term_kind::constant) {
    return truth(*x[0]->pool, is_false(x[0]));
  }
  if (op == logical_and || op == logical_or) {
    const std::int64_t neutral = op == logical_and ? 1 : 0;
    if (is_constant(x[0], neutral) || is_constant(x[1], 1 - neutral) || x[0] == x[1]) return x[1];
    if (is_constant(x[1], neutral) || is_constant(x[0], 1 - neutral)) return x[0];
  }
  if (op == not_equal && x[0] == x[1] && !is_floating(x[0]->type)) return truth(*x[0]->pool, false);
  return x[0]->type == element_type::index ? fold_by_range(op, x[0], x[1]) : term();
}

/// Whether `value` would be printed as a literal.
inline bool is_literal(term value) {
  if (value->kind == term_kind::cast) return is_literal(value->operands[0]);
  return value->kind == term_kind::constant ||
         (is_index_constant(value) && value->amounts.back().fixed);
}

/// Returns a zero that is passed as an argument, so that the driver cannot fold it.
inline term opaque_zero(term_pool& pool, element_type type) {
  return pool.intern({.kind = term_kind::cast,
                      .type = type,
                      .operands = {index_constant(pool, amount(0, false))}});
}

/// Applies `op` to operands that are already converted to its types.
inline term apply(operation op, terms operands) {
  const element_type type = operands.back()->type;
  if (type == element_type::boolean && op == operation::minimum) op = operation::logical_and;
  if (type == element_type::boolean && op == operation::maximum) op = operation::logical_or;
  // True is -1 in a vector, so comparisons of `bool` are rewritten as logic.
  const bool strict = op == operation::less || op == operation::greater;
  if (type == element_type::boolean &&
      (strict || op == operation::less_equal || op == operation::greater_equal)) {
    term& lower = operands[op == operation::less || op == operation::less_equal ? 0 : 1];
    lower = apply(operation::logical_not, {lower});
    op = strict ? operation::logical_and : operation::logical_or;
  }
  if (const term known = fold_constants(op, operands)) return known;
  // NVIDIA's compiler folds expressions of a literal 0 / 0 as if it were not NaN.
  if (op == operation::divide && is_floating(type) && std::ranges::all_of(operands, is_literal)) {
    for (term& each : operands)
      each = apply(operation::subtract, {each, opaque_zero(*each->pool, type)});
  }
  term_data result{.kind = term_kind::apply,
                   .type = gives_bool(op) ? element_type::boolean : type,
                   .width = widest(operands),
                   .op = op};
  if (result.type == element_type::index && op == operation::minimum) {
    result.low = std::min(operands[0]->low, operands[1]->low);
    result.high = std::min(operands[0]->high, operands[1]->high);
  }
  term_pool& pool = *operands[0]->pool;
  result.operands = std::move(operands);
  return pool.intern(std::move(result));
}

inline term operator+(term a, term b) {
  return a->type == element_type::index ? add_scaled(a, b) : apply(operation::add, {a, b});
}
inline term operator-(term a, term b) {
  return a->type == element_type::index ? add_scaled(a, b, -1) : apply(operation::subtract, {a, b});
}
inline term operator*(term a, term b) { return apply(operation::multiply, {a, b}); }
inline term operator/(term a, term b) { return apply(operation::divide, {a, b}); }
inline term operator&(term a, term b) { return apply(operation::logical_and, {a, b}); }
inline term operator|(term a, term b) { return apply(operation::logical_or, {a, b}); }
inline term operator~(term a) { return apply(operation::logical_not, {a}); }
inline term is_less(term a, term b) { return apply(operation::less, {a, b}); }
inline term is_equal(term a, term b) { return apply(operation::equal, {a, b}); }
inline term is_nan(term a) { return apply(operation::not_equal, {a, a}); }
inline term lesser(term a, term b) { return apply(operation::minimum, {a, b}); }
inline term greater_of(term a, term b) { return apply(operation::maximum, {a, b}); }
inline term choose(term condition, term a, term b) {
  return apply(operation::select, {condition, a, b});
}

inline term convert(term value, element_type type) {
  if (value->type == type) return value;
  term_pool& pool = *value->pool;
  // A half float converts to `float`, and from any type that has more digits than it.
  const bool by_float =
      is_half(value->type) ? type != element_type::f32 : is_half(type) && bytes_of(value->type) < 4;
  if (by_float) return convert(convert(value, element_type::f32), type);
  if (type == element_type::boolean) {
    return apply(operation::not_equal, {value, constant_like(value, 0)});
  }
  if (value->type == element_type::boolean) {
    const term zero = constant(pool, type, 0);
    return choose(value, constant_like(zero, 1), zero);
  }
  const term cast = pool.intern(
      {.kind = term_kind::cast, .type = type, .operands = {value}, .width = value->width});
  // Saturation does not give 0 for NaN in Oclgrind, nor on NVIDIA with 64 bits on either side.
  const bool saturates = is_floating(value->type) && !is_floating(widened(type));
  return saturates ? choose(is_nan(value), constant(pool, type, 0), cast) : cast;
}

/// Converts an integer that is known to lie in [low, high] to an index.
inline term narrow(term value, std::int64_t low, std::int64_t high) {
  return value->pool->intern({.kind = term_kind::narrow,
                              .operands = {value},
                              .low = low,
                              .high = high,
                              .width = value->width});
}

/// Clamps any 64-bit integer to [low, high], and converts it to an index.
inline term saturate(term value, amount low, amount high) {
  if (value->kind == term_kind::cast && value->operands[0]->type == element_type::index) {
    return value->operands[0];
  }
  const auto limit = [&](amount at) {
    return convert(index_constant(*value->pool, at), element_type::i64);
  };
  return narrow(lesser(greater_of(value, limit(low)), limit(high)), low.value, high.value);
}

inline term inside(term index, amount extent) {
  if (extent.value <= INT32_MAX) index = unwidened(index);
  if (lies_inside(index, extent)) return truth(*index->pool, true);
  return index->pool->intern({.kind = term_kind::inside,
                              .type = element_type::boolean,
                              .operands = {index, index_constant(*index->pool, extent)},
                              .width = index->width});
}

/// Whether `value` is one of two formulas, according to an index. A border has only one formula.
inline bool is_choice_by_position(term value) {
  return value->kind == term_kind::apply && value->op == operation::select &&
         value->operands[0]->kind == term_kind::inside && value->operands[2]->levels != 0;
}

inline term load(int array, element_type type, term position) {
  return position->pool->intern({.kind = term_kind::load,
                                 .type = type,
                                 .operands = {position},
                                 .value = array,
                                 .width = position->width});
}

inline term reduce_over(reduction how, const terms& axes, const terms& inputs) {
  how.axes = axes.count();
  term_data result{.kind = term_kind::reduce, .type = how.type, .operands = axes, .how = how};
  result.operands.append(inputs);
  return inputs[0]->pool->intern(std::move(result));
}

inline term scan_along(reduction how, term axis, const terms& inputs) {
  how.axes = 1;
  how.in_order = true;
  term_data result{.kind = term_kind::scan, .type = how.type, .operands = {axis}, .how = how};
  result.operands.append(inputs);
  return axis->pool->intern(std::move(result));
}

inline term address_of(term_pool& pool, int buffer) {
  return pool.intern({.kind = term_kind::address, .value = buffer});
}

/// Returns 0, 1, ... across `width` lanes.
inline term ramp_of(term_pool& pool, int width) {
  return pool.intern({.kind = term_kind::ramp, .low = 0, .high = width - 1, .width = width});
}

inline term component(term reduce, int entry, element_type type) {
  return reduce->pool->intern(
      {.kind = term_kind::component, .type = type, .operands = {reduce}, .value = entry});
}

inline term_data call_data(intrinsic which, element_type type, terms operands) {
  return {.kind = term_kind::call,
          .type = type,
          .operands = std::move(operands),
          .value = static_cast<std::int64_t>(which)};
}

inline term call(intrinsic which, element_type type, terms operands) {
  term_pool& pool = *operands[0]->pool;
  return pool.intern(call_data(which, type, std::move(operands)));
}

inline intrinsic intrinsic_of(term call) { return static_cast<intrinsic>(call->value); }

inline term in_any_lane(term mask) {
  return mask->width == 1 ? mask : call(intrinsic::any_lane, element_type::boolean, {mask});
}

/// Selects `lanes` from the concatenation of `sources`. A scalar has the same value in every lane.
inline term pick(const terms& sources, const list<amount>& lanes) {
  if (sources[0]->width == 1) return sources[0];
  return sources[0]->pool->intern({.kind = term_kind::pick,
                                   .type = sources[0]->type,
                                   .operands = sources,
                                   .low = sources[0]->low,
                                   .high = sources[0]->high,
                                   .width = lanes.count(),
                                   .amounts = lanes});
}

/// Returns the vector of `width` scalars, or of one term that is a whole vector or a repeated
/// scalar.
inline term vector_of(const terms& elements, int width) {
  if (elements[0]->width == width) return elements[0];
  list<amount> lanes;
  for (int i = 0; i < width; ++i) lanes.push_back(i % elements.count());
  return elements[0]->pool->intern({.kind = term_kind::pick,
                                    .type = elements[0]->type,
                                    .operands = elements,
                                    .width = width,
                                    .amounts = lanes});
}

inline term lanes_of(term vector, int first, int count) {
  list<amount> lanes;
  for (int i = 0; i < count; ++i) lanes.push_back(first + i);
  return pick({vector}, lanes);
}

/// Returns `original` with the operands `x`, simplified again.
inline term rebuild(term original, terms x) {
  if (x == original->operands) return original;
  const auto by = [&] { return x[1]->amounts.back(); };
  switch (original->kind) {
    case term_kind::affine: {
      linear sum;
      sum.constant = original->amounts.back();
      for (int i = 0; i < x.count(); ++i) sum.add(x[i], original->amounts[i]);
      return sum.build(*original->pool);
    }
    case term_kind::quotient:
      return quotient(x[0], by());
    case term_kind::modulo:
      return modulo(x[0], by());
    case term_kind::clamp:
      return clamp_index(x[0], by());
    case term_kind::wrap:
      return wrap_index(x[0], by());
    case term_kind::inside:
      return inside(x[0], by());
    case term_kind::apply:
      return apply(original->op, std::move(x));
    default:
      break;
  }
  term_data copy = *original;
  copy.width = widest(x);
  copy.operands = std::move(x);
  copy.levels = 0;
  return original->pool->intern(std::move(copy));
}

/// Rewrites terms top-down, with memoisation. Where `rule` returns a term, that replaces the whole
/// subterm.
class rewriter {
 public:
  using rule = callback<term(term, rewriter&)>;
  explicit rewriter(rule replace) : replace_(std::move(replace)) {}

  term operator()(term original) {
    if (!original) return original;
    if (const term known = done_[original]) return known;
    term result = replace_(original, *this);
    if (!result) result = rebuild(original, (*this)(original->operands));
    return done_[original] = result;
  }

  terms operator()(terms all) {
    for (term& each : all) each = (*this)(each);
    return all;
  }

 private:
  rule replace_;
  term_table<term> done_;
};

/// Replaces each of `from` by the term at its place in `to`.
inline rewriter substitution(const terms& from, const terms& to) {
  return rewriter([from, to](term each, rewriter&) {
    const int at = from.find(each);
    return at < 0 ? term() : to[at];
  });
}

}  // namespace sinew::detail
