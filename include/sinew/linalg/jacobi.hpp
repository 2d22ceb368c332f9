// Jacobi's method: plane rotations that make a Hermitian matrix diagonal, or the columns of any
// matrix orthogonal. A step rotates many disjoint pairs at once, and a sweep meets every pair.
#pragma once

#include "sinew/linalg/batches.hpp"

namespace sinew::linalg::detail {

/// It converges quadratically. This bound only ends the work on a matrix that will not.
inline constexpr int max_sweeps = 40;
/// Up to this order a fixed number of sweeps is enough, so the whole method is one kernel.
inline constexpr std::int64_t max_fixed_order = 4;
template <class T>
inline constexpr int fixed_sweeps = std::is_same_v<part_t<T>, float> ? 6 : 8;

/// In the step `t`, each index is paired with the one that brings their sum to `t`, modulo `n`.
inline auto partners_in(const auto& t, std::int64_t n) {
  const auto rest = cast<int>(t % n) - iota<int>(n);
  return where(rest < 0, rest + static_cast<int>(n), rest);
}

/// Each column `loses` a share of itself, and `takes` a share of its partner. A cosine would round
/// to 1 for the many small angles, and so lengthen the columns.
template <class T>
struct rotations {
  expr<int, 1> partners;
  matrix<part_t<T>> loses;
  matrix<T> takes;

  /// Those that remove the `couplings` of each pair with these `diagonals`, where they exceed
  /// `least`.
  rotations(const expr<int, 1>& pairs, const expr<part_t<T>, 2>& diagonals,
            const expr<T, 2>& couplings, const auto& least)
      : partners(pairs), loses(diagonals), takes(couplings) {
    const auto i = iota<int>(pairs.size());
    // Both of a pair take the coupling of its first, so that they agree to the bit.
    const auto coupling = where(i < pairs, takes, conj(take<1>(takes, pairs)));
    const auto gap = (loses - take<1>(loses, pairs)) / 2;
    const auto leads = gap > 0 || (gap == 0 && i < pairs);
    const auto reach = abs(gap) + hypot(gap, abs(coupling));
    const auto tangent =
        where(i != pairs && abs(coupling) > least, coupling / where(leads, reach, -reach), 0);
    const auto secant = sqrt(1 + squared_size(tangent));
    takes = materialize(tangent / secant);
    loses = materialize(squared_size(tangent) / (secant * (1 + secant)));
  }

  [[nodiscard]] lazy_batch<T> of_columns(const lazy_batch<T>& a) const {
    return a + (across(takes) * take<2>(a, partners) - across(loses) * a);
  }
};

/// The element of each column that lies in its partner's row.
template <class T>
expr<T, 2> couplings_of(const batch<T>& a, const expr<int, 1>& partners) {
  return squeeze<1>(take_along<1>(a, reshape(partners, 1, 1, -1)));
}

/// Takes `steps` on the Hermitian `a`, and applies the same rotations to the columns of `v`.
template <class T>
void rotate_both_sides(batch<T>& a, batch<T>& v, std::int64_t steps, part_t<T> least) {
  const std::int64_t n = width_of(a);
  loop(steps, [&](auto t) {
    const expr<int, 1> partners = partners_in(t, n);
    const rotations<T> turn(partners, real(diagonal(a)), couplings_of(a, partners), least);
    const auto is_removed = iota<int>(n).as_column() == partners && across(turn.takes != 0);
    a = where(is_removed, 0, adjoint(turn.of_columns(adjoint(turn.of_columns(a)))));
    v = turn.of_columns(v);
  });
}

/// Two columns count as orthogonal when their product is within this. Their matrix has norm 1.
template <class T>
auto least_product(const auto& square, const auto& other, std::int64_t n) {
  const auto floor = fmax(fmin(square, other), 1.0 / static_cast<double>(n));
  return 2 * epsilon<T> * sqrt(fmax(square, other) * floor);
}

/// Takes `steps` on the columns of `a`, and applies the same rotations to those of `v`.
template <class T>
void rotate_columns(batch<T>& a, batch<T>& v, std::int64_t steps) {
  const std::int64_t n = width_of(a);
  loop(steps, [&](auto t) {
    const expr<int, 1> partners = partners_in(t, n);
    const matrix<part_t<T>> squares = sum<1>(squared_size(a));
    const matrix<T> products = sum<1>(conj(take<2>(a, partners)) * a);
    const rotations<T> turn(partners, squares, products,
                            least_product<T>(squares, take<1>(squares, partners), n) / 2);
    a = turn.of_columns(a);
    v = turn.of_columns(v);
  });
}

/// The same method on blocks of columns. Each pair of blocks is a small Hermitian problem, whose
/// rotations are applied as one product.
template <class T>
class block_rotations {
 public:
  static constexpr std::int64_t pair_width = panel_width, block_width = pair_width / 2;

