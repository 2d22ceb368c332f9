// The derivatives of elementwise operations.
#pragma once

#include <array>
#include <numbers>

#include "sinew/passes/derivatives/rule.hpp"

namespace sinew::detail {

/// Null for an operation that should have a case in `chain_rule`.
constexpr const char* reason_for_no_rule(operation function) {
  using enum operation;
  const type_rule rule = row_of(function).rule;
  if (gives_bool(function) || rule == type_rule::logical) return "it gives a bool";
  if (rule == type_rule::bitwise || rule == type_rule::shift || function == bit_not ||
      function == high_product || function == random_word)
    return "it takes integers";
  if (function == cospi || function == quick_exp2 || function == normal_sqrt ||
      function == round_to_tf32)
    return "only later passes make it";
  return nullptr;
}

/// The slope of `lgamma`: a reflection, a few steps up, and the asymptotic series.
inline value digamma(value x) {
  constexpr std::array bernoulli{7.0 / 6,  -691.0 / 2730, 5.0 / 66, -1.0 / 30,
                                 1.0 / 42, -1.0 / 30,     1.0 / 6};
  const value one = constant_like(x, 1), half = real_like(x, 0.5);
  const value pi = real_like(x, std::numbers::pi), is_left = x < half;
  value z = selected(is_left, one - x, x), steps = constant_like(x, 0), series = steps;
  for (int i = x.type() == element_type::f64 ? 10 : 4; i > 0; --i, z = z + one)
    steps = steps + one / z;
  for (double power = 2 * bernoulli.size(); const double number : bernoulli) {
    series = (series + real_like(x, number / power)) / (z * z);
    power -= 2;
  }
  const value turn = pi * (x - mapped(operation::rint, {x}));
  return mapped(operation::log, {z}) - half / z - series - steps -
         only_where(is_left, pi / mapped(operation::tan, {turn}));
}

/// `x` times a constant. Under a broadcast there are fewer elements to multiply.
inline value multiple_of(value x, std::int64_t factor) {
  if (!x.is(node_kind::permute)) return x * factor;
  return add_like(*x.owner, node(x.data()), {x.operand(0) * factor}, signature(x.data()));
}

/// One operand's share of the cotangent of an elementwise operation.
class chain_rule {
 public:
  chain_rule(const op::map& how, const backward_step& at)
      : how_(how),
        at_(at),
        g_(at.given),
        a_(wide(at.x[0])),
        b_(wide(at.x.back())),
        y_(wide(at.result)) {}

  /// It is none where the slope is 0 almost everywhere.
  [[nodiscard]] cotangent operator()(int i) const {
    if (const value is_chosen = choice_of(i)) {
      return {only_where(is_chosen, g_),
              how_.function == operation::select ? gaps::masked : gaps::unused};
    }
    if (at_.x.count() == 1) return {of_one()};
    // A divisor that overflowed, as in a sigmoid, gets 0 and has an infinite slope.
    const bool may_vanish = how_.function == operation::divide && i == 1;
    return {of_several(i), may_vanish ? gaps::unused : gaps::none};
  }

 private:
  static value wide(value x) { return cast_to(x, widened(x.type())); }
  [[nodiscard]] value number(double real) const { return real_like(g_, real); }
  [[nodiscard]] value times(value slope) const { return at_.times(g_, slope); }
  [[nodiscard]] value over(value divisor) const { return at_.over(g_, divisor); }
  [[nodiscard]] value of(operation function, const values& x) const {
    return at_.nodes().add(op::map{function, how_.fast}, x);
  }
  [[nodiscard]] value minus(value x) const { return of(operation::negate, {x}); }
  [[nodiscard]] value sign_of(value x) const {
    return selected(number(0) < x, number(1), selected(x < 0, number(-1), x * 0));
  }

  /// Where an operation that chooses among its operands chooses `i`. A tie goes to the first.
  [[nodiscard]] value choice_of(int i) const {
    using enum operation;
    const operation function = how_.function;
    if (function == select) return i == 1 ? at_.x[0] : negation(at_.x[0]);
    const bool least = function == minimum || function == fmin;
    if (!least && function != maximum && function != fmax) return {};
    const bool spreads_nan = function == minimum || function == maximum;
    const value first = either(least ? a_ <= b_ : b_ <= a_, of(isnan, {spreads_nan ? a_ : b_}));
    return i == 0 ? first : negation(first);
  }

