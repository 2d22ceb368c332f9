// Assignment: to a whole container, and through a view to a part of one.
#pragma once

#include "sinew/expr/elementwise.hpp"

namespace sinew::detail {

/// `+=` and its kin, for a class whose `update(value)` keeps its shape. `Self` is `Derived&` for a
/// container, and `Derived&&` for a view, which is written to only while it has no name.
template <class Derived, class Self>
class compound_assignments {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_COMPOUND(symbol, name)                                                \
  template <operand E>                                                              \
  friend decltype(auto) operator symbol(Self target, E&& e) {                       \
    return target.update("operator" #symbol,                                        \
                         elementwise<operation::name>(target, std::forward<E>(e))); \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  SINEW_COMPOUND(+=, add)
  SINEW_COMPOUND(-=, subtract)
  SINEW_COMPOUND(*=, multiply)
  SINEW_COMPOUND(/=, divide)
  SINEW_COMPOUND(%=, modulo)
  SINEW_COMPOUND(&=, bit_and)
  SINEW_COMPOUND(|=, bit_or)
  SINEW_COMPOUND(^=, bit_xor)
  SINEW_COMPOUND(<<=, shift_left)
  SINEW_COMPOUND(>>=, shift_right)
#undef SINEW_COMPOUND
};

/// Records `e` as a value for elements of type `T`.
template <class T, class E>
int record_as(E&& e, recorder& tape) {
  require_conversion<T, value_t<E>>();
  if constexpr (plain_number<E> && is_complex_number<T>) {
    return as_node<T>(e).record(tape, true);
  } else if constexpr (plain_number<E>) {
    return number_node<T>(converted<T>(e)).record(tape, true);
  } else {
    return record(std::forward<E>(e), tape);
  }
}

template <extents Target, class E>
void require_fit(const char* operation, const extents& target, const E& value) {
  static_assert(rank_v<E> <= Target.rank,
                "the right side has more axes than its target's rank: reduce it, or index it");
  static_assert(rank_v<E> > Target.rank || can_fill(Target, static_shape_v<E>),
                "the static extents of the right side do not fit its target");
  if (!can_fill(target, open_shape_of(value))) {
    refuse_shapes(operation, "cannot broadcast {1} to {0}.", target.view(),
                  open_shape_of(value).view());
  }
}

/// Gives `target`, of elements `T`, the value `e` broadcast to `shape`.
template <class T, class E>
void assign_whole(const container_ref& target, const extents& shape, E&& e) {
  const statement now;
  const int value = record_as<T>(std::forward<E>(e), now.tape());
  now.assign(target, now.tape().add(op::cast{}, type_of<T>, shape.view(), {value}), shape.view());
}

/// Writes `e` to the elements of `target` that `place`, a view of it, shows.
template <class Place, class E>
void assign_part(const container_ref& target, const Place& place, E&& e) {
  const statement now;
  const int base = now.value_of(target);
  const int where = place.record_place(now.tape());
  const int value = record_as<value_t<Place>>(std::forward<E>(e), now.tape());
  now.assign(target, now.tape().add(op::write{}, target.type, target.shape, {base, where, value}),
             target.shape);
}

/// A view of a container that can be assigned to, until it is given a name.
template <class View>
class writable : public array_interface<writable<View>, value_t<View>, static_shape_v<View>>,
                 public compound_assignments<writable<View>, writable<View>&&> {
 public:
  using node_type = View;
  using T = value_t<View>;

  writable(const container_ref& target, View view)
      : writable::array_interface(open_shape_of(view)), target_(target), view_(std::move(view)) {}
  writable(const writable&) = default;
  writable(writable&&) noexcept = default;
  ~writable() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  template <operand E>
  void operator=(E&& e) && {
    update("operator=", std::forward<E>(e));
  }
  void operator=(const writable& other) && { update("operator=", other); }
  template <operand E>
  void operator=(E&& /*e*/) const& {
    refuse_assignment<E>();
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  [[nodiscard]] const container_ref& target() const { return target_; }
  [[nodiscard]] View to_node() const& { return view_; }
  [[nodiscard]] View to_node() && { return std::move(view_); }
  int record(recorder& tape, bool temporary) const { return view_.record(tape, temporary); }

  template <class E>
  void update(const char* operation, E&& e) {
    require_fit<View::static_shape>(operation, open_shape_of(view_), e);
    if constexpr (is_leaf<View> && View::rank == 0 && plain_number<E>) {
      // The host writes one element itself. This view is the statement's only temporary.
      if (open_region == nullptr && view_.source().data == *target_.data &&
          may_overwrite(*target_.data, {.temporaries = 1})) {
        const T value = converted<T>(e);
        return write_bytes(**target_.data, static_cast<std::size_t>(view_.offset()) * sizeof(T),
                           &value, sizeof(T));
      }
    }
    assign_part(target_, view_, std::forward<E>(e));
  }

 private:
  container_ref target_;
  View view_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_READ_ONLY(symbol)                                                            \
  template <class Derived, class T, extents Static, operand E>                             \
  void operator symbol(const array_interface<Derived, T, Static>& /*target*/, E&& /*e*/) { \
    refuse_assignment<E>();                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
// These lose to the operators of a container or of a view without a name.
SINEW_READ_ONLY(+=)
SINEW_READ_ONLY(-=)
SINEW_READ_ONLY(*=)
SINEW_READ_ONLY(/=)
SINEW_READ_ONLY(%=)
SINEW_READ_ONLY(&=)
SINEW_READ_ONLY(|=)
SINEW_READ_ONLY(^=)
SINEW_READ_ONLY(<<=)
SINEW_READ_ONLY(>>=)
#undef SINEW_READ_ONLY

/// Gives `make(source)`, a view of `e`. It can be assigned to if `e` could.
template <class E, class Make>
auto view_of(E&& e, Make&& make) {
  using plain = std::remove_reference_t<E>;
  constexpr bool is_container = requires { e.record_value(std::declval<recorder&>()); };
  constexpr bool is_writable = requires { e.target(); };
  if constexpr (!std::is_const_v<plain> &&
                (std::is_lvalue_reference_v<E> ? is_container : is_writable && !is_container)) {
    const container_ref target = e.target();
    return writable(target, make(std::forward<E>(e).to_node()));
  } else {
    return make(as_node(std::forward<E>(e)));
  }
}

}  // namespace sinew::detail
