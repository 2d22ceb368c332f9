// Estimates of what the nodes of a graph cost, and the context in which passes weigh them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "sinew/base/callback.hpp"
#include "sinew/base/cost_model.hpp"
#include "sinew/base/product_shape.hpp"
#include "sinew/graph/ops/indexing.hpp"
#include "sinew/graph/ops/reductions.hpp"

namespace sinew::detail {

/// What computing each element of a node once takes, from the nearest stored values.
struct work_estimate {
  double operations = 0;  ///< In operations on floats.
  double border_tests = 0;
  double bytes = 0;                    ///< Of the stored values that it reads.
  std::int64_t longest_reduction = 0;  ///< 0 if it holds none.
};

/// A choice that the cost model made, for `explain`.
struct cost_note {
  const char* subject;
  signature value;
  const char* chosen;
  double chosen_nanoseconds;
  const char* other;
  double other_nanoseconds;
};

/// What the passes and the planner know about the device and the statement's memory.
struct cost_context {
  cost_model model;
  /// The most bytes that a value may take, if it is larger than what it is made from.
  std::int64_t scratch_bytes = 0;
  list<cost_note> notes{};
};

/// Estimates for a graph of primitive operations, which may still be growing.
class estimator {
 public:
  estimator(const graph& nodes, const cost_model& model) : graph_(nodes), model_(model) {}

  /// Makes `id` a leaf of the estimates that follow.
  void mark_stored(int id) { facts_of(id).stored = true; }

  /// The size of the largest stored value that `id` is made from.
  std::int64_t footprint(int id) { return facts_of(id).footprint; }

  /// Takes in the stores that have been marked among the operands of `id`.
  void refresh(int id) {
    std::int64_t largest = 0;
    for (const int operand : graph_[id].operands) {
      const facts& theirs = facts_of(operand);
      largest = std::max(largest, theirs.stored ? graph_[operand].size() : theirs.footprint);
    }
    facts_of(id).footprint = largest;
  }

  /// Whether `id` is a formula over pairs: far larger than what it is made from.
  bool outgrows_sources(int id) {
    const dims& shape = graph_[id].shape;
    const auto axes = std::ranges::count_if(shape, [](std::int64_t n) { return n > 1; });
    return axes > 1 && footprint(id) > 1 && far_larger(product(shape), footprint(id));
  }

  /// A value that a view repeats counts as stored unless it outgrows its sources, since the choice
  /// for it is made apart.
  work_estimate work_of(int root) {
    work_estimate work;
    ++walks_;
    list<int> pending{root};
    list<double> counts{static_cast<double>(graph_[root].size())};
    for (int next = 0; next < std::min(pending.count(), max_visited); ++next) {
      const node& each = graph_[pending[next]];
      double count = counts[next];
      if (each.is(node_kind::reduce)) {
        const std::int64_t length = reduced_length(graph_, each);
        work.longest_reduction = std::max(work.longest_reduction, length);
        count *= static_cast<double>(length);
      }
      work.operations += count * operations_of(each);
      if (each.is(node_kind::range) && each.as<op::range>().border != border_kind::none)
        work.border_tests += count;
      for (const int operand : each.operands) {
        if (std::exchange(facts_of(operand).last_walk, walks_) == walks_) continue;
        const node& source = graph_[operand];
        const double read = std::min(count, static_cast<double>(source.size()));
        const bool repeated = each.is_view() && each.size() >= 2 * source.size();
        if (facts_of(operand).stored || (repeated && !outgrows_sources(operand))) {
          work.bytes += read * bytes_of(source.type);
        } else {
          pending.push_back(operand);
          counts.push_back(read);
        }
      }
    }
    return work;
  }

  /// The time of a kernel that does `work`, without its launch.
  [[nodiscard]] double nanoseconds_of(const work_estimate& work) const {
    return std::max(model_.arithmetic_nanoseconds(work.operations),
                    model_.traffic_nanoseconds(work.bytes));
  }

  /// The outputs of a tile that share one evaluation of an operand which takes `work`.
  /// `chains` says that the tile is a chained product, as `chaining_of` finds.
  [[nodiscard]] double reuse_in_tile(const work_estimate& work, bool chains) const {
    if (work.longest_reduction == 0) return model_.staged_reuse();
    if (chains) return max_chained_columns;
    return work.longest_reduction <= max_short_reduction ? cost_model::short_reduction_reuse
                                                         : cost_model::long_reduction_reuse;
  }

 private:
  /// A longer formula is costly whatever the rest of it holds.
  static constexpr int max_visited = 1024;

  struct facts {
    bool stored = false;
    std::int64_t footprint = 0;
    int last_walk = 0;
  };

  facts& facts_of(int id) {  // NOLINT(misc-no-recursion): `refresh` reads only earlier nodes
    while (facts_.count() <= id) {
      const node& each = graph_[facts_.count()];
      facts_.push_back({each.is_stored()});
      refresh(facts_.count() - 1);
    }
    return facts_[id];
  }

  /// For one element.
  [[nodiscard]] double operations_of(const node& each) const {
    if (each.is(node_kind::gather)) return 1;
    if (each.role != op_role::formula || each.is(node_kind::component)) return 0;
    const double weight = each.is(node_kind::map) ? weight_of(each.as<op::map>().function) : 1;
    return each.type == element_type::f64 ? weight * double_cost(model_.traits) : weight;
  }

  const graph& graph_;
  const cost_model& model_;
  list<facts> facts_;
  int walks_ = 0;
};

/// The bytes of scratch that CLBlast needs for a product, or nothing where it is not to be called.
using blas_query = callback<std::optional<std::size_t>(const product_shape&)>;

/// What an expansion may know about the device.
struct expansion_target {
  cost_context& context;
  const blas_query& blas;
};

}  // namespace sinew::detail
