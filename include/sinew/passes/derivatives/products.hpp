// The derivatives of contractions, convolutions and weighted means. Each is a product again.
#pragma once

#include "sinew/passes/derivatives/views.hpp"

namespace sinew::detail {

/// `factor` without the NaNs and infinities that meet only the zeros of a masked cotangent. That
/// is `given`, whose axis `a` runs along the axis `places[a]` of `factor`, or along none for -1.
inline value unless_masked(value factor, value given, const dims& places) {
  dims others, kept;
  for (int a = 0; a < places.count(); ++a)
    places[a] < 0 ? others.push_back(a) : kept.push_back(places[a]);
  value is_used = negation(equal(given, 0));
  if (!others.empty()) is_used = reduced(reducer_kind::maximum, {is_used}, others);
  is_used = factor.owner->add(op::permute{kept}, {is_used}, {.shape = factor.shape()});
  return only_where(either(is_used, mapped(operation::isfinite, {factor})), factor);
}

inline void pull_back(const op::contract& how, backward_step& at) {
  builder& nodes = at.nodes();
  const std::array labels{dims(how.left.begin(), how.left.end()),
                          dims(how.right.begin(), how.right.end())};
  const signature all{.shape = how.extents_of_labels(at.x)};
  if (all.size() == 0) return;
  dims of_result;
  for (int label = 0; label < how.labels; ++label) {
    if (!has_axis(how.summed, label)) of_result.push_back(label);
  }
  const value given = nodes.add(op::permute{of_result}, {at.given}, all);
  for (const int side : at.wanted) {
    const dims &own = labels.at(side == 0 ? 0 : 1), &theirs = labels.at(side == 0 ? 1 : 0);
    const bool sums = at.x[side].size() < all.size();
    value other = at.x[1 - side];
    if (sums && at.holes == gaps::masked) {
      dims places;
      for (const std::int64_t label : of_result) places.push_back(theirs.find(label));
      other = unless_masked(other, at.given, places);
    }
    other = nodes.add(op::permute{theirs}, {other}, all);
    at.pass(side, unplaced(sums ? given * other : at.times(given, other), own, at.x[side].shape(),
                           how.products));
  }
}

inline void pull_back(const op::linear_call& how, backward_step& at) {
  const auto gain = std::bit_cast<double>(how.gain);
  const op::linear_call back{how.adjoint, how.index, to_word(1 / gain)};
  at.pass(0, at.nodes().add(back, {at.given}) * known_real_like(at.given, gain));
}

/// The first elements of `x` along each axis, as many as `shape` has.
inline value cropped(value x, const dims& shape) {
  for (int a = 0; a < shape.count(); ++a) x = part_of(x, a, 0, shape[a]);
  return x;
}

/// The cotangent of a convolution's weights is a convolution too, with the batch as its channels.
inline value correlation_over_batch(op::conv how, value images, value outputs, const dims& shape) {
  const std::int64_t batch = images.extent(0), channels = images.extent(1) / how.groups;
  value swapped = reshaped(images, spliced(images.shape(), 1, 1, {how.groups, channels}));
  swapped = joined_axes(with_axis_moved(with_axis_moved(swapped, 2, 0), 2, 1), 1);
  how.transposed = false;
  std::swap(how.stride, how.dilation);
  if (batch == 0) return broadcast_to(constant_like(outputs, 0), shape);
  const value sums = images.owner->add(how, {swapped, with_axis_moved(outputs, 1, 0)});
  return cropped(with_axis_moved(sums, 1, 0), shape);
}

/// The transpose of a convolution in its images, which have this `shape`.
inline value onto_images(op::conv how, value given, value weights, const dims& shape) {
  how.transposed = !how.transposed;
  how.output_padding = {};
  for (int axis = 2; how.transposed && axis < weights.rank(); ++axis) {
    const auto a = static_cast<std::size_t>(axis - 2);
    how.output_padding.at(a) =
        shape[axis] - how.output_extent(a, given.extent(axis), weights.extent(axis));
  }
  return cropped(given.owner->add(how, {given, weights}), shape);
}

/// `images` without the NaNs and infinities that only the zeros of `given` have in their windows.
inline value unless_masked(op::conv how, value images, value given, const dims& of_weights) {
  const value is_used = reduced(reducer_kind::maximum, {negation(equal(given, 0))}, {1});
  const value taps = broadcast_to(constant_like(given, 1), spliced(of_weights, 0, 2, {1, 1}));
  how.groups = 1;
  const value uses = onto_images(how, with_unit_axis(cast_to(is_used, given.type()), 1), taps,
                                 with_extent(images.shape(), 1, 1));
  return only_where(either(negation(equal(uses, 0)), mapped(operation::isfinite, {images})),
                    images);
}

inline void pull_back(const op::conv& how, backward_step& at) {
  value weights = at.x[1];
  const bool has_batch = at.x[0].rank() == weights.rank();
  value images = has_batch ? at.x[0] : with_unit_axis(at.x[0], 0);
  const value given = has_batch ? at.given : with_unit_axis(at.given, 0);
  if (at.holes == gaps::masked) {
    images = unless_masked(how, images, given, weights.shape());
    // Only without groups does each output channel of a transposed one have a column of weights.
    const int channels = !how.transposed ? 0 : how.groups == 1 ? 1 : -1;
    weights =
        unless_masked(weights, given, with_extent(dims::filled(given.rank(), -1), 1, channels));
  }
  if (at.wants(0))
    at.pass(0, reshaped(onto_images(how, given, weights, images.shape()), at.x[0].shape()));
  if (at.wants(1)) {
    at.pass(1, how.transposed ? correlation_over_batch(how, given, images, weights.shape())
                              : correlation_over_batch(how, images, given, weights.shape()));
  }
}

/// The weights are computed again from each row's total, so none is stored. `top` only keeps them
/// in range, so `excess` has the whole slope of their sum.
inline void pull_back(op::softmax_mean how, backward_step& at) {
  const softmax_part part = how.part;
  if (part == softmax_part::top || at.x[0].size() == 0) return;
  const auto for_each_row = [&](softmax_part which) {
    how.part = which;
    const value rows = at.nodes().add(how, at.x);
    return with_unit_axis(rows, rows.rank());
  };
  const value scores = at.x[0], top = for_each_row(softmax_part::top);
  const value below = selected(equal(scores, top), constant_like(top, 0), scores - top);
  value weights = mapped(operation::exp, {below - for_each_row(softmax_part::excess)});
  const int last = weights.rank() - 1;
  const bool is_vector = part == softmax_part::excess || at.x[1].rank() == 1;
  const auto as_columns = [&](value x) { return is_vector ? with_unit_axis(x, x.rank()) : x; };
  const value given = as_columns(at.given);
  if (at.holes != gaps::none) {
    const value is_used = reduced(reducer_kind::maximum, {negation(equal(given, 0))}, {last});
    const value is_sound = mapped(
        operation::isfinite, {top + with_unit_axis(summed(as_columns(at.result), {last}), last)});
    weights = only_where(either(with_unit_axis(is_used, last), is_sound), weights);
  }
  const auto pass_to_scores = [&](value slopes) {
    at.pass(0, summed_to(mapped(operation::scale, {weights, slopes}), scores.shape()),
            gaps::unused);
  };
  if (part == softmax_part::excess) {
    if (at.wants(0)) pass_to_scores(given);
    return;
  }
  const value columns = as_columns(at.x[1]);
  if (at.wants(0)) {
    const value across = with_axis_moved(columns, columns.rank() - 1, columns.rank() - 2);
    const value mean = with_unit_axis(summed(given * as_columns(at.result), {last}), last);
    pass_to_scores(matrix_product(given, across, how.products) - mean);
  }
  if (at.wants(1)) {
    const value sums =
        matrix_product(with_axis_moved(weights, last, last - 1), given, how.products);
    at.pass(1, reshaped(summed_to(sums, columns.shape()), at.x[1].shape()), gaps::unused);
  }
}

}  // namespace sinew::detail
