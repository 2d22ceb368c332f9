// Lowers each primitive operation to the term for one of its elements. Views become index
// arithmetic.
#pragma once

#include <bit>

#include "sinew/kernel/kernel.hpp"
#include "sinew/kernel/reducer.hpp"
#include "sinew/plan/fusion.hpp"
#include "sinew/plan/loop_count.hpp"

namespace sinew::detail {

inline term counter_of(term_pool& pool, int scope, loop_counter which = loop_counter::step) {
  return pool.intern(
      {.kind = term_kind::counter, .type = element_type::i64, .value = slot_of(which, scope)});
}

/// An index into every element of `shape`. `axes` receives one axis for each extent above 1.
inline terms index_over(term_pool& pool, const dims& shape, terms& axes, int first_level = 0) {
  terms index;
  for (const std::int64_t extent : shape) {
    if (extent > 1) axes.push_back(axis(pool, first_level++, extent));
    index.push_back(extent > 1 ? axes.back() : index_constant(pool, 0));
  }
  return index;
}

/// What SINEW_CHECK reports. Each is an element of the report.
enum class reported_fault : std::uint8_t { index, factorisation };
inline constexpr std::array fault_texts{
    "a device index was out of range. It read 0 or wrote nothing",
    "a factorisation failed: a matrix is singular, not positive definite or not finite. It gave "
    "NaN"};

class formula_builder {
 public:
  /// `array_of` has the array of each stored node. Faults go to `report`, unless it is -1.
  formula_builder(const graph& nodes, const fusion& fused, const list<int>& array_of,
                  term_pool& pool, int report)
      : graph_(nodes), fused_(fused), array_of_(array_of), pool_(pool), report_(report) {
    position_is_read_ = list<int>::filled(nodes.count(), 0);
    for (int id = 0; id < nodes.count(); ++id) {
      const node& each = nodes[id];
      if (fused.live(id) && each.is(node_kind::component) && each.as<op::component>().positions)
        position_is_read_[each.operands[0]] = 1;
    }
  }

  /// An element of `id`: a load, if it is stored.
  term element(int id, const terms& index) {
    const node& value = graph_[id];
    if (fused_.stored(id))
      return load(array_of_[id], value.type, flatten(pool_, index, value.shape));
    lookup_key key{id};
    for (const term each : index) key.push_back(each->id);
    if (const term* known = known_.find(key)) return *known;
    const term made = compute(id, index);
    return known_[key] = made;
  }

  /// An element of `id`, from its operands.
  term compute(int id, const terms& index) {
    const node& value = graph_[id];
    switch (value.kind) {
      case node_kind::number:
        return number(value);
      case node_kind::constant:
        return constant_of(value);
      case node_kind::position:
        return convert(flatten(pool_, index, value.shape), value.type);
      case node_kind::counter:
        return counter_of(pool_, value.scope);
      case node_kind::argument:
        return pool_.intern({.kind = term_kind::placeholder,
                             .type = value.type,
                             .value = value.as<op::argument>().side});
      case node_kind::copy:
      case node_kind::materialize:
      case node_kind::cast:
        return convert(element(value.operands[0], index), value.type);
      case node_kind::expect:
        return checked(element(value.operands[0], index), reported_fault::factorisation);
      case node_kind::component:
        return component_of(value, index);
      case node_kind::scan:
        return scan_of(value, index);
      case node_kind::map: {
        terms operands;
        for (const int operand : value.operands) operands.push_back(element(operand, index));
        return apply(value.as<op::map>().function, operands);
      }
      default:
        return through_view(value, index);
    }
  }

  /// Where an element of the view chain `place` lies in its root, and whether it does.
  std::pair<term, term> locate(int place, terms index) {
    term valid = truth(pool_, true);
    for (; graph_[place].is_view(); place = graph_[place].operands[0]) {
      index = source_index(graph_[place], index, valid);
    }
    return {flatten(pool_, index, graph_[place].shape), valid};
  }

  /// Whether the element of `id` at `index` may ever be read.
  term is_used(int id, const terms& index) {
    term used = truth(pool_, true);
    for (; is_open_prefix(graph_[id]); id = graph_[id].operands[0])
      source_index(graph_[id], index, used);
    return used;
  }

 private:
  static bool is_open_prefix(const node& each) {
    return each.is(node_kind::prefix) && each.operands.count() == 2;
  }

