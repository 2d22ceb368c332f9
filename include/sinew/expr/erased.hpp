// `expr<T, Rank>`: any expression behind one type.
#pragma once

#include <memory>

#include "sinew/base/error.hpp"
#include "sinew/expr/node.hpp"

namespace sinew {
namespace detail {

/// The most erased expressions that may nest. Walking them takes stack.
inline constexpr int deepest_erasure = 5000;

/// The depth of the erased expressions that this thread copied or moved since it was last reset.
inline thread_local int erasure_depth = 0;

class erased_node {
 public:
  erased_node() = default;
  erased_node(const erased_node&) = delete;
  erased_node& operator=(const erased_node&) = delete;
  virtual ~erased_node() = default;
  virtual int record(recorder& tape, bool temporary) const = 0;
};

template <class Node>
class erased final : public erased_node {
 public:
  explicit erased(Node node) : node_(std::move(node)) {}
  int record(recorder& tape, bool temporary) const override {
    return node_.record(tape, temporary);
  }

 private:
  Node node_;
};

}  // namespace detail

/// Holds any expression of element type `T` and this rank, for graphs that are built at run time
/// and for function signatures. Other element types are converted.
template <element T, int Rank>
class expr : public detail::array_interface<expr<T, Rank>, T, detail::extents::unknown(Rank)> {
 public:
  static constexpr int weight = 1;

  /// Empty, or 0 for rank 0.
  expr()
      : expr(detail::leaf<decltype(detail::as_type<expr::static_shape>()), T>(
            {}, detail::extents_view(detail::shape_of_rank<Rank>{}))) {}

  template <operand E>
  // NOLINTNEXTLINE(*-explicit-*, *-overload)
  requires(detail::rank_v<E> == Rank && !std::is_same_v<std::remove_cvref_t<E>, expr>) expr(E&& e)
      : expr::array_interface(detail::open_shape_of(e)) {
    if constexpr (plain_number<E> || requires { typename std::remove_cvref_t<E>::node_type; }) {
      hold(detail::as_node<T>(std::forward<E>(e)));
    } else {
      hold(std::remove_cvref_t<E>(std::forward<E>(e)));
    }
  }

  expr(const expr& other)
      : expr::array_interface(other), node_(other.node_), depth_(other.note_depth()) {}
  expr(expr&& other) noexcept
      : expr::array_interface(other), node_(std::move(other.node_)), depth_(other.note_depth()) {}
  ~expr() = default;

  expr& operator=(expr other) & {
    if (detail::open_region != nullptr && born_ < detail::present_scope()) {
      throw error(
          "an expr from outside is reassigned in the body of fuse, loop or when, which runs once "
          "to be traced. Carry the value in a container instead.");
    }
    this->shape_ = other.shape_;
    node_ = std::move(other.node_);
    depth_ = other.depth_;
    return *this;
  }

  int record(detail::recorder& tape, bool temporary) const {
    if (!node_) throw error("an expr is used after it was moved from");
    const bool shared = node_.use_count() > 1;
    int node = shared ? tape.recorded(node_.get()) : -1;
    if (node >= 0) return node;
    node = node_->record(tape, temporary && !shared);
    if (shared) tape.remember(node_.get(), node);
    return node;
  }

 private:
  [[nodiscard]] int note_depth() const {
    detail::erasure_depth = std::max(detail::erasure_depth, depth_);
    return depth_;
  }

  template <class Node>
  void hold(Node node) {
    if constexpr (std::is_same_v<detail::value_t<Node>, T>) {
      // Moving the tree moves each erased expression in it, which then notes its depth.
      detail::erasure_depth = 0;
      node_ = std::make_shared<detail::erased<Node>>(std::move(node));
      depth_ = detail::erasure_depth + 1;
      if (depth_ > detail::deepest_erasure) {
        detail::refuse_numbers(
            "expr",
            "over {} expressions nest in one. Assign it to a container now and then, or use loop.",
            detail::deepest_erasure);
      }
    } else {
      const detail::extents shape = detail::open_shape_of(node);
      hold(detail::make_node<T, Node::static_shape>(detail::op::cast{.implicit = true}, shape,
                                                    std::move(node)));
    }
  }

  std::shared_ptr<const detail::erased_node> node_;
  int depth_ = 0;
  std::uint64_t born_ = detail::open_region == nullptr ? 0 : detail::present_scope();
};

}  // namespace sinew
