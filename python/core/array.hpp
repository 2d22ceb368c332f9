// Python's array: a name for a node. Nodes never change, so a write gives the array a new one.
//
// A view remembers how it was made from the array that owns its elements. A write to the view is a
// write to the owner, and the view is made again from the owner's new node when it is next used.
#pragma once

#include <functional>

#include "node.hpp"

namespace sinew::detail::lazy {

/// Makes a view of any node with the right shape.
using view_function = std::function<node_ref(const node_ref&)>;

class array {
 public:
  explicit array(node_ref value);
  /// A view of `source`. `key` stands for the subscripts that gave it, if any did.
  array(array& source, view_function view, lookup_key key = {});
  /// Only for an array that has no views yet.
  array(array&& other) noexcept;
  array& operator=(array&&) = delete;
  ~array();

  [[nodiscard]] const node_ref& value();

  /// Writes `next`, which has the array's type, to the elements that `part` shows, or to all.
  void write(const node_ref& next, const view_function& part = {});

  /// Whether this is a view that `source[key]` gave.
  [[nodiscard]] bool is_item_of(const array& source, const lookup_key& key) const;

 private:
  struct family;
  struct path;

  void hold(node_ref next);

  node_ref value_;
  std::uint64_t born_ = tracing.name;
  std::shared_ptr<family> family_;    ///< An owner and its views share it.
  std::shared_ptr<const path> path_;  ///< From the owner to this view.
  std::uint64_t writes_seen_ = 0;
};

}  // namespace sinew::detail::lazy
