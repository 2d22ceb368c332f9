// Fourier transforms, as in NumPy. Only this header needs VkFFT. See docs/fft.md.
#pragma once

#include <string>

#include "sinew/runtime/vkfft.hpp"
#include "sinew/sinew.hpp"

namespace sinew {
namespace detail {

class fft_call final : public opaque_call {
 public:
  explicit fft_call(const fft_shape& shape) : shape_(shape) {}

  void run(device& on, std::span<const buffer* const> arrays) const override {
    if (shape_.is_double && !on.info().has_double)
      throw device_error("fft: this device has no double. Use cast<std::complex<float>>(e).");
    fft_plan::transform(on, shape_, *arrays[0], *arrays[1]);
  }
  [[nodiscard]] const std::string& name() const override { return name_; }

 private:
  fft_shape shape_;
  std::string name_ = "fft";
};

/// The transform of `source` along one axis.
template <class T, int Rank>
class fft_node : public array_interface<fft_node<T, Rank>, T, extents::unknown(Rank)> {
 public:
  static constexpr int weight = 1;

  fft_node(expr<T, Rank> source, int axis, bool inverse)
      : fft_node::array_interface(shape_of(source)), source_(std::move(source)) {
    const auto size_of = [&](int from, int to) {
      return static_cast<std::uint64_t>(product(shape_of(source_).view().subspan(
          static_cast<std::size_t>(from), static_cast<std::size_t>(to - from))));
    };
    how_ = {size_of(0, axis), size_of(axis, axis + 1), size_of(axis + 1, Rank),
            type_of<T> == element_type::c128, inverse};
  }

  /// The transpose of each direction is a multiple of the other.
  int record(recorder& tape, bool temporary) const {
    const int source = source_.record(tape, temporary), first = tape.calls.count();
    fft_shape back = how_;
    back.inverse = !how_.inverse;
    tape.calls.append({std::make_shared<fft_call>(how_), std::make_shared<fft_call>(back)});
    const auto length = static_cast<double>(how_.length);
    return tape.add(op::linear_call{first, first + 1, to_word(how_.inverse ? 1 / length : length)},
                    type_of<T>, this->shape_, {source});
  }

 private:
  expr<T, Rank> source_;
  fft_shape how_;
};

template <class E>
using spectrum_of = expr<common_t<std::complex<float>, value_t<E>>, rank_v<E>>;

/// `Axes` from the front, or the last axis if there is none.
template <class E, int... Axes>
constexpr extents fft_axes() {
  static_assert(rank_v<E> > 0, "a Fourier transform takes an array with at least one axis");
  (void)reduced_axes<rank_v<E>, Axes...>();
  return sizeof...(Axes) == 0 ? extents{rank_v<E> - 1} : extents{axis_index<Axes, rank_v<E>>()...};
}

template <class T, int Rank>
expr<T, Rank> transformed(const char* name, const expr<T, Rank>& z, extents_view axes,
                          bool inverse) {
  if (axes.empty()) return z;
  const auto axis = static_cast<int>(axes.back());
  if (shape_of(z)[axis] == 0)
    refuse_shapes(name, "an array of shape {} has no elements to transform.", z.shape());
  const expr<T, Rank> done =
      shape_of(z)[axis] == 1 ? z : expr<T, Rank>(fft_node<T, Rank>(z, axis, inverse));
  return transformed(name, done, axes.first(axes.size() - 1), inverse);
}

template <class E, int... Axes>
inline constexpr int last_fft_axis = static_cast<int>(fft_axes<E, Axes...>().view().back());

/// Rolls each of `Axes` by half its extent, up or down.
template <int... Axes, class E>
auto rolled_by_half(E&& e, int direction) {
  if constexpr (sizeof...(Axes) == 0) {
    return rolled_by_half<-1>(std::forward<E>(e), direction);
  } else {
    return along_each<0, axis_index<Axes, rank_v<E>>()...>(
        as_node(std::forward<E>(e)),
        [&]<class Axis>(const auto& source, Axis /*axis*/, std::size_t /*i*/) {
          return roll<Axis::value>(source, direction * (shape_of(source)[Axis::value] / 2));
        });
  }
}

}  // namespace detail

/// The discrete Fourier transform along `Axes`, or along the last.
template <int... Axes, expression E>
detail::spectrum_of<E> fft(E&& e) {
  return detail::transformed("fft", detail::spectrum_of<E>(std::forward<E>(e)),
                             detail::fft_axes<E, Axes...>().view(), false);
}

/// Its inverse, which divides by the number of elements.
template <int... Axes, expression E>
detail::spectrum_of<E> ifft(E&& e) {
  return detail::transformed("ifft", detail::spectrum_of<E>(std::forward<E>(e)),
                             detail::fft_axes<E, Axes...>().view(), true);
}

/// The transform of real numbers, without the negative frequencies along the last of `Axes`.
template <int... Axes, expression E>
detail::spectrum_of<E> rfft(const E& e) {
  static_assert(!detail::complex_operand<E>,
                "rfft takes real numbers: use fft(e), or rfft(real(e))");
  constexpr int last = detail::last_fft_axis<E, Axes...>;
  constexpr detail::extents axes = detail::fft_axes<E, Axes...>();
  const auto all =
      detail::transformed("rfft", detail::spectrum_of<E>(e), axes.view().last(1), false);
  const detail::spectrum_of<E> half = slice<last>(all, 0, e.shape()[last] / 2 + 1);
  return detail::transformed("rfft", half, axes.view().first(axes.view().size() - 1), false);
}

/// The inverse of `rfft`, with `n` elements along the last of `Axes`. Frequencies that `e` lacks
/// are 0.
template <int... Axes, expression E>
auto irfft(const E& e, std::int64_t n) {
  constexpr int last = detail::last_fft_axis<E, Axes...>;
  constexpr detail::extents axes = detail::fft_axes<E, Axes...>();
  if (n < 1) detail::refuse_numbers("irfft", "the length cannot be {}.", n);
  const auto given = slice<last>(e, 0, n / 2 + 1);
  const detail::spectrum_of<E> kept = pad<last>(given, 0, n / 2 + 1 - given.shape()[last]);
  const auto half =
      detail::transformed("irfft", kept, axes.view().first(axes.view().size() - 1), true);
  const detail::spectrum_of<E> all =
      concatenate<last>(half, conj(slice<last>(half, (n - 1) / 2, 0, -1)));
  return real(detail::transformed("irfft", all, axes.view().last(1), true));
}

/// The same for an even length.
template <int... Axes, expression E>
auto irfft(const E& e) {
  return irfft<Axes...>(e, 2 * (e.shape()[detail::last_fft_axis<E, Axes...>] - 1));
}

/// The frequency of each element of a transform of `n` samples, which lie `spacing` apart.
template <element T = float>
auto fftfreq(std::int64_t n, double spacing = 1) {
  const auto k = iota(n);
  return cast<T>(where(2 * k < n, k, k - n)) / (static_cast<double>(n) * spacing);
}

/// The same for `rfft`.
template <element T = float>
auto rfftfreq(std::int64_t n, double spacing = 1) {
  return iota<T>(n / 2 + 1) / (static_cast<double>(n) * spacing);
}

/// Moves the frequency 0 to the middle of `Axes`, or of the last axis.
template <int... Axes, expression E>
auto fftshift(E&& e) {
  return detail::rolled_by_half<Axes...>(std::forward<E>(e), 1);
}

/// Moves it back.
template <int... Axes, expression E>
auto ifftshift(E&& e) {
  return detail::rolled_by_half<Axes...>(std::forward<E>(e), -1);
}

}  // namespace sinew
