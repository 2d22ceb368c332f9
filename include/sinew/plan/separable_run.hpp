// A separable loop over small matrices takes the stages around it into its kernel, so that the
// matrices pass through memory once.
#pragma once

#include "sinew/plan/separable.hpp"

namespace sinew::detail {

class separable_run {
 public:
  int begin, end;  ///< among the stages of the scope
  separable_loop joined;

  /// Starts with `loop`, which is the stage `at` of `work`. The buffers `kept` outlast `work`.
  separable_run(planning& context, const stages& work, const list<int>& kept, int at,
                separable_loop loop)
      : begin(at),
        end(at + 1),
        joined(std::move(loop)),
        context_(context),
        work_(work),
        kept_(kept) {}

  /// Takes each neighbour from `first` on whose stores have at most `max_store` numbers for each
  /// element.
  void grow(int first, std::int64_t max_store) {
    const auto has_room = [&] { return end - begin < max_stages; };
    while (has_room() && end < work_.count() && extends_to(begin, end + 1, max_store)) ++end;
    while (has_room() && begin > first && extends_to(begin - 1, end, max_store)) --begin;
  }

 private:
  static constexpr int max_stages = 24;
  /// Longer reductions are better tiled.
  static constexpr std::int64_t max_terms = 64;

  bool extends_to(int from, int to, std::int64_t max_store) {
    const stage& added = work_[from < begin ? from : end];
    const auto is_heavy = [&](const nest& each) {
      return each.points() > joined.elements() * max_store * max_terms;
    };
    if (!is_plain(added) || std::ranges::any_of(nest_analysis(added.work, {}).nests, is_heavy))
      return false;
    const live_buffers live = live_around(from, to);
    auto found = separable_loop::find(context_, steps_of(context_, work_.part(from, to)), live);
    if (!found || found->elements() != joined.elements() || found->largest_store() > max_store)
      return false;
    // Every element would write a scalar, and some would still be reading it.
    for (const int buffer : found->written) {
      if (context_.arrays[buffer].size == 1 && live.out.contains(buffer)) return false;
    }
    joined = std::move(*found);
    return true;
  }

  /// Whether a kernel can hold `each`, and the host can estimate its time.
  static bool is_plain(const stage& each) {
    return each.kind != stage_kind::opaque && each.limit < 0 &&
           scans_under(each.work.roots()).empty() && std::ranges::all_of(each.body, is_plain);
  }

  /// The buffers whose earlier values `each` needs. A write to a part needs the rest.
  [[nodiscard]] list<int> needed_by(const stage& each) const {
    list<int> buffers;
    for (const int array : each.reads) buffers.include(context_.buffer_of(array));
    for (const in_place_alias& alias : each.aliases)
      buffers.include(context_.buffer_of(alias.array));
    return buffers;
  }

  [[nodiscard]] live_buffers live_around(int from, int to) const {
    live_buffers live{{}, kept_};
    list<int> written;
    for (int at = from; at < to; ++at) {
      for (const int buffer : needed_by(work_[at])) {
        if (!written.contains(buffer)) live.in.include(buffer);
      }
      for (const int array : work_[at].writes) written.include(context_.buffer_of(array));
    }
    for (int at = to; at < work_.count(); ++at) live.out.append(needed_by(work_[at]));
    return live;
  }

  planning& context_;
  const stages& work_;
  const list<int>& kept_;
};

}  // namespace sinew::detail
