// The primitives that the package's Python is written in. A single axis counts from 0.
#include "operations.hpp"

#include "arithmetic.hpp"
#include "binding.hpp"
#include "sinew/exec/messages.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

node_ref positions(const dims& shape, element_type type) {
  check_shape("arange", shape);
  return make(op::position{}, {type, shape});
}

/// The axes that a reduction's argument `axis` names, in ascending order.
dims reduced_axes(nb::handle axis, int rank) {
  dims axes;
  if (int one = 0; nb::try_cast(axis, one, false) && one >= -rank && one < rank)
    return {one < 0 ? one + rank : one};
  if (axis.is_none()) {
    for (int a = 0; a < rank; ++a) axes.push_back(a);
    return axes;
  }
  axes = nb::cast<dims>(
      from_numpy("lib").attr("array_utils").attr("normalize_axis_tuple")(axis, rank));
  std::ranges::sort(axes);
  return axes;
}

/// `result` with the reduced `axes` of `x` back in it, if they are `wanted`.
node_ref kept(const node_ref& result, const node& x, const dims& axes, bool wanted) {
  if (!wanted) return result;
  dims shape = x.shape;
  for (const std::int64_t axis : axes) shape[axis] = 1;
  return reshaped(result, std::move(shape));
}

node_ref reduction(const node_ref& x, reducer_kind reducer, nb::handle axis, bool keepdims,
                   bool gives_positions) {
  const dims axes = reduced_axes(axis, x->rank()), shape = without_axes(x->shape, axes);
  const node_ref state =
      make(op::reduce{reducer, axes}, {accumulator_type(reducer, x->type), shape}, {x});
  const element_type type = gives_positions ? element_type::i64 : reduced_type(reducer, x->type);
  return kept(make(op::component{gives_positions}, {type, shape}, {state}), *x, axes, keepdims);
}

template <class Op>
node_ref statistic(const node_ref& x, nb::handle axis, bool keepdims) {
  const dims axes = reduced_axes(axis, x->rank());
  return kept(make(Op{axes}, {real_type(x->type), without_axes(x->shape, axes)}, {x}), *x, axes,
              keepdims);
}

node_ref scanned(const node_ref& x, reducer_kind reducer, int axis) {
  return make(op::scan{reducer, axis}, {reduced_type(reducer, x->type), x->shape}, {x});
}

node_ref sorted(const node_ref& x, int axis, bool descending, bool gives_positions) {
  return make(op::sort{axis, descending, gives_positions},
              {gives_positions ? element_type::i64 : x->type, x->shape}, {x});
}

node_ref searched(const node_ref& keys, const node_ref& wanted, bool after_equals) {
  return make(op::search{after_equals}, {element_type::i64, wanted->shape}, {keys, wanted});
}

/// The arrays have one type, and equal extents along the other axes.
node_ref concatenated(nb::handle arrays, int axis) {
  nodes x = nodes_of(arrays);
  signature result{x[0]->type, with_extent(x[0]->shape, axis, 0)};
  x.erase_if([](const node_ref& each) { return each->size() == 0; });
  for (const node_ref& each : x) result.shape[axis] += each->shape[axis];
  return x.count() == 1 ? x[0] : make(op::concat{axis}, result, x);
}

node_ref matrix_product(const node_ref& a, const node_ref& b) {
  if (a->rank() == 0 || b->rank() == 0)
    refuse_shapes("matmul", "cannot multiply {} by {}. To scale, use *.", a->shape, b->shape);
  if (a->shape.back() != b->shape[std::max(b->rank() - 2, 0)]) {
    refuse_shapes("matmul", "cannot multiply {} by {}: the inner extents differ.", a->shape,
                  b->shape);
  }
  const auto batch_of = [](const node_ref& x) {
    return x->shape.part(0, std::max(x->rank() - 2, 0));
  };
  dims shape = common_shape("matmul", batch_of(a), batch_of(b));
  if (a->rank() > 1) shape.push_back(a->shape[a->rank() - 2]);
  if (b->rank() > 1) shape.push_back(b->shape.back());
  check_shape("matmul", shape);
  dims labels;
  const label_set summed = matmul_labels(a->rank(), b->rank(), labels);
  const element_type type = promoted(a->type, b->type);
  return converted(make(op::einsum{labels, summed}, {total_type(type), shape},
                        {converted(a, type), converted(b, type)}),
                   type);
}

}  // namespace

node_ref flat_nonzero(const node_ref& mask) {
  const std::int64_t size = mask->size();
  if (size == 0) return positions({0}, element_type::i64);
  const element_type type = size <= INT32_MAX ? element_type::i32 : element_type::i64;
  nodes found;
  {
    const nodes x{reshaped(converted(mask, element_type::boolean), {size}),
                  positions({size}, type)};
    found = {make(op::compress{false}, {type, {size}}, x),
             make(op::compress{true}, {element_type::i64, {1}}, x)};
  }
  evaluate(found);
  std::int64_t count = 0;
  read(found[1], &count);
  return converted(strided(found[0], 0, 0, count), element_type::i64);
}

void bind_operations(nb::module_& module, array_class& arrays) {
  nb::enum_<reducer_kind>(module, "Reducer")
      .value("sum", reducer_kind::sum)
      .value("product", reducer_kind::product)
      .value("minimum", reducer_kind::minimum)
      .value("maximum", reducer_kind::maximum)
      .value("norm", reducer_kind::norm)
      .value("logsumexp", reducer_kind::logsumexp);

  const auto arange = [](std::int64_t n, nb::handle dtype) {
    return positions({n}, element_type_of(dtype));
  };
  const auto astype = [](const node_ref& x, nb::handle dtype) {
    return converted(x, element_type_of(dtype));
  };
  const auto stop_gradient = [](const node_ref& x) { return make(op::stop_gradient{}, *x, {x}); };
  module.def("positions", arange, recorded())
      .def("astype", astype, recorded())
      .def("stop_gradient", stop_gradient, recorded(), "The same values, as constants for `grad`.")
      .def("broadcast_to", &lazy::broadcast_to, recorded())
      .def("reshape", &lazy::reshaped, recorded())
      .def("roll", rolled, recorded())
      .def("take_along", gathered_along, recorded())
      .def("concat", concatenated, recorded())
      .def("reduce", reduction, nb::arg(), nb::arg(), nb::arg().none(), nb::arg("keepdims") = false,
           nb::arg("positions") = false, recorded())
      .def("mean", statistic<op::mean>, nb::arg(), nb::arg().none(), nb::arg(), recorded())
      .def("variance", statistic<op::variance>, nb::arg(), nb::arg().none(), nb::arg(), recorded())
      .def("scan", scanned, recorded())
      .def("sort", sorted, recorded())
      .def("search", searched, recorded())
      .def("flat_nonzero", flat_nonzero)
      .def("matmul", &matrix_product, recorded());
  arrays.def("__matmul__", &matrix_product, recorded())
      .def(
          "__rmatmul__", [](const node_ref& b, const node_ref& a) { return matrix_product(a, b); },
          recorded());
}

}  // namespace sinew::detail::lazy
