// `x[key]` and `x[key] = value`, as in NumPy.
#include <fmt/core.h>

#include "arithmetic.hpp"
#include "binding.hpp"
#include "operations.hpp"
#include "subscripts.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

std::int64_t place_of(std::int64_t index, std::int64_t extent) {
  if (index < -extent || index >= extent) {
    throw nb::index_error(
        fmt::format("index {} is outside an axis of {} elements.", index, extent).c_str());
  }
  return index < 0 ? index + extent : index;
}

void require_mask(const node& mask, const dims& shape, int axis) {
  bool matches = axis + mask.rank() <= shape.count();
  for (int a = 0; matches && a < mask.rank(); ++a)
    matches = mask.shape[a] == shape[axis + a] || mask.shape[a] == 0;
  if (matches) return;
  throw nb::index_error(fmt::format("a mask of shape {} does not match an array of shape {}.",
                                    shape_text(mask.shape), shape_text(shape))
                            .c_str());
}

/// Applies the subscripts to an array. The views come first, and then one gather for all arrays.
class selection {
 public:
  selection(node_ref x, const list<subscript>& key) : x_(std::move(x)) {
    int spare = x_->rank(), ellipses = 0;
    for (const subscript& each : key) {
      spare -= each.axes();
      ellipses += each.is == subscript::kind::ellipsis ? 1 : 0;
    }
    if (ellipses > 1) throw nb::index_error("an index may have only one ellipsis.");
    if (spare < 0) {
      throw nb::index_error(
          fmt::format("too many indices for an array of shape {}.", shape_text(x_->shape)).c_str());
    }
    bool was_picking = false;
    for (const subscript& each : key) {
      const bool picks = apply(each, spare);
      runs_of_picks_ += picks && !was_picking ? 1 : 0;
      was_picking = picks;
    }
    keep(x_->rank() - axis_);
  }

  [[nodiscard]] node_ref result() const {
    node_ref x = reshaped(x_, kept_);
    if (std::ranges::all_of(indices_, [](const node_ref& each) { return each->rank() == 0; })) {
      for (int i = indices_.count() - 1; i >= 0; --i)
        x = gathered(x, static_cast<int>(indexed_axes_[i]), indices_[i]);
      return x;
    }
    auto first = static_cast<int>(indexed_axes_[0]);
    if (runs_of_picks_ > 1) {
      dims order = indexed_axes_;
      for (int a = 0; a < x->rank(); ++a) order.include(a);
      x = permuted(x, order);
      first = 0;
    }
    const dims extents = x->shape.part(first, first + indices_.count());
    return gathered(reshaped(x, spliced(x->shape, first, extents.count(), {product(extents)})),
                    first, joint_index(extents));
  }

 private:
  /// Gives whether `each` picks elements, as integers and arrays do.
  bool apply(const subscript& each, int spare) {
    using enum subscript::kind;
    if (each.is == new_axis) kept_.push_back(1);
    if (each.is == ellipsis) keep(spare);
    if (each.is == new_axis || each.is == ellipsis) return false;
    if (each.is == mask) {
      require_mask(*each.values, x_->shape, axis_);
      pick(each.chosen, each.axes());
      return true;
    }
    const std::int64_t extent = x_->shape[axis_];
    if (each.is == slice) {
      Py_ssize_t start = each.start, stop = each.stop;
      const std::int64_t length = PySlice_AdjustIndices(extent, &start, &stop, each.step);
      x_ = strided(x_, axis_, start, length, each.step);
      keep(1);
    } else if (each.is == integer) {
      x_ = strided(x_, axis_++, place_of(each.start, extent), 1);
    } else {
      if (each.is_from_host) {
        for (const std::int64_t extreme : {each.start, each.stop}) place_of(extreme, extent);
      }
      pick(wrapped(each.values, extent), 1);
    }
    return each.is != slice;
  }

  void keep(int axes) {
    for (; axes > 0; --axes) kept_.push_back(x_->shape[axis_++]);
  }

  void pick(node_ref index, int axes) {
    indices_.push_back(std::move(index));
    indexed_axes_.push_back(kept_.count());
    kept_.push_back(product(x_->shape.part(axis_, axis_ + axes)));
    axis_ += axes;
  }

