// Typed expression nodes. A node's type carries its element type and static extents, and a node
// does little else than write itself onto a tape.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "sinew/exec/statement.hpp"
#include "sinew/expr/shape.hpp"

namespace sinew {

/// The base of every container and expression, through which C++ finds this namespace's functions.
struct expression_base {};

/// A container or a lazy expression.
template <class E>
concept expression = std::is_base_of_v<expression_base, std::remove_cvref_t<E>>;

template <class E>
concept plain_number = std::is_arithmetic_v<detail::widened_t<std::remove_cvref_t<E>>> ||
    detail::is_complex_number<std::remove_cvref_t<E>>;

/// What an elementwise operation takes.
template <class E>
concept operand = expression<E> || plain_number<E>;

template <class E, int Rank>
concept expression_of_rank = expression<E> && std::remove_cvref_t<E>::rank == Rank;
template <class E>
concept scalar_like = expression_of_rank<E, 0>;
template <class E>
concept vector_like = expression_of_rank<E, 1>;
template <class E>
concept matrix_like = expression_of_rank<E, 2>;

template <element T, int Rank>
class expr;

namespace detail {

/// For a `static_assert` that fails only where it is instantiated.
template <class>
inline constexpr bool never = false;

template <class E>
struct operand_traits {
  using type = E;
  static constexpr extents shape{};
};
template <expression E>
struct operand_traits<E> {
  using type = typename E::value_type;
  static constexpr extents shape = E::static_shape;
};

template <class E>
using value_t = typename operand_traits<std::remove_cvref_t<E>>::type;
template <class E>
inline constexpr extents static_shape_v = operand_traits<std::remove_cvref_t<E>>::shape;
template <class E>
inline constexpr int rank_v = static_shape_v<E>.rank;

template <class E>
concept complex_operand = operand<E> && is_complex_number<value_t<E>>;

/// A host or device integer.
template <class E>
concept integer_operand =
    operand<E> && std::is_integral_v<value_t<E>> && !std::is_same_v<value_t<E>, bool>;

template <operand E>
extents shape_of(const E& e) {
  if constexpr (expression<E>) {
    return extents_view(e.shape());
  } else {
    return {};
  }
}

/// The same for the operations that take a range with a bound on the device, which is `moving`.
template <operand E>
extents open_shape_of(const E& e) {
  if constexpr (expression<E>) {
    return extents_view(recorded_shape_of(e));
  } else {
    return {};
  }
}

/// The extent of an axis that may not move.
template <int Axis, expression E>
std::int64_t extent_along(const E& e) {
  const std::int64_t extent = recorded_shape_of(e)[Axis];
  if (extent == moving) refuse_moving_range();
  return extent;
}

/// What containers and expressions have in common. The members that build on other expressions
/// call functions of later headers.
template <class Derived, class T, extents Static>
class array_interface : public expression_base {
 public:
  using value_type = T;
  static constexpr int rank = Static.rank;
  static constexpr extents static_shape = Static;

  [[nodiscard]] const shape_of_rank<rank>& shape() const {
    if (has_axis(shape_, moving)) refuse_moving_range();
    return shape_;
  }
  [[nodiscard]] std::int64_t size() const { return product(shape()); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::int64_t rows() const requires(rank >= 1) { return extent_along<0>(self()); }
  [[nodiscard]] std::int64_t cols() const requires(rank >= 2) { return extent_along<1>(self()); }

  /// Reads the one element on the host.
  [[nodiscard]] T value(source_line at = source_line::current()) const {
    static_assert(rank == 0,
                  "value() reads a single element: index or reduce first, or use to_vector(e)");
    return host_value(self(), at);
  }
  operator T() const requires(rank == 0) { return value({}); }  // NOLINT(*-explicit-*)
  // NOLINTNEXTLINE(*-explicit-*)
  operator std::conditional_t<is_half_float<T>, float, std::nullptr_t>() const
      requires(rank == 0 && is_half_float<T>) {
    return value({});
  }

  /// Along the first axis: one row for an integer, and a gather for an integer expression.
  template <class Index>
  auto operator[](Index&& index) const& {
    return subscript(self(), std::forward<Index>(index));
  }
  template <class Index>
  auto operator[](Index&& index) & {
    return subscript(self(), std::forward<Index>(index));
  }
  template <class Index>
  auto operator[](Index&& index) && {
    return subscript(std::move(self()), std::forward<Index>(index));
  }

  /// One index for each of the first axes: an integer, a `range` or `newaxis`.
  template <class... Index>
  requires(sizeof...(Index) > 0) auto operator()(Index&&... index) const& {
    return indexed(self(), std::forward<Index>(index)...);
  }
  template <class... Index>
  requires(sizeof...(Index) > 0) auto operator()(Index&&... index) & {
    return indexed(self(), std::forward<Index>(index)...);
  }
  template <class... Index>
  requires(sizeof...(Index) > 0) auto operator()(Index&&... index) && {
    return indexed(std::move(self()), std::forward<Index>(index)...);
  }

  /// With a last axis of 1, so that it broadcasts one value to each row.
  [[nodiscard]] auto as_column() const& {
    return with_unit_axis(self(), std::integral_constant<int, rank>());
  }
  [[nodiscard]] auto as_column() && {
    return with_unit_axis(std::move(self()), std::integral_constant<int, rank>());
  }
  /// With a first axis of 1.
  [[nodiscard]] auto as_row() const& {
    return with_unit_axis(self(), std::integral_constant<int, 0>());
  }
  [[nodiscard]] auto as_row() && {
    return with_unit_axis(std::move(self()), std::integral_constant<int, 0>());
  }

 protected:
  explicit array_interface(const extents& shape) {
    std::copy_n(shape.at.begin(), rank, shape_.begin());
  }

  shape_of_rank<rank> shape_{};

 private:
  friend const shape_of_rank<rank>& recorded_shape_of(const array_interface& e) { return e.shape_; }

  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }
  Derived& self() { return static_cast<Derived&>(*this); }
};

/// A kernel argument.
template <class T>
class number_node : public array_interface<number_node<T>, T, extents{}> {
 public:
  static constexpr int weight = 1;