  [[nodiscard]] value of_one() const {
    using enum operation;
    const value one = number(1);
    const auto bell = [&] { return of(exp, {minus(a_ * a_)}); };
    // clang-format off
    switch (how_.function) {
      case negate:     return minus(g_);
      case abs:
      case fabs:       return times(sign_of(a_));
      case square:     return at_.times(multiple_of(g_, 2), a_);
      case reciprocal: return times(minus(y_ * y_));
      case sqrt:       return over(y_ * 2);
      case rsqrt:      return times(number(-0.5) * y_ / a_);
      case cbrt:       return over(y_ * y_ * 3);
      case exp:        return times(y_);
      case exp2:       return times(y_ * number(std::numbers::ln2));
      case expm1:      return times(of(exp, {a_}));
      case log:        return over(a_);
      case log2:       return over(a_ * number(std::numbers::ln2));
      case log10:      return over(a_ * number(std::numbers::ln10));
      case log1p:      return over(one + a_);
      case sin:        return times(of(cos, {a_}));
      case cos:        return times(minus(of(sin, {a_})));
      case tan:        return times(one + y_ * y_);
      case asin:       return times(of(rsqrt, {(one - a_) * (one + a_)}));
      case acos:       return times(minus(of(rsqrt, {(one - a_) * (one + a_)})));
      case atan:       return over(one + a_ * a_);
      case sinh:       return times(of(cosh, {a_}));
      case cosh:       return times(of(sinh, {a_}));
      case tanh:       return times((one - y_) * (one + y_));
      case asinh:      return over(of(hypot, {a_, one}));
      case acosh:      return over(of(sqrt, {a_ - one}) * of(sqrt, {a_ + one}));
      case atanh:      return over((one - a_) * (one + a_));
      case erf:        return times(number(2 * std::numbers::inv_sqrtpi) * bell());
      case erfc:       return times(number(-2 * std::numbers::inv_sqrtpi) * bell());
      case lgamma:     return times(digamma(a_));
      case tgamma:     return times(y_ * digamma(a_));
      case floor: case ceil: case trunc: case round: case rint: case nearbyint: case logb:
        return {};
      default: refuse();
    }
    // clang-format on
  }

  [[nodiscard]] value of_several(int i) const {
    using enum operation;
    const value own = wide(at_.x[i]), other = wide(at_.x[i == 0 ? 1 : 0]);
    const bool first = i == 0;
    // clang-format off
    switch (how_.function) {
      case add:       return g_;
      case subtract:  return first ? g_ : minus(g_);
      case multiply:  return times(other);
      case scale:     return first ? of(scale, {g_, b_}) : of(scale, {a_, g_});
      case fma:       return i == 2 ? g_ : times(other);
      case divide:    return first ? over(b_) : times(minus(y_ / b_));
      case pow:       return times(first ? of(scale, {b_, of(pow, {a_, b_ - 1})})
                                         : of(scale, {y_, of(log, {a_})}));
      case hypot:     return times(own / selected(detail::equal(y_, 0), number(1), y_));
      case atan2:     return times((first ? b_ : minus(a_)) / of(hypot, {a_, b_}) /
                                   of(hypot, {a_, b_}));
      case fdim:      return only_where(b_ < a_, first ? g_ : minus(g_));
      case copysign:  return first ? times(sign_of(a_) * of(copysign, {number(1), b_})) : value();
      case ldexp:     return first ? of(ldexp, {g_, b_}) : value();
      case nextafter: return first ? g_ : value();
      case modulo: case fmod: case remainder:
        return first ? g_ : times(of(rint, {(y_ - a_) / b_}));
      default: refuse();
    }
    // clang-format on
  }

  [[noreturn]] void refuse() const {
    const char* const reason = reason_for_no_rule(how_.function);
    throw error(std::string(row_of(how_.function).name) + " has no derivative" +
                (reason == nullptr ? "." : std::string(": ") + reason + '.'));
  }

  op::map how_;
  const backward_step& at_;
  value g_, a_, b_, y_;
};

inline void pull_back(const op::map& how, backward_step& at) {
  const chain_rule share_of(how, at);
  for (const int i : at.wanted) {
    // Where the first factor of `scale` is 0, so is the share of the second.
    const gaps least = how.function == operation::scale ? gaps::unused : gaps::none;
    if (const cotangent share = share_of(i); share.total)
      at.pass(i, share.total, std::max(share.holes, least));
  }
}

/// Rounding has slope 1.
inline void pull_back(const op::cast& /*how*/, backward_step& at) { at.pass(0, at.given); }
inline void pull_back(const op::copy& /*how*/, backward_step& at) { at.pass(0, at.given); }
inline void pull_back(const op::materialize& /*how*/, backward_step& at) { at.pass(0, at.given); }
inline void pull_back(const op::independent& /*how*/, backward_step& at) { at.pass(0, at.given); }

}  // namespace sinew::detail
