// Finds the interior of a stencil, where its border tests are known to hold.
#pragma once

#include "sinew/kernel/binder.hpp"
#include "sinew/kernel/limits.hpp"

namespace sinew::detail {

class interior {
 public:
  interior(lowering_state& state, const terms& formulas, const unrolled_copies& copies)
      : state_(state), holds_(state.always()) {
    for (const term test : all_under(formulas)) {
      using enum term_kind;
      if (test->kind != clamp && test->kind != wrap && test->kind != inside && !is_limit(test))
        continue;
      // A user's integer becomes an index only through its clamp.
      if (test->operands[0]->type == element_type::index && !test->reduces) add(test, copies);
    }
  }

  /// Emits `code` twice: once without border tests for vectors in the interior, where loads are
  /// contiguous, and once with them. It may change `values`, whose lanes are `widths`.
  terms emit(terms values, const list<int>& widths, const callback<terms(terms)>& code) const {
    // For single elements, finding the interior costs as much as the tests.
    if (!has_vectors_) return code(values);
    const int outer = state_.assumed.count();
    state_.assumed.append(tests_);
    values = state_.code.branch(holds_, values, widths, code);
    state_.assumed.truncate(outer);
    return state_.code.branch(~holds_, values, widths, code);
  }

 private:
  /// In short rows most warps meet a border, and would run both copies.
  [[nodiscard]] bool diverges(term test) const {
    constexpr std::int64_t min_row = 512;
    return state_.group_size > 1 && !is_limit(test) &&
           test->operands[1]->amounts.back().value < min_row;
  }

  void add(term test, const unrolled_copies& copies) {
    // The index is the sum of a part that `copies` bind, and a part in [low, high] that depends on
    // reduction axes.
    const linear index(test->operands[0]);
    term bound = test->operands[0];
    std::int64_t low = 0, high = 0;
    for (int i = 0; i < index.atoms.count(); ++i) {
      const term atom = index.atoms[i];
      if ((atom->levels & ~copies[0].levels()) == 0) continue;
      if (atom->kind != term_kind::axis) return;
      const std::int64_t reach = index.coefficients[i].value * atom->high;
      (reach < 0 ? low : high) += reach;
      bound = add_scaled(bound, atom, index.coefficients[i] * -1);
    }

    const auto passes = [&](term at) {
      return is_limit(test) ? is_less(at, binder(state_, copies[0])(test->operands[1]))
                            : inside(at, test->operands[1]->amounts.back());
    };
    term all = holds_;
    bool vectors = false;
    for (const unrolled_copy& copy : copies) {
      const term at = binder(state_, copy)(bound);
      const auto [first, step] = first_and_step(at);
      if (first->width > 1) return;
      const std::int64_t across = step * (at->width - 1);
      all = all & passes(first + amount(low + std::min<std::int64_t>(across, 0))) &
            passes(first + amount(high + std::max<std::int64_t>(across, 0)));
      vectors |= at->width > 1 && !diverges(test);
    }
    tests_.push_back(test);
    holds_ = all;
    has_vectors_ |= vectors;
  }

  lowering_state& state_;
  terms tests_;  ///< the border tests that can be hoisted
  term holds_;   ///< whether all of them hold, in every lane, copy and reduction iteration
  bool has_vectors_ = false;  ///< some test differs across a vector
};

}  // namespace sinew::detail
