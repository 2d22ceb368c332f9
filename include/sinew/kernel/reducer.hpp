// A reducer is a tuple of state with start, step, merge and finish. Vector lanes, threads and
// groups all combine their parts of a reduction through these four.
#pragma once

#include <limits>

#include "sinew/base/merges.hpp"
#include "sinew/kernel/scaled_sums.hpp"

namespace sinew::detail {

/// The operations of the merge rules, on terms.
struct term_math {
  static term less(term a, term b) { return is_less(a, b); }
  static term equal(term a, term b) { return is_equal(a, b); }
  static term is_nan(term a) { return detail::is_nan(a); }
};

class reducer {
 public:
  explicit reducer(term reduce)
      : pool_(*reduce->pool), how_(reduce->how), operands_(reduce->operands) {}

  /// Returns the state of an empty reduction.
  [[nodiscard]] terms start() const {
    using enum reducer_kind;
    if (how_.segmented) return {unsegmented().start()[0], truth(pool_, false)};
    const term zero = constant(pool_, how_.type, 0);
    switch (how_.kind) {
      case sum:
        return {how_.type == element_type::boolean ? position(0) : zero};
      case product:
        return {constant_like(zero, 1)};
      case minimum:
      case maximum:
        return {worst()};
      // If nothing beats the start then all elements equal it, and the first is the answer.
      case first_minimum:
      case first_maximum:
        return {worst(), position(0)};
      case smallest:
      case largest:
        return empty_top_k();
      case mean:
        return {zero, zero};
      case variance:
        return {zero, zero, zero, zero};
      case norm:
        return {zero, zero, zero};
      case logsumexp:
        return {worst(), zero};
      case recurrence:
        return {constant_like(zero, 1), zero};
      default:
        return {operands_[operands_.count() - 2]};
    }
  }

  /// Returns the inputs that vary from element to element.
  [[nodiscard]] terms inputs() const {
    const int fixed = is(reducer_kind::custom) ? 2 : is(reducer_kind::mean) ? 1 : 0;
    return operands_.part(how_.axes, operands_.count() - fixed);
  }

  /// Adds one element, which follows all those in `state`.
  [[nodiscard]] terms step(const terms& state, const terms& x) const {
    if (how_.merging) return state == start() ? x : merge(state, x);
    if (is_top_k()) return insert(state, x[0], x[1]);
    if (state == start()) return lift(x);
    if (is_arg_reduction()) {
      const operation holds = ascending() ? operation::greater_equal : operation::less_equal;
      return choose_state(~apply(holds, {x[0], state[0]}) & ~is_nan(state[0]), x, state);
    }
    if (!is_additive()) return merge(state, lift(x));
    terms next = lift(x);
    for (int i = 0; i < next.count(); ++i) next[i] = accumulate(state[i], next[i]);
    return next;
  }

  /// Returns a condition that is false where `step` changes nothing, or null if changes are too
  /// common to justify a branch.
  [[nodiscard]] term may_change(const terms& state, const terms& x) const {
    if (!is_top_k() || how_.merging) return {};
    const term last = state[how_.keep - 1];
    return is_floating(how_.type)
               ? ~apply(ascending() ? operation::greater : operation::less, {x[0], last})
               : precedes(x[0], x[1], last, state.back());
  }

  /// For a top-k: returns the element `x` if it ranks after `value` at `at`, and otherwise one that
  /// ranks last.
  [[nodiscard]] terms only_after(term value, term at, const terms& x) const {
    const terms none = start();
    return choose_state(precedes(value, convert(at, x[1]->type), x[0], x[1]), x,
                        {none[0], none.back()});
  }

  [[nodiscard]] terms merge(const terms& a, const terms& b) const {
    using enum reducer_kind;
    if (how_.segmented)
      return {choose(b[1], b[0], unsegmented().merge({a[0]}, {b[0]})[0]), a[1] | b[1]};
    if (is_additive()) {
      terms sums;
      for (int i = 0; i < a.count(); ++i) sums.push_back(a[i] + b[i]);
      return sums;
    }
    switch (how_.kind) {
      case product:
        return {a[0] * b[0]};
      case minimum:
        return {lesser(a[0], b[0])};
      case maximum:
        return {greater_of(a[0], b[0])};
      case first_minimum:
      case first_maximum:
        return choose_state(precedes(b[0], b[1], a[0], a[1]), b, a);
      case smallest:
      case largest:
        return merge_top_k(a, b);
      case variance:
        return merge_moments(a, b);
      case logsumexp:
        return merge_exponentials(a, b);
      case recurrence:
        return merge_affine_maps(a, b);
      default:
        return {substitution({placeholder(0), placeholder(1)}, {a[0], b[0]})(operands_.back())};
    }
  }