  explicit number_node(T value) : number_node::array_interface({}) {
    std::memcpy(&bytes_, &value, sizeof value);
  }

  int record(recorder& tape, bool /*temporary*/) const {
    return tape.number(identity_, type_of<T>, bytes_);
  }

 private:
  std::int64_t bytes_ = 0;
  std::uint64_t identity_ = new_identity();
};

/// A plain number in a formula of floats. It keeps its digits, in case the formula is widened.
class weak_number : public array_interface<weak_number, float, extents{}> {
 public:
  static constexpr int weight = 1;

  template <plain_number N>
  explicit weak_number(N value)
      : array_interface({}),
        rounded_(static_cast<float>(value)),
        value_(static_cast<double>(value)) {}

  int record(recorder& tape, bool /*temporary*/) const {
    return tape.weak_number(identity_, rounded_, value_);
  }

 private:
  float rounded_;
  double value_;
  std::uint64_t identity_ = new_identity();
};

/// An offset of `units` times `unit`. The planner may assume that `units` lies in [least,
/// greatest].
class bound : public array_interface<bound, std::int64_t, extents{}> {
 public:
  static constexpr int weight = 1;

  bound(std::int64_t units, std::int64_t least, std::int64_t greatest, std::int64_t unit = 1)
      : array_interface({}),
        units_(units),
        op_{.least = least, .greatest = greatest, .unit = unit} {}

  int record(recorder& tape, bool /*temporary*/) const {
    return tape.number(identity_, element_type::index, units_, op_);
  }

 private:
  std::int64_t units_;
  op::number op_;
  std::uint64_t identity_ = new_identity();
};

template <std::size_t At, class Operand>
struct held {
  Operand operand;
};

template <class Indices, class... Operands>
struct operand_pack;

template <std::size_t... At, class... Operands>
struct operand_pack<std::index_sequence<At...>, Operands...> : held<At, Operands>... {
  template <bool Place>
  std::array<int, sizeof...(At)> record([[maybe_unused]] recorder& tape,
                                        [[maybe_unused]] bool temporary) const {
    return {record_one < Place && At == 0 > (held<At, Operands>::operand, tape, temporary)...};
  }

  template <bool Place, class Operand>
  static int record_one(const Operand& each, recorder& tape, bool temporary) {
    if constexpr (Place) {
      return each.record_place(tape);
    } else {
      return each.record(tape, temporary);
    }
  }
};

template <class Assigned>
void refuse_assignment() {
  static_assert(
      never<Assigned>,
      "this is read-only: a view can be assigned to only while it has no name, and its container "
      "is not const. Write m(i, j) = e on the container, and let a helper take it by reference");
}

/// A node of the operation `Op`, with its operands by value.
template <class Shape, class T, class Op, class... Operands>
class lazy_node : public array_interface<lazy_node<Shape, T, Op, Operands...>, T, Shape::value> {
 public:
  static constexpr int weight = (1 + ... + Operands::weight);

  lazy_node(const Op& op, const extents& shape, Operands... operands)
      : lazy_node::array_interface(shape), op_(op), operands_{{std::move(operands)}...} {}
  lazy_node(const lazy_node&) = default;
  lazy_node(lazy_node&&) noexcept = default;
  ~lazy_node() = default;
  /// An expression is read-only. Assign to a container, or hold expressions in `expr<T, Rank>`.
  lazy_node& operator=(const lazy_node&) = delete;
  template <operand E>
  requires(!std::is_same_v<std::remove_cvref_t<E>, lazy_node>) void operator=(
      E&& /*e*/) const {  // NOLINT(misc-unconventional-*)
    refuse_assignment<E>();
  }

  /// Writes the node, and gives its number. It is `temporary` if it dies with the statement.
  int record(recorder& tape, bool temporary) const {
    return tape.add(op_, type_of<T>, this->shape_,
                    operands_.template record<false>(tape, temporary));
  }

  /// Writes a view as the place of a write.
  int record_place(recorder& tape) const {
    return tape.add(op_, type_of<T>, this->shape_, operands_.template record<true>(tape, true));
  }

