// Convolutions and their transposes, as contractions of windows.
#pragma once

#include "sinew/graph/ops/einsum.hpp"

namespace sinew::detail::op {

/// (x, weights), laid out as in PyTorch. `x` has a batch axis if it has the rank of `weights`.
struct conv {
  SINEW_OP(conv, shorthand, guarded, transposed, groups, stride, padding, dilation, output_padding,
           products)
  bool transposed = false;
  std::int64_t groups = 1;
  spatial_numbers stride{}, padding{}, dilation{}, output_padding{};
  precision products = precision::exact;

  /// Differentiating its windows would make an array as large as all of them.
  static constexpr bool has_own_derivative = true;

  /// The inputs that a window of `taps` spans along the spatial axis `a`.
  [[nodiscard]] std::int64_t reach(std::size_t a, std::int64_t taps) const {
    return dilation[a] * (taps - 1) + 1;
  }

  /// It is under 1 if there is no room for an output.
  [[nodiscard]] std::int64_t output_extent(std::size_t a, std::int64_t n, std::int64_t taps) const {
    if (transposed)
      return (n - 1) * stride[a] - 2 * padding[a] + reach(a, taps) + output_padding[a];
    const std::int64_t slack = n + 2 * padding[a] - reach(a, taps);
    return slack < 0 ? 0 : slack / stride[a] + 1;
  }

  [[nodiscard]] value expand(const values& x) const {
    const int channels = x[0].rank() - x[1].rank() + 1;
    const bool channels_last = !transposed && lies_last(x[0], channels);
    const value source = channels_last ? with_axis_moved(x[0], channels, x[0].rank() - 1) : x[0];
    dims shape = spliced(source.shape(), channels_last ? source.rank() - 1 : channels, 1,
                         {groups, x[0].extent(channels) / groups});
    if (channels == 0) shape.insert(0, 1);
    const value images = reshaped(source, shape);
    const value weights =
        reshaped(x[1], spliced(x[1].shape(), 0, 1, {groups, x[1].extent(0) / groups}));
    const value result =
        transposed ? by_phases(images, weights) : by_windows(images, weights, channels_last);
    return reshaped(result, spliced(result.shape(), channels, first_spatial - channels,
                                    {groups * result.extent(2)}));
  }

 private:
  /// The labels that come before those of the output's places. The summed ones come after those.
  enum label : std::uint8_t { batch_label, group_label, output_label, first_place };
  /// Images and weights have three axes before their spatial ones.
  static constexpr int first_spatial = 3;

  /// Whether `x` is a permutation of an array whose last axis became `axis`.
  static bool lies_last(value x, int axis) {
    return x.is(node_kind::permute) && x.operand(0).rank() > 0 &&
           x.data().as<permute>().places.back() == axis;
  }

  /// `count` windows from `first`. Each has `taps` elements that lie `spacing` apart.
  struct window_run {
    std::int64_t first, count, stride, taps, spacing;

    [[nodiscard]] std::int64_t span() const { return (taps - 1) * spacing + 1; }
  };

  /// The windows of `runs` along the axes from `first_axis`. All padding comes first, so that the
  /// planner can store it.
  static value windows_of(value x, int first_axis, const list<window_run>& runs) {
    builder& nodes = *x.owner;
    for (int axis = first_axis; const window_run& run : runs) {
      const std::int64_t length = (run.count - 1) * run.stride + run.span(),
                         spare = x.extent(axis) - length;
      if (run.first != 0 || spare < 0 || spare >= run.stride)
        x = part_of(x, axis, run.first, length, border_kind::constant);
      ++axis;
    }
    for (int axis = first_axis; const window_run& run : runs) {
      x = nodes.add(windows{axis++, run.span(), run.stride}, {x});
      x = nodes.add(range{x.rank() - 1, run.spacing},
                    {x, integer_constant(nodes, element_type::index, 0)},
                    {.shape = with_extent(x.shape(), x.rank() - 1, run.taps)});
    }
    return x;
  }

