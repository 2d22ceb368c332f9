// Lowering a choice between formulas by position, as a concatenation makes. Each side becomes a
// branch, which only the elements that need it take.
#pragma once

#include "sinew/base/cost_model.hpp"
#include "sinew/kernel/interior.hpp"

namespace sinew::detail {

class choice_lowering {
 public:
  /// `may_wait` says whether a load may be emitted in a branch.
  choice_lowering(lowering_state& state, callback<bool(term)> may_wait)
      : state_(state), may_wait_(std::move(may_wait)) {}

  /// Returns the outermost choices in `formulas` that depend only on the levels `bound`. A staged
  /// term keeps its own, since a tile computes it once for many outputs.
  [[nodiscard]] terms find(const terms& formulas, std::uint32_t bound,
                           const list<staged_term>& staged) const {
    terms found;
    term_table<list<std::uint32_t>> seen;
    const auto visit = [&](const auto& self, term each, std::uint32_t levels) -> void {
      levels &= each->levels;
      if (levels == 0 || seen[each].contains(levels) ||
          std::ranges::count(staged, each, &staged_term::source) > 0)
        return;
      seen[each].push_back(levels);
      if (levels == each->levels && pays_for_branches(each)) return (void)found.push_back(each);
      if (each->kind == term_kind::reduce) levels &= ~levels_of(axes_of(each));
      for (const term operand : each->operands) self(self, operand, levels);
    };
    for (const term each : formulas) visit(visit, each, bound);
    return found;
  }

  term lower(term formula, const unrolled_copy& where) const {  // NOLINT(misc-no-recursion)
    if (!is_choice_by_position(formula)) {
      const term zero = constant(state_.pool(), formula->type, 0);
      return interior(state_, {formula}, {where})
          .emit({zero}, {lanes_at(formula, where)},
                [&](const terms&) { return binder(state_, where)(terms{formula}); })[0];
    }
    const term test = binder(state_, where)(formula->operands[0]);
    if (is_true(test)) return lower(formula->operands[1], where);
    if (test->operands[0]->low >= test->operands[1]->low) return lower(formula->operands[2], where);
    const auto side = [&](term condition, term taken, term otherwise) {
      return state_.code.branch(condition, {otherwise}, {lanes_at(formula, where)},
                                [&](const terms&) { return terms{lower(taken, where)}; })[0];
    };
    const term zero = constant(state_.pool(), formula->type, 0);
    const auto [some_pass, some_fail] = outcomes(test);
    const term first = side(some_pass, formula->operands[1], zero);
    return test->width == 1 ? side(some_fail, formula->operands[2], first)
                            : choose(test, first, side(some_fail, formula->operands[2], zero));
  }

 private:
  /// Whether any lane passes `test`, and whether any fails. The ends of a rising index tell both.
  static std::pair<term, term> outcomes(term test) {
    const auto [first, step] = first_and_step(test->operands[0]);
    if (step <= 0 || first->low < 0) return {in_any_lane(test), in_any_lane(~test)};
    const amount end = test->operands[1]->amounts.back();
    return {inside(first, end), ~inside(first + amount(step * (test->width - 1)), end)};
  }

  /// Threads may diverge in the branches, so these hold no reduction or scan. A small choice is
  /// faster without them.
  [[nodiscard]] bool pays_for_branches(term formula) const {
    if (!is_choice_by_position(formula)) return false;
    const terms inside = all_under({formula});
    return std::ranges::all_of(inside,
                               [&](term each) {
                                 return each->kind != term_kind::component &&
                                        (each->kind != term_kind::load || may_wait_(each));
                               }) &&
           points_of(all_under({formula}, term_kind::axis)) > tiny_size;
  }

  lowering_state& state_;
  callback<bool(term)> may_wait_;
};

}  // namespace sinew::detail