  /// Returns `state` merged after `prefixes`, of which the nearest comes first. A float sum takes
  /// them one by one, as scan_tile.hpp explains. Other prefixes merge first, so elements share
  /// that.
  [[nodiscard]] terms after(const list<terms>& prefixes, terms state) const {
    const terms empty = start();
    const auto join = [&](const terms& a, const terms& b) {
      return a == empty ? b : b == empty ? a : merge(a, b);
    };
    if (is_float_sum()) {
      for (const terms& prefix : prefixes) state = join(prefix, state);
      return state;
    }
    terms all = empty;
    for (int i = prefixes.count() - 1; i >= 0; --i) all = join(all, prefixes[i]);
    return join(all, state);
  }

  /// Returns the results: one value, or the values followed by their positions.
  [[nodiscard]] terms finish(const terms& state) const {
    if (is(reducer_kind::mean)) return {average(state[0], state[1], operands_.back())};
    if (is(reducer_kind::variance)) return {average(state[2], state[3], state[0])};
    if (is(reducer_kind::norm)) return {root_of_squares(state)};
    if (is(reducer_kind::logsumexp)) return {state[0] + apply(operation::log, {state[1]})};
    return is(reducer_kind::recurrence) ? terms{state[1]} : state;
  }

  /// Whether rounding error grows with the length of a chain of steps, so that chains must be
  /// short.
  [[nodiscard]] bool needs_blocked_sum() const {
    return is_floating(how_.type) && (unsegmented().is_additive() || is(reducer_kind::variance) ||
                                      is(reducer_kind::logsumexp));
  }
  /// Whether merging gives the same bits in either order.
  [[nodiscard]] bool commutes() const {
    return is_additive() || is(reducer_kind::product) || is_arg_reduction();
  }
  /// Whether the total of a scan must merge as the scan does: the reducer may not commute, or the
  /// scan promises never to fall.
  [[nodiscard]] bool order_matters() const {
    return is(reducer_kind::recurrence) || is(reducer_kind::custom) || how_.segmented ||
           is_float_sum();
  }
  [[nodiscard]] bool is_arg_reduction() const {
    return is(reducer_kind::first_minimum) || is(reducer_kind::first_maximum);
  }
  [[nodiscard]] bool is_top_k() const {
    return is(reducer_kind::smallest) || is(reducer_kind::largest);
  }
  [[nodiscard]] bool is(reducer_kind kind) const { return how_.kind == kind; }

  [[nodiscard]] term placeholder(int side) const {
    return pool_.intern({.kind = term_kind::placeholder, .type = how_.type, .value = side});
  }

  static terms choose_state(term condition, const terms& a, const terms& b) {
    terms state;
    for (int i = 0; i < a.count(); ++i) state.push_back(choose(condition, a[i], b[i]));
    return state;
  }

  /// Whether each entry of the state is a plain sum.
  [[nodiscard]] bool is_additive() const {
    return (is(reducer_kind::sum) && !how_.segmented) || is(reducer_kind::mean) ||
           is(reducer_kind::norm);
  }

 private:
  [[nodiscard]] reducer unsegmented() const {
    reducer plain = *this;
    plain.how_.segmented = false;
    return plain;
  }

  [[nodiscard]] bool is_float_sum() const {
    return is(reducer_kind::sum) && is_floating(how_.type) && !how_.segmented;
  }

  /// This is the only place that contracts to an `fma`, so that no other formula can round in two
  /// ways.
  static term accumulate(term total, term x) {
    const bool is_product = is_floating(x->type) && x->kind == term_kind::apply &&
                            (x->op == operation::multiply || x->op == operation::square);
    return is_product ? apply(operation::fma, {x->operands[0], x->operands.back(), total})
                      : total + x;
  }

  [[nodiscard]] bool ascending() const {
    using enum reducer_kind;
    return is(minimum) || is(first_minimum) || is(smallest);
  }

  [[nodiscard]] term position(std::int64_t at) const {
    return constant(pool_, how_.wide ? element_type::i64 : element_type::i32, at);
  }

  /// Returns the identity of the minimum or maximum.
  [[nodiscard]] term worst() const {
    const element_type type = how_.type;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (is_floating(type))
      return constant(pool_, type, to_word(ascending() ? infinity : -infinity));
    return constant(pool_, type, integer_limit(type, ascending()));
  }