  /// The images are (batch, group, channel, places...) or (batch, places..., group, channel), and
  /// the weights (group, output, channel, taps...). The sum runs fastest along the images' last
  /// axis.
  [[nodiscard]] value by_windows(value images, value weights, bool channels_last) const {
    const int axes = weights.rank() - first_spatial, first_summed = first_place + axes;
    const int first_axis = channels_last ? 1 : first_spatial;
    const int channel = first_summed + (channels_last ? axes : 0);
    dims labels{batch_label, group_label, channel}, taps;
    list<window_run> runs;
    for (int a = 0; a < axes; ++a) {
      const auto at = static_cast<std::size_t>(a);
      const std::int64_t k = weights.extent(first_spatial + a);
      runs.push_back({-padding[at], output_extent(at, images.extent(first_axis + a), k), stride[at],
                      k, dilation[at]});
      labels.insert(first_axis + a, first_place + a);
      taps.push_back(first_summed + (channels_last ? 0 : 1) + a);
    }
    labels.append(taps);
    labels.append({group_label, output_label, channel});
    labels.append(taps);
    return images.owner->add(einsum{labels, ~label_set{0} << first_summed, products},
                             {windows_of(images, first_axis, runs), weights});
  }

  /// Each phase of the stride is an ordinary convolution with some of the taps, so the zeros that
  /// would lie between the inputs are never multiplied. The weights are (group, channel, output,
  /// taps...).
  [[nodiscard]] value by_phases(value images, value weights) const {
    builder& nodes = *images.owner;
    const int axes = weights.rank() - first_spatial, channel = first_place + 2 * axes;
    dims image_labels{batch_label, group_label, channel}, offsets, phases, firsts, lengths;
    list<window_run> runs;
    value used;  // (phase, offset) for each axis: whether a tap lies there
    for (int a = 0; a < axes; ++a) {
      const auto at = static_cast<std::size_t>(a);
      const std::int64_t s = stride[at], d = dilation[at],
                         k = weights.extent(first_spatial + 2 * a);
      const std::int64_t spacing = s == 1 ? d : 1, count = divide_up(reach(at, k), s * spacing);
      lengths.push_back(output_extent(at, images.extent(first_spatial + a), k));
      firsts.push_back(padding[at] % s);
      runs.push_back({padding[at] / s - (count - 1) * spacing, divide_up(firsts[a] + lengths[a], s),
                      1, count, spacing});
      // Windows run backwards over the taps.
      const value place =
          positions_in(nodes, {s, 1}, element_type::i64) +
          (positions_in(nodes, {count}, element_type::i64) * -1 + (count - 1)) * (s * spacing);
      const value is_tap = both(equal(place / d * d, place), place / d < k);
      const int along = first_spatial + 2 * a;
      weights =
          nodes.add(gather{along}, {weights, selected(is_tap, place / d, constant_like(place, 0))});
      weights = selected(
          reshaped(is_tap, spliced(dims::filled(weights.rank() - along, 1), 0, 2, is_tap.shape())),
          weights, constant_like(weights, 0));
      const value mask = s * count == k ? value() : is_tap;
      if (used) used = reshaped(used, spliced(used.shape(), used.rank(), 0, {1, 1}));
      if (mask) used = used ? both(used, mask) : mask;
      image_labels.push_back(first_place + 2 * a);
      offsets.push_back(channel + 1 + a);
      phases.append({first_place + 2 * a + 1, offsets[a]});
    }
    images = windows_of(images, first_spatial, runs);
    image_labels.append(used ? phases : offsets);
    if (used) {
      // An input that is not finite must not meet the zero that stands for a missing tap.
      for (int a = 0; a < axes; ++a) images = with_unit_axis(images, first_spatial + axes + 2 * a);
      images = selected(used, images, constant_like(images, 0));
    }
    image_labels.append({group_label, channel, output_label});
    image_labels.append(phases);
    value result = nodes.add(einsum{image_labels, ~label_set{0} << channel, products},
                             {images, stored(weights)});
    for (int a = 0; a < axes; ++a) {
      const int axis = first_spatial + a;
      result = reshaped(result, spliced(result.shape(), axis, 2,
                                        {result.extent(axis) * result.extent(axis + 1)}));
      result = part_of(result, axis, firsts[a], lengths[a]);
    }
    return result;
  }
};

}  // namespace sinew::detail::op
