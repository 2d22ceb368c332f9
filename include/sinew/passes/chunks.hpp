// Chunks. A value under a reduction may be cheaper stored than recomputed, and yet pass the scratch
// budget. The reduction then becomes a loop over chunks of its rows, which stores one chunk at a
// time.
#pragma once

#include <cmath>

#include "sinew/graph/chaining.hpp"
#include "sinew/passes/patch.hpp"
#include "sinew/passes/placed.hpp"

namespace sinew::detail {

/// An axis of a node.
struct node_axis {
  value of;
  int axis = 0;

  bool operator==(const node_axis&) const = default;
};

/// For each operand of `rows.of`, the axis that becomes `rows.axis`, or -1 if it has none. The list
/// is empty for a node that cannot be computed from parts of its operands.
inline list<int> operand_axes(node_axis rows) {
  const node& each = rows.of.data();
  list<int> axes = list<int>::filled(each.operands.count(), -1);
  if (each.is(node_kind::map) || each.is(node_kind::cast) || each.is(node_kind::component))
    return list<int>::filled(axes.count(), rows.axis);
  if (each.is(node_kind::reduce)) {
    const auto how = each.as<op::reduce>();
    axes = list<int>::filled(axes.count(), how.k > 0 ? rows.axis : -1);
    axes[0] = rows.axis;
    for (const std::int64_t reduced : how.axes) axes[0] += reduced <= axes[0] ? 1 : 0;
  } else if (each.is(node_kind::permute)) {
    const axis_list places = each.as<op::permute>().places;
    axes[0] = dims(places.begin(), places.end()).find(rows.axis);
  } else if (each.is(node_kind::range) && each.as<op::range>().axis != rows.axis) {
    axes[0] = rows.axis;
  } else {
    const auto places =
        each.is(node_kind::reshape) ? places_through_reshape(rows.of) : std::nullopt;
    if (!places) return {};
    axes[0] = places->find(rows.axis);
  }
  return axes;
}

class chunker {
 public:
  chunker(graph_rewrite& pass, cost_context& context)
      : pass_(pass), nodes_(pass.to), context_(context), estimates_(pass.to.nodes, context.model) {}

  void run() {
    const graph& old = pass_.from;
    const list<int> usual = usually_needed(old);
    const list<chaining> chained = chaining_in(old, old.live(), context_.model.traits);
    // The loop of a reduction gives all of its components.
    list<list<int>> components(old.nodes.size());
    for (int id = 0; id < old.count(); ++id) {
      if (usual[id] != 0 && old[id].is(node_kind::component))
        components[old[id].operands[0]].push_back(id);
    }
    values results(old.nodes.size());
    pass_.run([&](int id, const values& x) {
      if (components[id].empty()) return results[id];
      const value reduce = add_like(nodes_, old[id], x, old[id]);
      values whole;
      for (const int each : components[id])
        whole.push_back(add_like(nodes_, old[each], {reduce}, {}));
      const values chunked = in_chunks(reduce, whole, chained[id]);
      for (int i = 0; i < chunked.count(); ++i) results[components[id][i]] = chunked[i];
      return reduce;
    });
  }

 private:
  /// Fewer rows would not fill a tile.
  static constexpr std::int64_t min_rows = 64;

  /// The `components` of `reduce` from a loop over chunks, or none if that does not pay.
  values in_chunks(value reduce, const values& components, chaining chained) {
    if (reduce.data().bytes() > context_.scratch_bytes) return {};
    for (int axis = 0; axis < reduce.rank(); ++axis) {
      const std::int64_t length = reduce.extent(axis);
      if (length <= min_rows) continue;
      chunked_.clear();
      stored_.clear();
      const list<cost_note> notes = find_stores({reduce, axis}, chained);
      std::int64_t rows = stored_.empty() ? 0 : length;
      for (const value each : stored_) rows = std::min(rows, rows_within_budget(each, length));
      if (rows == 0) continue;
      context_.notes.append(notes);
      const std::int64_t chunks = divide_up(length, rows);
      return loop_over(components, axis, divide_up(length, chunks * min_rows) * min_rows);
    }
    return {};
  }