  /// The order that whole pairs cover.
  static std::int64_t padded(std::int64_t n) {
    return (n + pair_width - 1) / pair_width * pair_width;
  }
  /// The steps after which all blocks have met, and are back in their places.
  static std::int64_t sweep(std::int64_t n) { return n / block_width - 1; }

  /// `couplings` has a Hermitian matrix for each pair of each matrix.
  block_rotations(const expr<T, 4>& couplings, part_t<T> least) : pairs_(couplings.shape()[1]) {
    batch<T> small = reshape(couplings, couplings.shape()[0] * pairs_, pair_width, pair_width);
    turns_ = broadcast_to(eye<T>(pair_width), small.shape());
    rotate_both_sides(small, turns_, pair_width, least);
  }

  static expr<T, 4> in_pairs(const lazy_batch<T>& a) {
    return reshape(a, count_of(a), height_of(a), width_of(a) / pair_width, pair_width);
  }

  /// Rotates the pairs, and then moves each block to its next partner.
  [[nodiscard]] batch<T> of_columns(const lazy_batch<T>& a) const {
    const auto turns = reshape(turns_, count_of(a), pairs_, pair_width, pair_width);
    const ndarray<T, 4> turned = einsum<"bipk,bpkj->bipj">(in_pairs(a), turns);
    const auto place = iota<int>(2 * pairs_);
    const auto last = static_cast<int>(2 * pairs_ - 1);
    const auto source = where(place % 2 == 0, where(place == 2, 1, maximum(place - 2, 0)),
                              where(place == last, last - 1, place + 2));
    const auto blocks = reshape(turned, count_of(a), height_of(a), 2 * pairs_, block_width);
    return reshape(take<2>(blocks, source), count_of(a), height_of(a), width_of(a));
  }

 private:
  std::int64_t pairs_;
  batch<T> turns_;
};

/// Repeats `sweep` while `is_coupled`, which holds for no NaN.
inline void sweep_while(const auto& is_coupled, const auto& sweep) {
  loop(max_sweeps, [&] {
    sweep();
    return any(is_coupled());
  });
}

/// Makes the Hermitian `a` diagonal, and gives the product of the rotations. Its norm is 1.
template <class T>
batch<T> diagonalise(batch<T>& a) {
  using blocks = block_rotations<T>;
  const std::int64_t n = width_of(a), order = n <= panel_width ? n : blocks::padded(n);
  const auto least = static_cast<part_t<T>>(epsilon<T> / std::sqrt(4 * order + 1));
  a = pad<1, 2>(a, 0, order - n);
  batch<T> v = broadcast_to(eye<T>(n, order), count_of(a), n, order);
  const auto is_coupled = [&] { return !eye<bool>(order) && abs(a) > 2 * least; };
  if (n <= max_fixed_order) {
    rotate_both_sides(a, v, fixed_sweeps<T> * n, least);
  } else if (n <= panel_width) {
    sweep_while(is_coupled, [&] { rotate_both_sides(a, v, n, least); });
  } else {
    sweep_while(is_coupled, [&] {
      loop(blocks::sweep(order), [&] {
        const std::int64_t pairs = order / blocks::pair_width;
        const auto tiles =
            reshape(a, count_of(a), pairs, blocks::pair_width, pairs, blocks::pair_width);
        const blocks turn(einsum<"bpipj->bpij">(tiles), least);
        a = from_lower(turn.of_columns(adjoint(turn.of_columns(a))));
        v = turn.of_columns(v);
      });
    });
  }
  a = a(range(), range(0, n), range(0, n));
  return slice<2>(v, 0, n);
}

/// Makes the columns of `a` orthogonal, and gives the product of the rotations. Its norm is 1.
template <class T>
batch<T> orthogonalise(batch<T>& a) {
  using blocks = block_rotations<T>;
  const std::int64_t n = width_of(a), order = n <= panel_width ? n : blocks::padded(n);
  a = pad<2>(a, 0, order - n);
  batch<T> v = broadcast_to(eye<T>(n, order), count_of(a), n, order);
  const auto is_coupled = [&] {
    const batch<T> products = matmul(adjoint(a), a);
    const auto squares = real(diagonal(products));
    return !eye<bool>(order) && abs(products) > least_product<T>(down(squares), across(squares), n);
  };
  if (n <= max_fixed_order) {
    rotate_columns(a, v, fixed_sweeps<T> * n);
  } else if (n <= panel_width) {
    sweep_while(is_coupled, [&] { rotate_columns(a, v, n); });
  } else {
    sweep_while(is_coupled, [&] {
      loop(blocks::sweep(order), [&] {
        const auto columns = blocks::in_pairs(a);
        const blocks turn(einsum<"bipk,bipj->bpkj">(conj(columns), columns),
                          epsilon<T> * epsilon<T>);
        a = turn.of_columns(a);
        v = turn.of_columns(v);
      });
    });
  }
  a = slice<2>(a, 0, n);
  return slice<2>(v, 0, n);
}

}  // namespace sinew::linalg::detail