  /// Returns the state of a single element.
  [[nodiscard]] terms lift(const terms& x) const {
    if (how_.segmented) return {unsegmented().lift({x[0]})[0], x[1]};
    if (is(reducer_kind::sum)) return {convert(x[0], start()[0]->type)};
    if (is(reducer_kind::mean)) return {x[0], shrunk(x[0])};
    if (is(reducer_kind::variance)) return {constant_like(x[0], 1), x[0], x[0] - x[0], x[0] - x[0]};
    if (is(reducer_kind::norm)) return squares_at_three_scales(x[0]);
    if (is(reducer_kind::logsumexp)) return {x[0], constant_like(x[0], 1)};
    return x;
  }

  /// The order of (value, position) pairs. NaN wins an extreme, and comes last in a ranking.
  [[nodiscard]] term precedes(term a, term at_a, term b, term at_b) const {
    return ranks_before<term_math>({!ascending(), !is_top_k()}, a, at_a, b, at_b);
  }

  [[nodiscard]] terms empty_top_k() const {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    terms state =
        terms::filled(how_.keep, is_floating(how_.type) ? constant_like(worst(), nan) : worst());
    state.append(terms::filled(how_.keep, position(how_.wide ? INT64_MAX : INT32_MAX)));
    return state;
  }

  [[nodiscard]] terms insert(const terms& state, term value, term at) const {
    const int k = how_.keep;
    terms next = state;
    term shifted = truth(pool_, false);
    for (int i = 0; i < k; ++i) {
      const term before = precedes(value, at, state[i], state[k + i]);
      const int from = std::max(i - 1, 0);
      next[i] = choose(shifted, state[from], choose(before, value, state[i]));
      next[k + i] = choose(shifted, state[k + from], choose(before, at, state[k + i]));
      shifted = before;
    }
    return next;
  }

  [[nodiscard]] terms merge_top_k(terms a, terms b) const {
    const int k = how_.keep;
    const auto order = [&](terms& first, int i, terms& second, int j) {
      const term swap = precedes(second[j], second[k + j], first[i], first[k + i]);
      for (const int half : {0, k}) {
        const term kept = first[half + i];
        first[half + i] = choose(swap, second[half + j], kept);
        second[half + j] = choose(swap, kept, second[half + j]);
      }
    };
    merge_sorted_lists(
        k, [&](int i, int j) { order(a, i, b, j); }, [&](int i, int j) { order(a, i, a, j); });
    return a;
  }

  /// Chan's update of (count, mean, sum of squared deviations, that sum shrunk).
  static terms merge_moments(const terms& a, const terms& b) {
    const term count = a[0] + b[0];
    const term gap = b[1] - a[1];
    const term move = gap * (b[0] / apply(operation::fmax, {count, constant_like(count, 1)}));
    return {count, a[1] + move, a[2] + b[2] + gap * a[0] * move,
            a[3] + b[3] + shrunk(gap) * a[0] * move};
  }

  /// The state (m, s) represents s * exp(m). Equal maxima may be infinite, so they are not
  /// subtracted.
  static terms merge_exponentials(const terms& a, const terms& b) {
    const term gap = apply(operation::negate, {apply(operation::fabs, {a[0] - b[0]})});
    const term scale =
        choose(is_equal(a[0], b[0]), constant_like(gap, 1), apply(operation::exp, {gap}));
    const term rises = is_less(a[0], b[0]);
    return {choose(rises, b[0], a[0]),
            apply(operation::fma, {choose(rises, a[1], b[1]), scale, choose(rises, b[1], a[1])})};
  }

  /// The state (a, b) is the map y -> a * y + b. A product of factors may overflow where every y is
  /// finite, so it does not apply to a y of 0.
  static terms merge_affine_maps(const terms& first, const terms& then) {
    const term applied = accumulate(then[1], then[0] * first[1]);
    return {first[0] * then[0],
            choose(is_equal(first[1], constant_like(first[1], 0)), then[1], applied)};
  }

  term_pool& pool_;
  reduction how_;
  terms operands_;
};

/// Returns the components of a reduction's final state.
inline terms state_of(term reduce) {
  terms state = reducer(reduce).start();
  for (int i = 0; i < state.count(); ++i) state[i] = component(reduce, i, state[i]->type);
  return state;
}

/// Returns the results of a reduction. That of a norm is one more component, after its state, since
/// the lowering may know a shorter way to it.
inline terms finished(term reduce) {
  const terms state = state_of(reduce);
  if (reduce->how.kind != reducer_kind::norm) return reducer(reduce).finish(state);
  return {component(reduce, state.count(), reduce->how.type)};
}

}  // namespace sinew::detail