  term number(const node& value) {
    const auto op = value.as<op::number>();
    if (value.type != element_type::index)
      return pool_.intern({.kind = term_kind::number, .type = value.type, .value = op.slot});
    return pool_.intern({.kind = term_kind::number,
                         .value = op.slot,
                         .low = op.least,
                         .high = op.greatest}) *
           amount(op.unit, std::abs(op.unit) <= small_extent);
  }

  /// A large index comes from an extent, so it is passed as an argument.
  term constant_of(const node& value) {
    const std::int64_t word = value.as<op::constant>().word;
    if (value.type != element_type::index) return constant(pool_, value.type, word);
    return index_constant(pool_, amount(word, std::abs(word) <= small_extent));
  }

  term through_view(const node& view, const terms& index) {
    if (is_open_prefix(view)) return element(view.operands[0], index);
    const auto outside = [&] {
      return view.operands.count() > 2 ? element(view.operands[2], {})
                                       : constant(pool_, view.type, 0);
    };
    if (graph_[view.operands[0]].size() == 0) return outside();
    term valid = truth(pool_, true);
    const term value = element(view.operands[0], source_index(view, index, valid));
    return choose(valid, value, outside());
  }

  /// The index into a view's source. It always lies inside, and `valid` says whether it should.
  terms source_index(const node& view, terms index, term& valid) {
    const dims& shape = graph_[view.operands[0]].shape;
    if (view.is(node_kind::reshape)) return reshaped(index, view.shape, shape);
    if (view.is(node_kind::gather)) return gathered(view, index, valid);
    if (view.is(node_kind::range)) {
      term& along = index[view.as<op::range>().axis];
      along = ranged(view, along, valid);
      return index;
    }
    if (view.is(node_kind::prefix)) {
      const int along = view.as<op::prefix>().axis;
      valid = valid & is_less(index[along], narrow(element(view.operands[1], {}), 0, shape[along]));
      return index;
    }
    if (view.is(node_kind::windows)) {
      const auto op = view.as<op::windows>();
      index[op.axis] = add_scaled(index.back(), index[op.axis], op.stride);
      index.pop_back();
      return index;
    }
    terms source;
    for (const std::int64_t place : view.as<op::permute>().places)
      source.push_back(place < 0 ? index_constant(pool_, 0) : index[place]);
    return source;
  }

  terms gathered(const node& view, const terms& index, term& valid) {
    const auto op = view.as<op::gather>();
    const int end = op.axis + (op.along ? 1 : graph_[view.operands[1]].shape.count());
    const term chosen = element(view.operands[1], op.along ? index : index.part(op.axis, end));
    terms source = index.part(0, op.axis);
    source.push_back(
        bounds_checked(chosen, bound_of(graph_[view.operands[0]].shape[op.axis]), valid, true));
    source.append(index.part(end, index.count()));
    return source;
  }

  term ranged(const node& view, term index, term& valid) {
    const auto op = view.as<op::range>();
    const amount extent = bound_of(graph_[view.operands[0]].shape[op.axis]);
    term offset = element(view.operands[1], {});
    const bool from_device = offset->type != element_type::index;
    if (from_device && op.border == border_kind::none) {
      offset = narrow(offset, 0, extent.value - view.shape[op.axis]);
    } else if (from_device) {
      offset = saturate(offset, bound_of(view.shape[op.axis]) * -1, extent);
    }
    const term at = add_scaled(offset, index, op.step);
    switch (op.border) {
      case border_kind::constant:
        return bounds_checked(at, extent, valid, from_device);
      case border_kind::clamp:
        return clamp_index(at, extent);
      case border_kind::wrap:
        return wrap_index(at, extent);
      default:
        return at;
    }
  }

  term checked(term condition, reported_fault fault) {
    if (report_ < 0 || is_true(condition)) return condition;
    return pool_.intern({.kind = term_kind::checked,
                         .type = element_type::boolean,
                         .operands = {condition},
                         .value = report_,
                         .low = static_cast<std::int64_t>(fault)});
  }

  /// `index`, clamped to its axis. `valid` becomes false where it was outside.
  term bounds_checked(term index, amount extent, term& valid, bool reported) {
    const term within = inside(index, extent);
    valid = valid & (reported ? checked(within, reported_fault::index) : within);
    return clamp_index(index, extent);
  }