 private:
  Op op_;
  operand_pack<std::index_sequence_for<Operands...>, Operands...> operands_;
};

template <class T, extents Static, class Op, class... Operands>
auto make_node(const Op& op, const extents& shape, Operands... operands) {
  return lazy_node<decltype(as_type<Static>()), T, Op, Operands...>(op, shape,
                                                                    std::move(operands)...);
}

/// A list of axes that lasts for ever, as an attribute needs.
template <extents Axes>
inline constexpr axis_list static_axes = Axes.view();

/// A container's value, or a run of whole rows of it that host indices chose.
template <class Shape, class T>
class leaf : public array_interface<leaf<Shape, T>, T, Shape::value> {
 public:
  static constexpr int weight = 1;

  leaf(snapshot value, const extents& shape)
      : leaf(std::move(value), shape, 0, product(shape.view())) {}
  leaf(snapshot value, const extents& shape, std::int64_t offset, std::int64_t total)
      : leaf::array_interface(shape), value_(std::move(value)), offset_(offset), total_(total) {}
  leaf(const leaf&) = default;
  leaf(leaf&&) noexcept = default;
  ~leaf() = default;
  leaf& operator=(const leaf&) = delete;
  template <operand E>
  requires(!std::is_same_v<std::remove_cvref_t<E>, leaf>) void operator=(
      E&& /*e*/) const {  // NOLINT(misc-unconventional-*)
    refuse_assignment<E>();
  }

  [[nodiscard]] const snapshot& source() const { return value_; }
  [[nodiscard]] std::int64_t offset() const { return offset_; }
  [[nodiscard]] bool is_whole() const { return total_ == this->size(); }

  auto row(std::int64_t index) && {
    const extents rest = extents(this->shape_).without_first();
    constexpr extents known = Shape::value.without_first();
    return leaf<decltype(as_type<known>()), T>(std::move(value_), rest,
                                               offset_ + index * product(rest.view()), total_);
  }

  int record(recorder& tape, bool temporary) const {
    if (is_whole()) return tape.read(value_, type_of<T>, this->shape_, temporary);
    return part_of(tape, tape.read(value_, type_of<T>, {&total_, 1}, temporary));
  }

  int record_place(recorder& tape) const {
    tape.count_temporary(value_);
    if (is_whole()) return tape.add(op::target{}, type_of<T>, this->shape_);
    return part_of(tape, tape.add(op::target{}, type_of<T>, {&total_, 1}));
  }

 private:
  int part_of(recorder& tape, int all) const {
    const std::int64_t length = this->size();
    const int first = tape.number(identity_, element_type::index, offset_ / length,
                                  {.greatest = total_ / length - 1, .unit = length});
    const int part = tape.add(op::range{}, type_of<T>, {&length, 1}, {all, first});
    return tape.add(op::reshape{}, type_of<T>, this->shape_, {part});
  }

  snapshot value_;
  std::int64_t offset_;
  std::int64_t total_;
  std::uint64_t identity_ = is_whole() ? 0 : new_identity();
};

template <class E>
inline constexpr bool is_leaf = false;
template <class Shape, class T>
inline constexpr bool is_leaf<leaf<Shape, T>> = true;

/// A tree past this many nodes is erased when it becomes an operand, so that chains of `auto`
/// blow up neither compile time nor size.
inline constexpr int heaviest_typed = 32;

/// `e` as a node that owns its value. A plain number takes the type `T`.
template <class T = void, class E>
auto as_node(E&& e) {
  using plain = std::remove_cvref_t<E>;
  if constexpr (plain_number<E>) {
    using type = std::conditional_t<std::is_void_v<T>, plain, T>;
    static_assert(is_complex_number<type> || !is_complex_number<plain>,
                  "a complex number does not convert to a real one: use real(e) or abs(e)");
    if constexpr (is_complex_number<plain>) {
      using part = typename type::value_type;
      return make_node<type, extents{}>(op::make_complex{}, {}, as_node<part>(e.real()),
                                        as_node<part>(e.imag()));
    } else if constexpr (is_complex_number<type>) {
      return make_node<type, extents{}>(op::cast{.implicit = true}, {},
                                        as_node<typename type::value_type>(e));
    } else if constexpr (std::is_same_v<type, float>) {
      return weak_number(e);
    } else {
      return number_node<type>(static_cast<type>(e));
    }
  } else if constexpr (requires { typename plain::node_type; }) {
    return std::forward<E>(e).to_node();
  } else if constexpr (plain::weight > heaviest_typed) {
    return expr<value_t<E>, rank_v<E>>(std::forward<E>(e));
  } else {
    return plain(std::forward<E>(e));
  }
}

/// Records `e`, which the statement may count as dying with it unless it has a name.
template <class E>
int record(E&& e, recorder& tape) {
  if constexpr (requires { e.record(tape, true); }) {
    return e.record(tape,
                    !std::is_lvalue_reference_v<E> && !std::is_const_v<std::remove_reference_t<E>>);
  } else {
    return e.record_value(tape);
  }
}

}  // namespace detail
}  // namespace sinew
