// Attributes as the graph's printer writes them.
#pragma once

#include <string>

#include "sinew/graph/ops.hpp"

namespace sinew::detail {

/// Collects the text of each attribute. That of a flag is empty if it is not set.
struct attribute_printer {
  list<std::string> texts;

  [[gnu::always_inline]] void operator()(const auto&... attributes) { (add(attributes), ...); }

  template <class Attribute>
  void add(const Attribute& attribute) {
    texts.push_back(text_of(attribute));
  }

  static std::string text_of(bool flag) { return flag ? "yes" : ""; }
  static std::string text_of(std::int64_t number) { return std::to_string(number); }
  static std::string text_of(int number) { return text_of(std::int64_t{number}); }
  static std::string text_of(std::size_t number) {
    return text_of(static_cast<std::int64_t>(number));
  }
  static std::string text_of(axis_list axes) { return shape_text(axes); }
  static std::string text_of(element_type type) { return std::string(name_of(type)); }
  static std::string text_of(operation function) { return row_of(function).name; }
  static std::string text_of(border_kind border) {
    return name_among({"none", "constant", "clamp", "wrap"}, static_cast<int>(border));
  }
  static std::string text_of(write_mode mode) {
    return name_among({"assign", "add", "maximum", "minimum", "exchange", "add_alone",
                       "assign_in_order", "add_in_order"},
                      static_cast<int>(mode));
  }
  static std::string text_of(distribution kind) {
    return name_among({"bits", "uniform", "normal"}, static_cast<int>(kind));
  }
  static std::string text_of(softmax_part part) {
    return name_among({"means", "top", "excess"}, static_cast<int>(part));
  }
  static std::string text_of(precision products) {
    return name_among({"", "tf32x3", "tf32"}, static_cast<int>(products));
  }
  static std::string text_of(order_step step) { return name_of(step); }
  static std::string text_of(order_form form) {
    return name_among({"elements", "items", "places"}, static_cast<int>(form));
  }
  static std::string text_of(reducer_kind reducer) {
    return name_among(
        {"sum", "product", "minimum", "maximum", "first_minimum", "first_maximum", "smallest",
         "largest", "mean", "variance", "norm", "logsumexp", "recurrence", "custom"},
        static_cast<int>(reducer));
  }

 private:
  static std::string name_among(std::initializer_list<const char*> names, int at) {
    return names.begin()[at];
  }
};

}  // namespace sinew::detail