  /// Splits and merges only the runs of axes that change, so that the others stay as they are.
  terms reshaped(const terms& index, const dims& from, const dims& to) {
    terms source;
    for (int a = 0, b = 0; b < to.count();) {
      if (to[b] == 1) {
        source.push_back(index_constant(pool_, 0));
        ++b;
        continue;
      }
      int a_end = a + 1;
      int b_end = b + 1;
      for (std::int64_t left = from[a], right = to[b]; left != right;) {
        if (left < right) {
          left *= from[a_end++];
        } else {
          right *= to[b_end++];
        }
      }
      source.append(
          unflatten(flatten(pool_, index.part(a, a_end), from.part(a, a_end)), to.part(b, b_end)));
      a = a_end;
      b = b_end;
    }
    return source;
  }

  /// The results of the node `id`, a reduction, at the index `output`.
  terms results_of(int id, const terms& output) {
    const node& value = graph_[id];
    const node& source = graph_[value.operands[0]];
    const std::int64_t length = reduced_length(graph_, value);
    const auto op = value.as<op::reduce>();
    reduction how{.kind = op.reducer,
                  .type = source.type,
                  .keep = op.k,
                  .wide = length >= INT32_MAX,
                  .products = op.products,
                  .is_shared = !op.apart && fused_.has_several_uses(id)};
    if (how.kind == reducer_kind::first_minimum && position_is_read_[id] == 0)
      how.kind = reducer_kind::minimum;
    if (how.kind == reducer_kind::first_maximum && position_is_read_[id] == 0)
      how.kind = reducer_kind::maximum;
    terms axes;
    terms index;
    for (int a = 0, next = 0; a < source.shape.count(); ++a) {
      const int level = static_cast<int>(std::bit_width(levels_of(output))) + axes.count();
      index.push_back(has_axis(op.axes, a) ? index_over(pool_, {source.shape[a]}, axes, level)[0]
                                           : output[next++]);
    }
    terms inputs{length == 0 ? constant(pool_, source.type, 0) : element(value.operands[0], index)};
    const reducer probe(reduce_over(how, {}, inputs));
    if (probe.is_arg_reduction() || probe.is_top_k()) {
      inputs.push_back(
          convert(flatten(pool_, axes), how.wide ? element_type::i64 : element_type::i32));
    }
    terms extras;
    for (const int extra : value.operands.part(1, value.operands.count()))
      extras.push_back(element(extra, probe.is_top_k() ? output : terms()));
    if (!probe.is_top_k()) inputs.append(extras);
    if (probe.is_top_k() && !extras.empty())
      inputs = probe.only_after(extras[0], extras[1], inputs);
    const term reduce = reduce_over(how, axes, inputs);
    const reducer steps(reduce);
    if (length == 0) return steps.finish(steps.start());
    return length == 1 ? steps.finish(steps.step(steps.start(), steps.inputs())) : finished(reduce);
  }

  term component_of(const node& value, const terms& index) {
    const node& reduce = graph_[value.operands[0]];
    const terms results = results_of(value.operands[0], index.part(0, reduce.shape.count()));
    const int k = std::max(reduce.as<op::reduce>().k, 1);
    const int first = value.as<op::component>().positions ? k : 0;
    term chosen = results[first];
    for (int i = 1; i < k; ++i) {
      chosen = choose(is_equal(index.back(), index_constant(pool_, i)), results[first + i], chosen);
    }
    // A position that indexes an array of its own length needs no test.
    if (first > 0) chosen = narrow(chosen, 0, reduced_length(graph_, reduce) - 1);
    return convert(chosen, value.type);
  }

  /// A scan is always stored, so each entry of `index` is an axis or 0.
  term scan_of(const node& value, const terms& index) {
    const auto op = value.as<op::scan>();
    terms inputs;
    for (int i = 0; i < value.operands.count(); ++i)
      inputs.push_back(element(value.operands[i], i < op.sources() ? index : terms()));
    const std::int64_t length = value.shape[op.axis];
    const term scan = scan_along({.kind = op.reducer,
                                  .type = inputs[0]->type,
                                  .wide = length >= INT32_MAX,
                                  .segmented = op.segmented},
                                 index[op.axis], inputs);
    const reducer steps(scan);
    const terms state = length == 1 ? steps.step(steps.start(), steps.inputs()) : state_of(scan);
    return convert(steps.finish(state)[0], value.type);
  }

  const graph& graph_;
  const fusion& fused_;
  const list<int>& array_of_;
  term_pool& pool_;
  int report_;
  list<int> position_is_read_;  ///< A flag for each `reduce` node.
  key_map<term> known_;
};

}  // namespace sinew::detail