  /// The row-major place among the indexed axes. It lies outside them if any index does.
  [[nodiscard]] node_ref joint_index(const dims& extents) const {
    node_ref joint = indices_[0];
    for (int i = 1; i < indices_.count(); ++i) {
      const node_ref& index = indices_[i];
      if (!is_valid(broadcast(joint->shape, index->shape))) {
        throw nb::index_error(fmt::format("indices of shapes {} and {} do not broadcast.",
                                          shape_text(joint->shape), shape_text(index->shape))
                                  .c_str());
      }
      const node_ref is_inside =
          map_of(operation::between, {index, zero_like(index), number_of(extents[i] - 1)});
      joint = selected(is_inside, joint * number_of(extents[i]) + index, number_of(-1L));
    }
    return joint;
  }

  node_ref x_;
  int axis_ = 0;  ///< The next axis of `x_`.
  dims kept_;     ///< The shape before the gather.
  dims indexed_axes_;
  nodes indices_;
  int runs_of_picks_ = 0;  ///< If there are several, the axes of the indices come first.
};

/// It waits for the device, so it comes before any array is touched.
void find_chosen(list<subscript>& key) {
  for (subscript& each : key) {
    if (each.is == subscript::kind::mask) each.chosen = flat_nonzero(each.values);
  }
}

node_ref without_leading_ones(const node_ref& x) {
  int ones = 0;
  while (ones < x->rank() && x->shape[ones] == 1) ++ones;
  return reshaped(x, x->shape.part(ones, x->rank()));
}

/// One value for all that a mask chooses needs no positions, so nothing waits for the device.
bool writes_by_choice(array& target, const list<subscript>& key, const node_ref& value) {
  if (key.count() != 1 || key[0].is != subscript::kind::mask) return false;
  const node_ref x = target.value(), mask = key[0].values;
  require_mask(*mask, x->shape, 0);
  const dims rest = x->shape.part(mask->rank(), x->rank());
  if (mask->size() == 0 || !can_fill(rest, value->shape)) return false;
  const dims column = spliced(mask->shape, mask->rank(), 0, dims::filled(rest.count(), 1));
  target.write(selected(reshaped(mask, column), value, x));
  return true;
}

node_ref value_for(element_type type, nb::handle given) {
  if (!is_operand(given)) return node_of(from_numpy("asarray")(given, dtype_of(type)));
  const nb::object scalar = as_scalar(given);
  return scalar.is_valid() ? scalar_as(scalar, type) : converted(node_of(given), type);
}

void set_item(array& target, nb::handle key, nb::handle given) {
  list<subscript> all = subscripts_of(key);
  // `x[key] += y` ends by assigning a view to itself.
  const array* const view = as_array(given);
  if (view != nullptr && view->is_item_of(target, words_of(all))) return;
  const node_ref value = without_leading_ones(value_for(target.value()->type, given));
  if (writes_by_choice(target, all, value)) return;
  find_chosen(all);
  target.write(value, [&](const node_ref& x) { return selection(x, all).result(); });
}

/// As in NumPy, a single element and what arrays of indices choose are copies.
array get_item(array& source, nb::handle key) {
  list<subscript> all = subscripts_of(key);
  find_chosen(all);
  int integers = 0;
  bool gathers = false;
  for (const subscript& each : all) {
    const bool is_single = each.is == subscript::kind::indices && each.values->rank() == 0;
    integers += each.is == subscript::kind::integer || is_single ? 1 : 0;
    gathers |= each.values.get() != nullptr && !is_single;
  }
  if (gathers || (integers == all.count() && integers == source.value()->rank()))
    return array(selection(source.value(), all).result());
  lookup_key words = words_of(all);
  return {source, [all = std::move(all)](const node_ref& x) { return selection(x, all).result(); },
          std::move(words)};
}

/// Binds `View`, a function of a node and a list of integers, so that it gives views of arrays.
template <auto View>
array view_with(nb::handle x, dims argument) {
  array* const source = as_array(x);
  if (source == nullptr) return array(View(node_of(x), argument));
  return {*source,
          [argument = std::move(argument)](const node_ref& y) { return View(y, argument); }};
}

}  // namespace

void bind_indexing(nb::module_& module, array_class& arrays) {
  module.def("reshaped_view", view_with<reshaped>, recorded())
      .def("permuted_view", view_with<permuted>, recorded());
  arrays.def("__getitem__", get_item, nb::arg().none(), recorded())
      .def("__setitem__", set_item, nb::arg().none(), nb::arg(), recorded());
}

}  // namespace sinew::detail::lazy