  [[nodiscard]] std::int64_t rows_within_budget(value x, std::int64_t length) const {
    return context_.scratch_bytes / (x.data().bytes() / length) / min_rows * min_rows;
  }

  /// Collects in `chunked_` what is too large to store whole under `root`, and in `stored_` those
  /// of them that a broadcast would recompute at more cost than their chunks have.
  list<cost_note> find_stores(node_axis root, chaining chained) {
    list<cost_note> notes;
    const cost_model& model = context_.model;
    chunked_.push_back(root);
    for (int next = 0; next < std::min(chunked_.count(), max_chunked); ++next) {
      const node_axis rows = chunked_[next];
      const list<int> axes = operand_axes(rows);
      for (int i = 0; i < axes.count(); ++i) {
        const value operand = rows.of.operand(i);
        const std::int64_t bytes = operand.data().bytes(), length = rows.of.extent(rows.axis);
        if (axes[i] < 0 || bytes <= context_.scratch_bytes || lies_in_memory(operand)) continue;
        chunked_.include({operand, axes[i]});
        const std::int64_t fitting = rows_within_budget(operand, length);
        if (!rows.of.is(node_kind::permute) || fitting == 0 || stored_.contains(operand)) continue;
        const work_estimate work = estimates_.work_of(operand.id);
        const double repeats =
            static_cast<double>(rows.of.size()) / static_cast<double>(operand.size());
        const bool chains = shares_evaluations(chained, repeats) &&
                            root.of.operand(0).data().operands.contains(rows.of.id);
        const double recomputed =
            (std::ceil(repeats / estimates_.reuse_in_tile(work, chains)) - 1) *
            model.arithmetic_nanoseconds(work.operations);
        const std::int64_t chunks = divide_up(length, fitting);
        const double stored =
            static_cast<double>(chunks) *
            (model.store_nanoseconds(bytes / chunks) + model.launch_nanoseconds());
        if (recomputed < cost_model::store_margin * stored) continue;
        stored_.push_back(operand);
        notes.push_back(
            {"the value", operand.data(), "stored in chunks", stored, "recomputed", recomputed});
      }
    }
    return notes;
  }

  values loop_over(const values& components, int axis, std::int64_t rows) {
    rows_ = rows;
    for (const value each : components) chunked_.push_back({each, axis});
    parts_ = values(chunked_.size());
    return assembled_in_chunks(nodes_, axis, components[0].extent(axis), rows, [&](value first) {
      first_ = first;
      values chunks;
      for (const value each : components) chunks.push_back(chunk_of({each, axis}));
      return chunks;
    });
  }

  /// The present chunk of `rows`, from chunks of its operands where it can be.
  value chunk_of(node_axis rows) {  // NOLINT(misc-no-recursion)
    const int at = chunked_.find(rows);
    if (at >= 0 && parts_[at]) return parts_[at];
    // A reduction has no elements to take a part of.
    const list<int> axes =
        at >= 0 || rows.of.is(node_kind::reduce) ? operand_axes(rows) : list<int>();
    value part;
    if (axes.empty()) {
      part = part_from(rows.of, rows.axis, first_, rows_);
    } else {
      values x;
      for (int i = 0; i < axes.count(); ++i)
        x.push_back(axes[i] < 0 ? rows.of.operand(i) : chunk_of({rows.of.operand(i), axes[i]}));
      const node whole = rows.of.data();
      part = add_like(nodes_, whole, x, {whole.type, with_extent(whole.shape, rows.axis, rows_)});
    }
    if (stored_.contains(rows.of)) part = nodes_.add(op::materialize{}, {part});
    return at < 0 ? part : parts_[at] = part;
  }

  /// Bounds the search, and the depth of `chunk_of`.
  static constexpr int max_chunked = 256;

  graph_rewrite& pass_;
  builder& nodes_;
  cost_context& context_;
  estimator estimates_;
  list<node_axis> chunked_;  ///< What is computed a chunk at a time.
  values parts_;             ///< The chunk of each, once it is built.
  values stored_;
  value first_;  ///< The first row of the present chunk.
  std::int64_t rows_ = 0;
};

}  // namespace sinew::detail
