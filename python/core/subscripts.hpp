// The key of `x[key]`, apart from Python's objects, which may change while a view still needs it.
#pragma once

#include "binding.hpp"

namespace sinew::detail::lazy {

struct subscript {
  enum class kind : std::uint8_t { integer, slice, new_axis, ellipsis, indices, mask };
  kind is;
  node_ref values{};
  /// An integer is `start`. For indices from the host, these two are the least and the greatest.
  Py_ssize_t start = 0, stop = 0;
  Py_ssize_t step = 0;
  bool is_from_host = false;
  node_ref chosen{};  ///< The positions that a mask chooses, once they are known.

  /// The axes that it takes, apart from those of an ellipsis.
  [[nodiscard]] int axes() const {
    return is == kind::mask ? values->rank() : is == kind::new_axis || is == kind::ellipsis ? 0 : 1;
  }
};

list<subscript> subscripts_of(nb::handle key);

/// Words that are equal only for equal keys.
lookup_key words_of(const list<subscript>& key);

}  // namespace sinew::detail::lazy
